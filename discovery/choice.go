package discovery

import "slices"

// namedNodeOrder leaves out the variables and config.toml, whose token and
// headers are for the unnamed node.
var namedNodeOrder = []Source{Flag, File}

var credentials = []string{KeyToken, KeyTokenFile, KeyHeader, KeyHeaderFile}

// chooseNode returns the node setting that is in force. It is unset when an
// address from a higher source picks the unnamed node.
func (s sources) chooseNode(inUse string) (Setting, error) {
	choice, err := s.highest(nodeChoice)
	if err != nil {
		return choice, err
	}
	if choice.Value() == "" && inUse != "" {
		choice.Values = []string{inUse}
		choice.Source = File
		choice.Origin = "'clarkcant node use'"
	}
	name := NodeName(choice.Value())
	if name == "" {
		return choice, nil
	}

	s.order = []Source{Flag, Variable}
	switch url, err := s.highest(Setting{Name: KeyURL}); {
	case err != nil:
		return choice, err
	case url.Source > choice.Source:
		return nodeChoice, nil
	case url.Source == choice.Source:
		return choice, choice.Errorf("%s is set too, and a named node has its own address", url.Origin).Fixf("Drop one of the two, or pass --node alone")
	case choice.Source == Flag:
		return choice, nil
	case s.flags[KeyDataDir] != nil:
		return nodeChoice, nil
	}

	// These flags may come from a script or an entry that knows nothing of named nodes.
	for _, credential := range credentials {
		if flag, _ := s.read(Setting{Name: credential}, Flag); flag.Values != nil {
			return choice, flag.Errorf("it may not be meant for the node %s, which %s picks", name, choice.Origin).Fixf("Add --node %s or --node %s", name, Unnamed)
		}
	}
	return choice, nil
}

// meantFor leaves out the sources whose token and headers are for another address: a file's go only
// to its own url, and those exported together with CLARKCANT_URL do not follow --url to another host.
func (s sources) meantFor(address Address) sources {
	s.order = slices.DeleteFunc(slices.Clone(s.order), func(source Source) bool {
		switch source {
		case File:
			return !s.file.isFor(address)
		case Variable:
			return s.withholdsVariables(address)
		}
		return false
	})
	return s
}

// withholdsVariables reports whether the variables' credentials are for another host, and notes each that is left out.
func (s sources) withholdsVariables(address Address) bool {
	exported, _ := s.read(Setting{Name: KeyURL}, Variable)
	if address.Local || exported.Values == nil || sameAddress(exported.Value(), address) {
		return false
	}
	for _, name := range credentials {
		if s.variables[name] != nil {
			s.notef("%s is for the node at %s, so it does not go to %s", VariableName(name), exported.Origin, address)
		}
	}
	return true
}
