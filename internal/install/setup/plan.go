package setup

import (
	"maps"
	"slices"
	"unicode/utf8"

	"clarkcant/discovery"
	"clarkcant/internal/sys/files"
	"clarkcant/internal/wire/problem"
)

// plan is an entry to be written, and what it needs in other files.
type plan struct {
	command string
	// values become its arguments, and variables are added to its own.
	values    discovery.Values
	variables map[string]string

	connection *chosen
	// node is nil unless there is a node to store or renew, and dataDir "" unless config.toml is to get one.
	node    *discovery.NewNode
	dataDir string
}

// plan works out the entry that replaces old, which may be nil. It writes nothing.
// The entry gets the bridge's own settings, and the name of the place that holds its connection.
func (s *Setup) plan(at Location, old *Entry, r request) (*plan, error) {
	p := &plan{command: s.commandFor(old)}
	if old != nil && r.leavesAddressOf(old) {
		old = old.withoutConnection()
	}
	if err := s.askAboutProject(old); err != nil {
		return nil, err
	}

	variables, err := old.lastingVariables(s.Env.Home)
	if err != nil {
		return nil, err
	}
	p.variables = s.folderVariables(at.Target, old, variables)
	maps.Copy(variables, p.variables)
	env := s.Env.WithoutShell(variables)

	p.values, err = s.bridgeSettings(at.Target, old, r, env)
	if err != nil {
		return nil, err
	}
	search, err := s.newSearch(at, old, r, env)
	if err != nil {
		return nil, err
	}
	p.connection, err = search.chooseConnection()
	if err != nil {
		return nil, err
	}
	if err := search.choosePlace(p); err != nil {
		return nil, err
	}
	return p, s.checkWords(at.Target, p)
}

// leavesAddressOf reports whether the entry's own url shows that it is to move, so that none of its connection is needed.
func (r request) leavesAddressOf(old *Entry) bool {
	url := old.flags.Get(discovery.KeyURL)
	return url != "" && r.movesEntry() && discovery.CleanAddress(url) != r.address
}

// commandFor keeps a project's command that works for everyone who shares the file.
func (s *Setup) commandFor(old *Entry) string {
	if old != nil && old.HasPortableCommand() {
		return old.Command
	}
	return s.Command
}

// folderVariables returns the variables with which the entry finds the shell's config.toml, except those that it has.
func (s *Setup) folderVariables(t Target, old *Entry, has map[string]string) map[string]string {
	variables := map[string]string{}
	usual := s.Env.WithoutShell(nil)
	readsUsualFile := old != nil && files.Exists(usual.ConfigFile())
	if t.Flatpak { // which sets both to folders of its own
		variables[configVariable] = s.Env.ConfigHome
		variables[stateVariable] = s.Env.StateHome
	} else if usual.ConfigHome != s.Env.ConfigHome && !readsUsualFile {
		variables[configVariable] = s.Env.ConfigHome
	}
	maps.DeleteFunc(variables, func(name, _ string) bool { return has[name] != "" })
	return variables
}

// checkWords refuses text that the client would not pass on as it is written.
func (s *Setup) checkWords(t Target, p *plan) error {
	words := slices.AppendSeq(commandLine(p.values), maps.Values(p.variables))
	if p.command == s.Command {
		words = append(words, p.command)
	}
	for _, word := range words {
		if t.Client.Expands(word) {
			return problem.Newf("the client would read part of %s as a variable", word).Fixf("Use a path without $ or {")
		}
		if !utf8.ValidString(word) {
			return problem.Newf("%q is not valid UTF-8, so the client's file cannot hold it", word).Fixf("Use another name")
		}
	}
	return nil
}
