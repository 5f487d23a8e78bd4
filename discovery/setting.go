package discovery

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"
)

// Source is where a setting came from. A higher one beats a lower.
type Source int

// The sources, lowest first.
const (
	Default Source = iota
	File
	Variable
	Flag
)

// Setting is one setting's cleaned value and where it came from.
type Setting struct {
	Name   string
	Kind   Kind
	Secret bool     // its values must never be shown
	Values []string // empty when unset; more than one only for a List
	Source Source
	Origin string // "--url", "CLARKCANT_URL", the config file's path, or "the default"
}

// Value returns the setting's value, or "" when it is unset.
func (s Setting) Value() string {
	if len(s.Values) == 0 {
		return ""
	}
	return s.Values[0]
}

// On reports whether a Switch is on.
func (s Setting) On() bool { return s.Value() == "true" }

// Error is a setting that cannot work.
type Error struct {
	Setting, Origin string
	Problem         string // the cause and the fix; never a secret
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s (from %s): %s", e.Setting, e.Origin, e.Problem)
}

// Errorf says why this setting cannot work.
func (s Setting) Errorf(format string, args ...any) error {
	return &Error{Setting: s.Name, Origin: s.Origin, Problem: fmt.Sprintf(format, args...)}
}

// VariableName returns the environment variable of the named setting.
func VariableName(setting string) string {
	return "CLARKCANT_" + strings.ToUpper(strings.ReplaceAll(setting, "-", "_"))
}

// sources holds everything that a setting can come from.
type sources struct {
	flags *pflag.FlagSet
	env   Environment
	file  map[string][]string
	notes []string
}

// lookUp takes o from the highest source that sets it, going no higher than top.
func (s *sources) lookUp(o option, top Source) (Setting, error) {
	setting := Setting{Name: o.name, Kind: o.kind, Secret: o.secret}
	for setting.Source = top; ; setting.Source-- {
		var given []string
		setting.Origin, given = s.given(o, setting.Source)
		for _, raw := range given {
			value, err := s.clean(setting, raw)
			if err != nil {
				return setting, setting.Errorf("%v", err)
			}
			if value != "" {
				setting.Values = append(setting.Values, value)
			}
		}
		if len(setting.Values) > 0 || setting.Source == Default {
			return setting, nil
		}
	}
}

func (s *sources) given(o option, source Source) (origin string, values []string) {
	switch source {
	case Flag:
		flag := s.flags.Lookup(o.name)
		if flag == nil || !flag.Changed {
			return "", nil
		}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			return "--" + o.name, list.GetSlice()
		}
		return "--" + o.name, []string{flag.Value.String()}
	case Variable:
		name := VariableName(o.name)
		if o.kind == List {
			return name, strings.Split(s.env.Getenv(name), "\n")
		}
		return name, []string{s.env.Getenv(name)}
	case File:
		return s.env.ConfigFile(), s.file[o.name]
	default:
		return "the default", []string{o.fallback}
	}
}

// clean turns a value as pasted into the value meant; "" means unset.
func (s *sources) clean(setting Setting, raw string) (string, error) {
	value := unwrap(raw)
	if setting.Name == KeyToken {
		value = bareToken(value)
	}
	switch {
	case value == "" && setting.Source == Flag && setting.Name != KeyToken:
		// A script's unset variable must not quietly pick another node.
		return "", errors.New("it is empty; give it a value or leave the flag out")
	case value == "":
		return "", nil
	case isPlaceholder(value):
		s.notes = append(s.notes, setting.Origin+" holds a ${...} placeholder that nothing expanded, so "+setting.Name+" counts as unset there")
		return "", nil
	case setting.Kind == Path:
		return s.absolute(value, setting.Source)
	case setting.Kind == Switch:
		return parseSwitch(value)
	}
	return value, nil
}

// unwrap removes surrounding space, and the quotes that Windows' `set` keeps.
func unwrap(value string) string {
	value = strings.TrimSpace(value)
	if n := len(value); n >= 2 && value[0] == value[n-1] && (value[0] == '"' || value[0] == '\'') {
		return strings.TrimSpace(value[1 : n-1])
	}
	return value
}

func isPlaceholder(value string) bool {
	return strings.HasPrefix(value, "${") && strings.IndexByte(value, '}') == len(value)-1
}

func (s *sources) absolute(path string, source Source) (string, error) {
	switch {
	case strings.Contains(path, "${"):
		return "", errors.New("the path holds a ${...} placeholder that nothing expanded; write the path in full, or start it with ~")
	case path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`):
		if s.env.Home != "" {
			return filepath.Join(s.env.Home, path[1:]), nil
		}
		if source == Default {
			return "", nil
		}
		return "", errors.New("~ has no meaning because the home folder is not set; write the path in full")
	case source == File && !filepath.IsAbs(path):
		// A client's working folder is arbitrary, so the file's own folder is the base.
		return filepath.Join(filepath.Dir(s.env.ConfigFile()), path), nil
	}
	return filepath.Abs(path)
}

func parseSwitch(value string) (string, error) {
	switch strings.ToLower(value) {
	case "true", "1", "yes", "on":
		return "true", nil
	case "false", "0", "no", "off":
		return "false", nil
	}
	return "", errors.New("it is neither true nor false; write one of those")
}
