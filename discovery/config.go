package discovery

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/viper"
)

// maxConfig is low because the TOML parser is quadratic in the number of keys.
const maxConfig = 64 << 10

// settingsFile is config.toml, or a named node's file.
type settingsFile struct {
	path   string
	origin string              // what errors call it
	values map[string][]string // by setting name; nil if there is no file
}

// readSettingsFile reads a file that may hold the given options. A missing file is empty.
func readSettingsFile(path string, options []option) (settingsFile, error) {
	file := settingsFile{path: path, origin: path}
	if path == "" {
		return file, nil
	}
	text, err := readText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	} else if err != nil {
		return file, wholeFile(path).Errorf("%v\nMake it a readable file or remove it", err)
	}
	file.values, err = parseSettings(text, path, options)
	return file, err
}

// isFor reports whether address is the file's url, or the default if it has none.
func (f settingsFile) isFor(address Address) bool {
	url := unwrap(strings.Join(f.values[KeyURL], ""))
	if url == "" || isPlaceholder(url) {
		url = DefaultURL
	}
	return sameAddress(url, address)
}

func wholeFile(path string) Setting { return Setting{Name: "config file", Origin: path} }

func parseSettings(text []byte, path string, options []option) (map[string][]string, error) {
	file := wholeFile(path)
	if len(text) > maxConfig {
		return nil, file.Errorf("it is over the limit of %d KiB\nKeep only clarkcant's settings in it", maxConfig>>10)
	}
	config := viper.New()
	config.SetConfigType("toml")
	if err := config.ReadConfig(bytes.NewReader(text)); err != nil {
		return nil, file.Errorf("%s is not valid TOML\nWrite each setting once, as name = \"value\" in straight quotes, and a Windows path in 'single quotes'", placeOf(err))
	}

	values := map[string][]string{}
	for _, key := range slices.Sorted(slices.Values(config.AllKeys())) {
		setting := Setting{Name: strings.ReplaceAll(key, "_", "-"), Origin: path}
		i := slices.IndexFunc(options, func(o option) bool { return o.name == setting.Name })
		if setting.Name == KeyNode {
			return nil, setting.Errorf("a node cannot be picked in this file, which clients' entries read too\nRemove the line, and run: clarkcant node use NAME")
		}
		if i < 0 {
			return nil, setting.Errorf("there is no such setting\nThe settings, none inside a [table], are %s", namesOf(options))
		}
		if _, twice := values[setting.Name]; twice {
			return nil, setting.Errorf("it is set twice\nRemove one")
		}
		_, isText := config.Get(key).(string)
		switch kind := options[i].kind; {
		case isText || (kind == Switch || setting.Name == KeyAnswerWithin) && config.GetString(key) != "":
			values[setting.Name] = []string{config.GetString(key)}
		case kind == List && isList(config, key):
			values[setting.Name] = config.GetStringSlice(key)
		default:
			return nil, setting.Errorf("its value is not text\nWrite it as %s = \"value\"", setting.Name)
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

func namesOf(options []option) string {
	names := make([]string, len(options))
	for i, o := range options {
		names[i] = o.name
	}
	return strings.Join(names, ", ")
}
