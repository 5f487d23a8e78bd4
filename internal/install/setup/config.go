package setup

import (
	"maps"
	"slices"
	"strings"

	"clarkcant/discovery"
)

// leaveToConfig takes out of the entry what its config.toml says too, so that a
// change there reaches the client. What was typed as a flag in this run stays.
func (s *Setup) leaveToConfig(p *plan) {
	config, err := given{}.resolve(p.env)
	if err != nil {
		return
	}
	before := maps.Clone(p.given)
	sameNode := nodeOf(config) == nodeOf(p.settings)
	for name, values := range p.given {
		if p.flags[name] != nil || name == discovery.KeyURL || discovery.OfNode(name) && !sameNode {
			continue
		}
		if p.given[name] = s.beyondConfig(name, values, p.settings, config); len(p.given[name]) == 0 {
			delete(p.given, name)
		}
	}
	// The address stays while the entry has anything else that belongs to its node.
	rest := maps.Clone(p.given)
	delete(rest, discovery.KeyURL)
	if sameNode && config.Get(discovery.KeyURL).Source == discovery.File && p.flags[discovery.KeyURL] == nil && !rest.namesNode() {
		p.given = rest
	}

	var left []string
	for _, name := range slices.Sorted(maps.Keys(p.kept)) {
		if len(p.given[name]) < len(before[name]) {
			left = append(left, name)
		}
	}
	if left != nil {
		s.Note("the entry no longer repeats what %s says: %s", p.env.ConfigFile(), strings.Join(left, ", "))
	}
}

// beyondConfig returns those of one setting's values that config does not give.
func (s *Setup) beyondConfig(name string, values []string, entry, config *discovery.Settings) []string {
	inConfig := config.Get(name).From(discovery.File)
	// A file of ours is a copy of its secret, where the user's own file may change by itself.
	isCopy := s.isSecret(values[0]) || entry.Get(name).Secret
	same := slices.Equal(values, inConfig)
	switch name {
	case discovery.KeyDenyTool:
		return slices.DeleteFunc(slices.Clone(values), func(tool string) bool { return slices.Contains(inConfig, tool) })
	case discovery.KeyToken, discovery.KeyTokenFile:
		fromConfig := max(config.Get(discovery.KeyToken).Source, config.Get(discovery.KeyTokenFile).Source) == discovery.File
		same = (same || isCopy) && fromConfig && tokenOf(config) == tokenOf(entry)
	case discovery.KeyHeader, discovery.KeyHeaderFile:
		same = (same || isCopy) && maps.EqualFunc(entry.Header, config.Header, slices.Equal)
	}
	if same {
		return nil
	}
	return values
}
