package discovery

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"clarkcant/internal/wire/problem"
)

// sources holds everything that a setting can come from.
type sources struct {
	flags, variables, file Values
	// path is where file is, and fileOrigin what errors call it.
	path, fileOrigin string
	env              Environment
	// order lists the sources that count, highest first.
	order []Source
	notes *[]string
}

// readSources returns the sources of the unnamed node and of the bridge's settings.
func readSources(flags Values, env Environment, notes *[]string) (sources, error) {
	path := env.ConfigFile()
	config, err := readSettingsFile(path, slices.Concat(nodeOptions, bridgeOptions))
	return sources{
		flags: flags, variables: VariableValues(env.Getenv), file: config,
		path: path, fileOrigin: path,
		env: env, order: []Source{Flag, Variable, File, Default}, notes: notes,
	}, err
}

func (s sources) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(*s.notes, note) {
		*s.notes = append(*s.notes, note)
	}
}

// highest takes o from the highest source that sets it.
func (s sources) highest(o Setting) (Setting, error) {
	for _, source := range s.order {
		if setting, err := s.read(o, source); err != nil || setting.Values != nil {
			return setting, err
		}
	}
	return o, nil
}

// every is highest, with the Parts of all the sources that set o.
func (s sources) every(o Setting) (Setting, error) {
	var parts []Setting
	for _, source := range s.order {
		part, err := s.read(o, source)
		if err != nil {
			return part, err
		}
		if part.Values != nil {
			parts = append(parts, part)
		}
	}
	if parts == nil {
		return o, nil
	}
	setting := parts[0]
	setting.Parts = parts
	return setting, nil
}

// read returns the setting as one source gives it.
func (s sources) read(setting Setting, source Source) (Setting, error) {
	var raw []string
	switch source {
	case Default:
		setting.Origin = "the default"
		raw = []string{setting.fallback}
	case Flag:
		setting.Origin = "--" + setting.Name
		raw = s.flags[setting.Name]
	case Variable:
		setting.Origin = VariableName(setting.Name)
		raw = s.variables[setting.Name]
	case File:
		setting.Origin = s.fileOrigin
		raw = s.file[setting.Name]
	}
	setting.Source = source
	for _, text := range raw {
		value, err := s.clean(setting, text)
		if err != nil {
			return setting, setting.Wrap(err)
		}
		if value != "" {
			setting.Values = append(setting.Values, value)
		}
	}
	return setting, nil
}

// clean turns a value as pasted into the value meant; "" means unset.
func (s sources) clean(setting Setting, raw string) (string, error) {
	value := unwrap(raw)
	if setting.Name == KeyToken {
		value = withoutBearer(value)
	}
	switch {
	case value == "" && setting.Source == Flag && setting.Name != KeyToken:
		// A script's unset variable must not quietly pick another node.
		return "", problem.Newf("it is empty").Fixf("Give it a value or leave the flag out")
	case value == "":
		return "", nil
	case isPlaceholder(value):
		s.notef("%s holds a ${...} placeholder that nothing expanded, so %s counts as unset there", setting.Origin, setting.Name)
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
	for _, quote := range []string{`"`, "'"} {
		rest, opened := strings.CutPrefix(value, quote)
		inside, closed := strings.CutSuffix(rest, quote)
		if opened && closed {
			return strings.TrimSpace(inside)
		}
	}
	return value
}

func isPlaceholder(value string) bool {
	return strings.HasPrefix(value, "${") && strings.IndexByte(value, '}') == len(value)-1
}

func (s sources) absolute(path string, source Source) (string, error) {
	switch {
	case strings.Contains(path, "${"):
		return "", problem.Newf("the path holds a ${...} placeholder that nothing expanded").Fixf("Write the path in full, or start it with ~")
	case path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`):
		if s.env.Home != "" {
			return filepath.Join(s.env.Home, path[1:]), nil
		}
		if source == Default {
			return "", nil
		}
		return "", problem.Newf("~ has no meaning because the home folder is not set").Fixf("Write the path in full")
	case source == File && !filepath.IsAbs(path):
		// A client's working folder is arbitrary, so the file's own folder is the base.
		return filepath.Join(filepath.Dir(s.path), path), nil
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
	return "", problem.Newf("it is neither true nor false").Fixf("Write one of those")
}
