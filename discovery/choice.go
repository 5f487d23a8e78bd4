package discovery

import "slices"

// namedNodeOrder leaves out the variables and config.toml, whose token and
// headers are for the unnamed node.
var namedNodeOrder = []Source{Flag, File}

var credentials = []string{KeyToken, KeyTokenFile, KeyHeader, KeyHeaderFile}

// chooseNode returns the node setting that is in force. It is unset when an
// address from a higher source picks the unnamed node.
func (s sources) chooseNode(inUse string) (Setting, error) {
	unset := choiceOptions[0].unset()
	choice, err := s.highest(choiceOptions[0])
	if err != nil {
		return choice, err
	}
	if choice.Value() == "" && inUse != "" {
		choice.Values, choice.Source, choice.Origin = []string{inUse}, File, "'clarkcant node use'"
	}
	name := NodeName(choice.Value())
	if name == "" {
		return choice, nil
	}

	s.order = []Source{Flag, Variable}
	switch url, err := s.highest(option{name: KeyURL}); {
	case err != nil:
		return choice, err
	case url.Source > choice.Source:
		return unset, nil
	case url.Source == choice.Source:
		return choice, choice.Errorf("%s is set too, and a named node has its own address\nDrop one of the two, or pass --node alone", url.Origin)
	case choice.Source == Flag:
		return choice, nil
	}

	// These flags may come from a script or an entry that knows nothing of named nodes.
	for _, credential := range append([]string{KeyDataDir}, credentials...) {
		switch flag, _ := s.read(option{name: credential}, Flag); {
		case flag.Values == nil:
		case credential == KeyDataDir:
			return unset, nil
		default:
			return choice, flag.Errorf("it may not be meant for the node %s, which %s picks\nAdd --node %[1]s or --node %[3]s", name, choice.Origin, Unnamed)
		}
	}
	return choice, nil
}

// dropVariablesOfAnotherURL keeps the credentials that were exported together
// with CLARKCANT_URL from following --url to another host.
func (s *Settings) dropVariablesOfAnotherURL(from sources) (err error) {
	if s.Address.Local {
		return nil
	}
	url, _ := from.read(option{name: KeyURL}, Variable)
	if url.Values == nil || sameAddress(url.Value(), s.Address) {
		return nil
	}
	from.order = []Source{File}
	for _, o := range nodeOptions {
		setting := &s.All[s.indexOf(o.name)]
		if setting.Source != Variable || !slices.Contains(credentials, o.name) {
			continue
		}
		from.notef("%s is for the node at %s, so it does not go to %s", setting.Origin, url.Origin, s.Address)
		if *setting, err = from.highest(o); err != nil {
			return err
		}
	}
	return nil
}
