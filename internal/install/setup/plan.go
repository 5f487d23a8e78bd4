package setup

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"clarkcant/discovery"
	"clarkcant/internal/wire/problem"
)

// plan is an entry to be written, and what it needs in other files.
type plan struct {
	// values become its arguments, and variables are added to its own.
	values    discovery.Values
	variables map[string]string

	// env is what the entry runs in, and settings what it gets there.
	env      discovery.Environment
	settings *discovery.Settings
	// before is what the old entry got, if that can be told.
	before *discovery.Settings
	// node is nil unless there is something new to store, and dataDir "" unless the search found one.
	node    *discovery.NewNode
	dataDir string
}

// plan works out the entry that replaces old, which may be nil. It writes nothing.
func (s *Setup) plan(t Target, old *Entry) (*plan, error) {
	p, err := s.start(t, old)
	if err != nil {
		return nil, err
	}
	if err := s.answerBefore(timeoutAfterInstall(t, old), p); err != nil {
		return nil, err
	}
	for _, step := range []func(*plan) error{s.refuseSandbox, s.addShellNeeds, s.findDataDir, s.findStoredNode, s.dropIdentityCopy, s.moveSecrets, s.checkCredentials} {
		if err := step(p); err != nil {
			return nil, err
		}
	}
	for _, word := range slices.Concat([]string{s.Command}, commandLine(p.values), slices.Collect(maps.Values(p.variables))) {
		if t.Client.Expands(word) {
			return nil, problem.Newf("the client would read part of %s as a variable", word).Fixf("Use a path without $ or {")
		} else if !utf8.ValidString(word) {
			return nil, problem.Newf("%q is not valid UTF-8, so the client's file cannot hold it", word).Fixf("Use another name")
		}
	}
	return p, nil
}

// start chooses the entry's settings, and the environment in which it will read them.
func (s *Setup) start(t Target, old *Entry) (p *plan, err error) {
	p = &plan{}
	own, was := map[string]string{}, ""
	var kept discovery.Values
	if old != nil {
		kept = old.given
	}
	if old != nil && !old.Sandbox {
		if own, err = old.withEnvFile(old.otherVariables(), s.Env.Home); err != nil {
			return nil, err
		}
		if p.before, err = old.Settings(s.Env); err == nil {
			kept = old.counted(p.before)
		}
		was = addressIn(kept, s.Env.WithoutShell(own))
	}
	if p.values, err = s.choose(old, kept, was); err != nil {
		return nil, err
	}
	notReplaced := discovery.Values{}
	for name, values := range kept {
		notReplaced[name] = slices.DeleteFunc(slices.Clone(values), func(value string) bool { return !slices.Contains(p.values[name], value) })
	}
	if err := checkLiteral(notReplaced, t.Client); err != nil {
		return nil, err
	}

	p.variables = s.folderVariables(t, old, own)
	maps.Copy(own, p.variables)
	p.env = s.Env.WithoutShell(own)
	switch moved := was != "" && addressIn(p.values, p.env) != was; {
	case moved && !s.picksNode(): // by the config.toml that it now reads
		p.values[discovery.KeyURL] = []string{was}
	case moved && hasNodeSettings(discovery.VariableValues(p.env.Getenv)):
		return nil, problem.Newf("its envFile has settings of another node, which would follow the entry").Fixf("Change the node in that file, or take envFile out of the entry")
	}
	return p, nil
}

// resolve reads the entry's settings as the bridge will, and keeps them in their clean form.
func (s *Setup) resolve(p *plan) (err error) {
	if p.settings, err = resolve(p.values, p.env); err != nil {
		return err
	}
	p.values = p.values.Without(discovery.IsSetting).With(p.settings.From(discovery.Flag))
	// With its address beside it, no inherited variable can send a credential elsewhere.
	if p.settings.Node == "" && p.values.Get(discovery.KeyURL)+p.values.Get(discovery.KeyTokenFile)+p.values.Get(discovery.KeyHeaderFile) != "" {
		p.values[discovery.KeyURL] = []string{p.settings.Address.String()}
	}
	return plainly(s.Check(p.settings))
}

// folderVariables returns the variables with which the entry finds the shell's config.toml.
func (s *Setup) folderVariables(t Target, old *Entry, own map[string]string) map[string]string {
	const config, state = "XDG_CONFIG_HOME", "XDG_STATE_HOME"
	variables, usual := map[string]string{}, s.Env.WithoutShell(nil)
	if t.Flatpak { // which sets both to folders of its own
		variables[config], variables[state] = s.Env.ConfigHome, s.Env.StateHome
	} else if usual.ConfigHome != s.Env.ConfigHome && (old == nil || !exists(usual.ConfigFile())) {
		variables[config] = s.Env.ConfigHome
	}
	maps.DeleteFunc(variables, func(name, _ string) bool { return own[name] != "" })
	return variables
}

// addShellNeeds gives the entry the proxy and the certificate authorities that
// the shell's usual variables name for its node, unless it has its own.
func (s *Setup) addShellNeeds(p *plan) error {
	own, withShell := p.env.Getenv, p.env
	withShell.Getenv = func(name string) string {
		if strings.HasPrefix(name, discovery.VariablePrefix) {
			return own(name)
		}
		return cmp.Or(own(name), s.Env.Getenv(name))
	}
	settings, err := resolve(p.values, withShell)
	if err != nil {
		return err
	}
	maps.Copy(p.values, settings.From(discovery.Machine).Only(func(name string) bool { return p.settings.Get(name).Source == discovery.Default }))
	for name, variable := range discovery.RootVariables {
		if p.values[name] != nil {
			p.variables[variable] = p.values.Get(name)
			delete(p.values, name)
		}
	}
	p.env.Getenv = func(name string) string { return cmp.Or(p.variables[name], own(name)) }
	return s.resolve(p)
}
