package discovery

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// Values holds settings by name, as one source writes them.
type Values map[string][]string

// FlagValues returns the flags that were given.
func FlagValues(flags *pflag.FlagSet) Values {
	values := Values{}
	flags.VisitAll(func(flag *pflag.Flag) {
		if list, isList := flag.Value.(pflag.SliceValue); flag.Changed && isList {
			values[flag.Name] = list.GetSlice()
		} else if flag.Changed {
			values[flag.Name] = []string{flag.Value.String()}
		}
	})
	return values
}

// VariableValues returns what the CLARKCANT_ variables say. A list has one item a line.
func VariableValues(getenv func(string) string) Values {
	values := Values{}
	for _, o := range Catalog {
		switch text := strings.TrimSpace(getenv(VariableName(o.Name))); {
		case text == "":
		case o.Kind == List:
			values[o.Name] = strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
		default:
			values[o.Name] = []string{text}
		}
	}
	return values
}

// From returns the cleaned values that one source gave and that count.
func (s *Settings) From(source Source) Values {
	values := Values{}
	for _, setting := range s.All {
		if given := setting.From(source); given != nil {
			values[setting.Name] = given
		}
	}
	return values
}

// Get returns the named setting's first value, or "".
func (v Values) Get(name string) string { return Setting{Values: v[name]}.Value() }

// Set gives the named setting one value. An empty one unsets it.
func (v Values) Set(name, value string) {
	if value == "" {
		delete(v, name)
		return
	}
	v[name] = []string{value}
}

// Without returns a copy that lacks the settings for which drop is true.
func (v Values) Without(drop func(name string) bool) Values {
	rest := Values{}
	for name, values := range v {
		if !drop(name) {
			rest[name] = values
		}
	}
	return rest
}

// Only returns a copy with just the settings for which keep is true.
func (v Values) Only(keep func(name string) bool) Values {
	return v.Without(func(name string) bool { return !keep(name) })
}

// Equal reports whether both hold the same values, in whatever order.
func (v Values) Equal(other Values) bool {
	return maps.EqualFunc(v, other, func(a, b []string) bool {
		return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
	})
}

// replaces names what each setting makes void in a lower layer, being another way to say the same.
var replaces = map[string][]string{
	KeyToken:     {KeyTokenFile, KeyDataDir},
	KeyTokenFile: {KeyToken, KeyDataDir},
	KeyDataDir:   {KeyToken, KeyTokenFile},
	KeyProxy:     {KeyProxyFile},
	KeyProxyFile: {KeyProxy},
}

// With returns stored values with newer ones on top. Denials add up, as do headers of different names.
func (v Values) With(top Values) Values {
	all := Values{}
	maps.Copy(all, v)
	for name := range top {
		for _, replaced := range replaces[name] {
			delete(all, replaced)
		}
	}
	maps.Copy(all, top)
	if top[KeyDenyTool] != nil {
		all[KeyDenyTool] = splitAtCommas(slices.Concat(v[KeyDenyTool], top[KeyDenyTool]))
	}
	if top[KeyHeader] != nil {
		all[KeyHeader] = slices.Concat(headersNotIn(top[KeyHeader], v[KeyHeader]), top[KeyHeader])
	}
	return all
}

// headersNotIn returns the older lines whose names the newer ones do not have.
func headersNotIn(newer, older []string) []string {
	return slices.DeleteFunc(slices.Clone(older), func(line string) bool {
		return slices.ContainsFunc(newer, func(other string) bool { return headerName(other) == headerName(line) })
	})
}

// IsToken reports whether the named setting gives the token itself.
func IsToken(name string) bool { return name == KeyToken || name == KeyTokenFile }

func headerName(line string) string {
	name, _, _ := strings.Cut(line, ":")
	return http.CanonicalHeaderKey(strings.TrimSpace(name))
}

// withFilesRead returns a copy in which each token, header or proxy file is replaced by what it holds.
func (v Values) withFilesRead() (Values, error) {
	all := maps.Clone(v)
	for _, name := range secretFiles {
		if v[name] == nil {
			continue
		}
		held, err := valuesOf(fileSetting(name, v))
		if err != nil {
			return nil, err
		}
		delete(all, name)
		all = Values{strings.TrimSuffix(name, "-file"): held}.With(all)
	}
	return all, nil
}

// fileSetting returns one of secretFiles as a flag gives it.
func fileSetting(name string, flags Values) Setting {
	return Setting{Name: name, Kind: Path, Values: flags[name], Origin: "--" + name}
}
