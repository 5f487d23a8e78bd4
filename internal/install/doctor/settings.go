package doctor

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"clarkcant/discovery"
)

// shown is a setting in force, without any secret.
type shown struct{ name, value, origin string }

// listSettings returns the address, and each setting that is set, once for each source that counts.
func listSettings(settings *discovery.Settings) (list []shown) {
	for _, setting := range settings.All {
		if setting.Source == discovery.Default && setting.Name != discovery.KeyURL {
			continue
		}
		parts := setting.Parts
		if parts == nil || discovery.OfNode(setting.Name) {
			parts = []discovery.Setting{setting}
		}
		for _, part := range parts {
			list = append(list, shown{part.Name, shownValue(settings, part), part.Origin})
		}
	}
	return list
}

func shownValue(settings *discovery.Settings, setting discovery.Setting) string {
	switch proxy := settings.ProxyURL; {
	case setting.Name == discovery.KeyURL:
		return settings.Address.String()
	case setting.Name == discovery.KeyHeader:
		return strings.Join(slices.Sorted(maps.Keys(settings.Header)), ", ")
	case setting.Name == discovery.KeyProxy && proxy != nil:
		return proxy.Scheme + "://" + proxy.Host // even its user may be a secret
	case setting.Name == discovery.KeyProxy:
		return "not used"
	case setting.Secret:
		return "set, not shown"
	}
	return strings.Join(setting.Values, ", ")
}

// describeSettings puts an entry's settings on one line, and names the file of each that is neither the entry's own nor its node's.
func describeSettings(settings *discovery.Settings) string {
	var list []string
	for _, setting := range listSettings(settings) {
		switch text := setting.name + " " + setting.value; {
		case discovery.IsToken(setting.name):
		case setting.origin == "--"+setting.name, settings.Node != "" && setting.origin == settings.Get(discovery.KeyURL).Origin:
			list = append(list, text)
		default:
			list = append(list, text+" (from "+filepath.Base(setting.origin)+")")
		}
	}
	origin := settings.Token.Origin
	if settings.Token.File == "" && settings.Get(discovery.KeyToken).Source == discovery.Flag {
		origin = "the entry"
	}
	return strings.Join(append(list, "token from "+origin), "; ")
}
