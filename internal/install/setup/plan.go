package setup

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"clarkcant/discovery"
)

// plan is an entry's arguments and new variables, and the files that must be there for it to work.
type plan struct {
	choice
	// env is what the entry runs in, and settings what it gets there.
	env      discovery.Environment
	settings *discovery.Settings

	given     given
	args      []string
	variables map[string]string
	files     []pending
}

// plan works out the entry that replaces old, which may be nil.
func (s *Setup) plan(t Target, old *Entry) (*plan, error) {
	p := &plan{}
	if err := s.planSettings(p, t, old); err != nil {
		return nil, err
	}
	if err := s.planDataDir(p); err != nil {
		return nil, err
	}
	p.given = givenBy(p.settings, discovery.Flag)
	if p.given[discovery.KeyURL] != nil {
		p.given[discovery.KeyURL] = []string{p.settings.Address.String()}
	}
	s.leaveToConfig(p)
	for _, planSecret := range []func(*plan) error{s.planToken, s.planHeaders, s.planProxy} {
		if err := planSecret(p); err != nil {
			return nil, err
		}
	}
	p.args = p.given.args()
	for _, word := range slices.Concat([]string{s.Command}, p.args, slices.Collect(maps.Values(p.variables))) {
		if t.Client.Expands(word) {
			return nil, fmt.Errorf("the client would read part of %s as a variable\nUse a path without $ or {", word)
		}
	}
	return p, nil
}

// planSettings chooses the entry's settings, and resolves them as the client will.
func (s *Setup) planSettings(p *plan, t Target, old *Entry) (err error) {
	own, was := map[string]string{}, ""
	if old != nil {
		if own, err = old.lastingVariables(s.Env.Home); err != nil {
			return err
		}
		was = old.given.nodeIn(s.Env.WithoutShell(own))
	}
	if p.choice, err = s.choose(old, was); err != nil {
		return err
	}
	if unknown, ok := errors.AsType[*UnknownValueError](p.kept.checkLiteral(t.Client)); ok {
		return fmt.Errorf("%w\nRun install again with --%s, or remove that from the entry", unknown, unknown.Setting)
	}
	if p.moves && was != nodeOf(s.Shell) && givenByVariables(own).namesNode() {
		return errors.New("its envFile has settings of another node, which would follow the entry\nChange the node in that file, or take envFile out of the entry")
	}
	p.variables = s.folderVariables(t, old, own)
	maps.Copy(own, p.variables)
	p.env = s.Env.WithoutShell(own)

	// The config.toml that the entry now reads may be for another node.
	if all := p.all(); old != nil && !old.Sandbox && !p.moves && all.nodeIn(p.env) != was && addressOf(was) != "" {
		p.kept[discovery.KeyURL] = []string{was}
	}
	if err := s.answerBefore(timeoutAfterInstall(t, old), p); err != nil {
		return err
	}
	if err := p.refuseSandbox(p.settings, old); err != nil {
		return err
	}
	return s.addShellNeeds(p)
}

func (s *Setup) resolve(p *plan) (err error) {
	if p.settings, err = p.all().resolve(p.env); err != nil {
		return err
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
	withShell := p.env
	withShell.Getenv = func(name string) string {
		if own := p.env.Getenv(name); own != "" || strings.HasPrefix(name, discovery.VariableName("")) || strings.HasPrefix(name, "XDG_") {
			return own
		}
		return s.Env.Getenv(name)
	}
	settings, err := p.all().resolve(withShell)
	if err != nil {
		return err
	}
	for name, values := range givenBy(settings, discovery.Machine) {
		if p.settings.Get(name).Source == discovery.Default {
			p.asked[name] = values
		}
	}
	return s.resolve(p)
}
