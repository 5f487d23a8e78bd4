package cmd

import (
	"strings"

	"clarkcant/bridge"
	"clarkcant/discovery"
	"clarkcant/internal/input"
	"clarkcant/internal/tools"
)

// toolFilter reads the filter's settings. A misspelt name must never leave a tool
// open, so it is an error to deny; a newer node may have it, so only a warning to allow.
func (a *app) toolFilter(settings *discovery.Settings) (bridge.Filter, error) {
	allow, deny := settings.Get(discovery.KeyAllowTool), settings.Get(discovery.KeyDenyTool)
	filter := bridge.Filter{ReadOnly: settings.Get(discovery.KeyReadOnly).On(), Allow: toolNames(allow), Deny: toolNames(deny)}
	for _, name := range filter.Deny {
		if err := unknownTool(name); err != nil {
			return filter, deny.Errorf("%v", err)
		}
		if filter.Allows(name) {
			a.notef("%v", deny.Errorf("%s stays open while a tool that starts a reply is", name))
		}
	}
	for _, name := range filter.Allow {
		if err := unknownTool(name); err != nil {
			a.notef("%v", allow.Errorf("%v", err))
		}
	}
	return filter, nil
}

// toolNames also splits at commas, as people write lists in a variable. An empty
// name is kept, so that a list of nothing but commas is not taken for no list.
func toolNames(setting discovery.Setting) []string {
	var names []string
	for _, value := range setting.Values {
		for name := range strings.SplitSeq(strings.Trim(value, ", "), ",") {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names
}

// unknownTool returns nil for a name that we know.
func unknownTool(name string) error {
	if _, known := tools.Find(name); known {
		return nil
	}
	var names []string
	for _, tool := range tools.Node {
		names = append(names, tool.Name)
	}
	return input.Unknown("tool", name, names)
}
