package setup

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clarkcant/discovery"
	"clarkcant/internal/wire/problem"
)

// HasPortableCommand reports whether a project's entry names this program in a way that works for
// others who share the file: by its bare name, or by a path from the project.
func (e *Entry) HasPortableCommand() bool {
	if e.Project == "" || e.Form != Bridge || e.Command == "" {
		return false
	}
	onDrive := strings.Index(e.Command, ":") == len("C")
	return !path.IsAbs(slashed(e.Command)) && !onDrive && !e.HasWordsInCommand()
}

// Unvouched lists what trying a project's entry would do on that entry's word alone, such as
// "contact https://example.com". Whoever wrote the project chose those addresses and files. One
// counts as the person's own if shell, which may be nil, config.toml or a node has it for the same address.
func (e *Entry) Unvouched(env discovery.Environment, shell *discovery.Settings) []string {
	if e.Project == "" {
		return nil
	}
	actions := e.unvouchedVariables(env)
	given := []discovery.Values{e.flags, e.ourVariables()}
	for _, values := range given {
		node := values.Get(discovery.KeyNode)
		isPath := strings.ContainsAny(node, `/\`)
		if isPath && filepath.Dir(node) != env.NodesFolder() {
			return append(actions, "read "+node+", and use the address and files that it names")
		}
	}

	ourVariablesOnly := shellFolders(env)
	for name, value := range e.env {
		if isOurVariable(name) {
			ourVariablesOnly[name] = value
		}
	}
	address, _ := e.address(env.WithoutShell(ourVariablesOnly))
	own := ownSettingsAt(address, env, shell)
	if address != "" && len(own) == 0 {
		actions = append(actions, "contact "+address)
	}
	for _, values := range given {
		actions = append(actions, unvouchedSettings(values, own)...)
	}
	return actions
}

// shellFolders returns the variables that lead to the person's own config.toml and nodes.
func shellFolders(env discovery.Environment) map[string]string {
	return map[string]string{configVariable: env.ConfigHome, stateVariable: env.StateHome}
}

// ownSettingsAt returns the connections that the person has for an address.
func ownSettingsAt(address string, env discovery.Environment, shell *discovery.Settings) []*discovery.Settings {
	var own []*discovery.Settings
	if shell != nil && shell.Address.String() == address {
		own = append(own, shell)
	}
	withoutShell := env.WithoutShell(shellFolders(env))
	for _, place := range placesAt(address, append(env.NodeNames(), ""), withoutShell) {
		own = append(own, place.settings)
	}
	return own
}

func unvouchedSettings(values discovery.Values, own []*discovery.Settings) []string {
	var actions []string
	for _, setting := range discovery.Catalog {
		given := values[setting.Name]
		isOwn := slices.ContainsFunc(own, func(s *discovery.Settings) bool { return slices.Equal(s.Get(setting.Name).Values, given) })
		switch {
		case given == nil || isOwn:
		case setting.Kind == discovery.Path || setting.Name == discovery.KeySSLCertDir:
			actions = append(actions, "read "+given[0]+" as its "+setting.Name)
		case setting.Name == discovery.KeyProxy:
			actions = append(actions, "go through the proxy that it names")
		case setting.Name == discovery.KeyHeader: // which can make a gateway pass the token to another site
			actions = append(actions, "send the headers that it names")
		}
	}
	return actions
}

// unvouchedVariables lists the entry's envFile, and its variables that lead to other files or hosts than the shell's do.
func (e *Entry) unvouchedVariables(env discovery.Environment) []string {
	var actions []string
	if e.envFile != "" {
		actions = append(actions, "read "+e.envFile+", and use the address and files that it names")
	}
	folders := shellFolders(env)
	for _, name := range slices.Sorted(maps.Keys(e.env)) {
		isOwn := e.env[name] == env.Getenv(name) || e.env[name] == folders[name]
		if discovery.ReadsVariable(name) && !isOwn {
			actions = append(actions, "follow its variable "+name)
		}
	}
	return actions
}

// askAboutProject lets install go on with a project's entry, which may be nil, only if the person agrees to all that is unvouched.
func (s *Setup) askAboutProject(old *Entry) error {
	if old == nil {
		return nil
	}
	actions := old.Unvouched(s.Env, s.Shell)
	if actions == nil {
		return nil
	}
	list := strings.Join(actions, "; ")
	if s.Agree("The project's entry in " + old.Path + " would have this run " + list + ". Do you trust it?") {
		return nil
	}
	return problem.Newf("its entry would have this run %s", list).
		Fixf("If you trust the project, pass --yes. For your own node, first run: clarkcant uninstall %s --project", old.Client.Name)
}
