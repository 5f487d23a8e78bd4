package discovery

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/viper"

	"clarkcant/internal/sys/files"
)

// maxConfig is low because the TOML parser is quadratic in the number of keys.
const maxConfig = 64 << 10

// readSettingsFile reads config.toml, or a named node's file, which may hold the given options. A missing file gives nil.
func readSettingsFile(path string, options []Setting) (Values, error) {
	text, err := readText(path)
	switch {
	case err == nil:
		return parseSettings(text, path, options)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, wholeFile(path).Wrap(err).Fixf("Make it a readable file or remove it")
	}
	// To take a broken link for no file would silently lose a setting such as read-only.
	for _, link := range []string{path, filepath.Dir(path)} {
		if target, notLink := os.Readlink(link); notLink == nil && !files.Exists(link) {
			return nil, wholeFile(path).Errorf("%s is a link to %s, which does not exist", filepath.Base(link), target).Fixf("Mend the link or remove it")
		}
	}
	return nil, nil
}

// isFor reports whether address is a file's url, or the default if it has none.
func (v Values) isFor(address Address) bool {
	url := unwrap(v.Get(KeyURL))
	if url == "" || isPlaceholder(url) {
		url = DefaultURL
	}
	return sameAddress(url, address)
}

func wholeFile(path string) Setting { return Setting{Name: "config file", Origin: path} }

func parseSettings(text, path string, options []Setting) (Values, error) {
	file := wholeFile(path)
	if len(text) > maxConfig {
		return nil, file.Errorf("it is over the limit of %d KiB", maxConfig>>10).Fixf("Keep only clarkcant's settings in it")
	}
	config := viper.New()
	config.SetConfigType("toml")
	if err := config.ReadConfig(strings.NewReader(text)); err != nil {
		return nil, file.Errorf("%s is not valid TOML", placeOf(err)).Fixf("Write each setting once, as name = \"value\" with plain spaces and straight quotes, and a Windows path in 'single quotes'")
	}

	var names []string
	for _, o := range options {
		names = append(names, o.Name)
	}
	values := Values{}
	for _, key := range slices.Sorted(slices.Values(config.AllKeys())) {
		setting := Setting{Name: strings.ReplaceAll(key, "_", "-"), Origin: path}
		i := indexOf(options, setting.Name)
		if setting.Name == KeyNode {
			return nil, setting.Errorf("a node cannot be picked in this file, which clients' entries read too").Fixf("Remove the line, and run: clarkcant node use NAME")
		}
		if i < 0 {
			return nil, setting.Errorf("there is no such setting").Fixf("The settings, none inside a [table], are %s", strings.Join(names, ", "))
		}
		if _, twice := values[setting.Name]; twice {
			return nil, setting.Errorf("it is set twice").Fixf("Remove one")
		}
		_, isText := config.Get(key).(string)
		kind := options[i].Kind
		mayLackQuotes := kind == Switch || setting.Name == KeyAnswerWithin
		switch {
		case isText, mayLackQuotes && config.GetString(key) != "":
			values[setting.Name] = []string{config.GetString(key)}
		case kind == List && isList(config, key):
			values[setting.Name] = config.GetStringSlice(key)
		default:
			return nil, setting.Errorf("its value is not text").Fixf("Write it as %s = \"value\"", setting.Name)
		}
	}
	return values, nil
}

func isList(config *viper.Viper, key string) bool {
	items, ok := config.Get(key).([]any)
	return ok && len(config.GetStringSlice(key)) == len(items)
}

// placeOf gives only the line: the parser's own words may quote a token.
func placeOf(err error) string {
	var positioned interface{ Position() (row, column int) }
	if errors.As(err, &positioned) {
		row, _ := positioned.Position()
		return fmt.Sprintf("line %d", row)
	}
	return "it"
}
