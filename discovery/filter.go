package discovery

import (
	"slices"
	"strings"
)

// narrowest joins what every source says about one setting of the tool filter.
// No source can open what another closed, so a limit added to config.toml
// reaches the entries that were written before it.
func (s sources) narrowest(o Setting) (Setting, error) {
	setting, err := s.every(o)
	if err != nil || setting.Parts == nil {
		return setting, err
	}
	if o.Name == KeyReadOnly {
		return s.onIfAnyIs(setting), nil
	}
	for i := range setting.Parts {
		part := &setting.Parts[i]
		part.Values = splitAtCommas(part.Values)
		if part.Values == nil {
			return setting, part.Errorf("it names no tool").Fixf("Name one, or leave the setting out")
		}
	}
	if o.Name == KeyDenyTool {
		return toolsOfAny(setting), nil
	}
	return s.toolsOfAll(setting)
}

func (s sources) onIfAnyIs(setting Setting) Setting {
	strict := setting.PartWith("true")
	if strict.Source != setting.Source {
		s.notef("read-only stays on although %s turns it off, because %s sets it", setting.Origin, strict.Origin)
	}
	strict.Parts = setting.Parts
	return strict
}

// toolsOfAny gives the setting each tool that some part names.
func toolsOfAny(setting Setting) Setting {
	setting.Values = nil
	for _, part := range setting.Parts {
		setting.Values = append(setting.Values, without(part.Values, setting.Values)...)
	}
	return setting
}

// toolsOfAll gives the setting the tools that every part names.
func (s sources) toolsOfAll(setting Setting) (Setting, error) {
	setting.Values = setting.Parts[0].Values
	for _, part := range setting.Parts[1:] {
		closed := without(setting.Values, part.Values)
		setting.Values = without(setting.Values, closed)
		if setting.Values == nil { // an empty list would allow everything
			return setting, setting.Errorf("it has no tool in common with allow-tool in %s", part.Origin).Fixf("A tool must be in both lists; change or remove one of them")
		}
		if closed != nil {
			s.notef("%s stays hidden, because allow-tool in %s leaves it out", strings.Join(closed, ", "), part.Origin)
		}
	}
	return setting, nil
}

// WithNarrowing is With for values that may narrow the filter but not widen it.
func (v Values) WithNarrowing(top Values) Values {
	all := v.With(top)
	both := sources{flags: top, variables: v, order: []Source{Flag, Variable}, notes: new([]string)}
	for _, o := range []Setting{{Name: KeyReadOnly, Kind: Switch}, {Name: KeyAllowTool, Kind: List}} {
		if v[o.Name] == nil || top[o.Name] == nil {
			continue
		}
		// Where the two cannot be joined, the older one stays.
		all[o.Name] = v[o.Name]
		if joined, err := both.narrowest(o); err == nil && len(joined.Parts) == 2 {
			all[o.Name] = joined.Values
		}
	}
	return all
}

// splitAtCommas reads lists as people write them in a variable.
func splitAtCommas(values []string) (names []string) {
	for name := range strings.SplitSeq(strings.Join(values, ","), ",") {
		name = strings.TrimSpace(name)
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// without returns the values that are not among others.
func without(values, others []string) (rest []string) {
	for _, value := range values {
		if !slices.Contains(others, value) {
			rest = append(rest, value)
		}
	}
	return rest
}
