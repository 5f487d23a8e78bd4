package setup

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
)

// plan is an entry's arguments, and the files that must be there for it to work.
type plan struct {
	args  []string
	given given
	// files are secrets, and perhaps config.toml.
	files []pending
}

// plan works out the entry that replaces old, which may be nil.
func (s *Setup) plan(client clients.Client, old *Entry) (*plan, error) {
	kept, asked := s.choose(old)
	if err := kept.checkLiteral(client); err != nil {
		unknown, _ := errors.AsType[*UnknownValueError](err)
		return nil, fmt.Errorf("%w; run install again with --%s, or remove that from the entry", err, unknown.Setting)
	}
	all := maps.Clone(kept)
	for name, values := range asked {
		all[name] = slices.Concat(kept[name], values)
	}
	settings, err := s.resolve(all)
	if err != nil {
		return nil, err
	}

	p, dir := &plan{}, s.dataDir(settings)
	select {
	case <-s.Interrupted:
		return nil, errors.New("interrupted")
	default:
	}
	if dir != "" {
		if err := s.rememberDataDir(p, settings, dir); err != nil {
			s.Note("%s was left alone: %v. Set data-dir there by hand", s.Env.ConfigFile(), err)
		}
		all[discovery.KeyDataDir] = []string{dir}
		if settings, err = s.resolve(all); err != nil {
			return nil, err
		}
	}
	p.given = plainSettings(settings)
	if err := s.planToken(p, settings, kept); err != nil {
		return nil, err
	}
	if err := s.planHeaders(p, settings, kept); err != nil {
		return nil, err
	}
	p.args = p.given.args()
	for _, word := range append([]string{s.Command}, p.args...) {
		if client.Expands(word) {
			return nil, fmt.Errorf("the client would read the $ in %s as a variable; use a path without one", word)
		}
	}
	return p, nil
}

// resolve adds config.toml to g. The shell's variables are in g already.
func (s *Setup) resolve(g given) (*discovery.Settings, error) {
	env := s.Env
	env.Getenv = noVariables
	settings, err := g.resolve(env)
	if err != nil {
		return nil, err
	}
	return settings, plainly(s.Check(settings))
}

// choose returns what stays of the old entry, and what this run asks for.
// Flags beat variables, which beat the entry. But only --url moves an entry to
// another node, and one node's credentials never follow to another.
func (s *Setup) choose(old *Entry) (kept, asked given) {
	kept, asked = given{}, givenBy(s.Shell, discovery.Variable)
	flags := givenBy(s.Shell, discovery.Flag)
	if old != nil {
		kept = maps.Clone(old.given)
	}
	if address := s.addressOf(kept); kept.namesNode() && address != s.Shell.Address.String() {
		if flags[discovery.KeyURL] != nil {
			kept.dropNode()
		} else {
			asked.dropNode()
			if address != "" {
				kept[discovery.KeyURL] = []string{address}
			}
		}
	}
	asked.overlay(flags)
	if flags[discovery.KeyDataDir] != nil || asked[discovery.KeyToken] != nil || asked[discovery.KeyTokenFile] != nil {
		kept.dropToken()
	}
	// Headers add up; everything else is replaced.
	headers := slices.DeleteFunc(slices.Clone(kept[discovery.KeyHeader]), func(line string) bool {
		return slices.ContainsFunc(asked[discovery.KeyHeader], func(other string) bool { return headerName(other) == headerName(line) })
	})
	maps.DeleteFunc(kept, func(name string, _ []string) bool { return asked[name] != nil })
	if len(headers) > 0 {
		kept[discovery.KeyHeader] = headers
	}
	return kept, asked
}

// addressOf returns the node that g means, or "" if that cannot be told.
func (s *Setup) addressOf(g given) string {
	only := given{discovery.KeyAllowHTTP: {"true"}}
	if url := g[discovery.KeyURL]; url != nil {
		only[discovery.KeyURL] = url
	}
	settings, err := only.resolve(s.Env.WithoutShell(nil))
	if err != nil {
		return ""
	}
	return settings.Address.String()
}

// plainSettings returns what differs from the defaults, without the credentials.
func plainSettings(settings *discovery.Settings) given {
	g := given{}
	for _, setting := range settings.All {
		credential := setting.Secret || setting.Name == discovery.KeyTokenFile || setting.Name == discovery.KeyHeaderFile
		if setting.Source != discovery.Default && !credential {
			g[setting.Name] = setting.Values
		}
	}
	if g[discovery.KeyURL] != nil {
		g[discovery.KeyURL] = []string{settings.Address.String()}
	}
	// An entry with a token of its own has no use for the shell's data folder,
	// which install may save for another entry, before or after this one.
	if !settings.Token.Identity && settings.Get(discovery.KeyDataDir).Source == discovery.File {
		delete(g, discovery.KeyDataDir)
	}
	// Assist that a stronger answer-within overrode would clash with it as a flag.
	if g[discovery.KeyAssist] != nil && settings.AnswerWithin > 0 {
		g[discovery.KeyAssist] = []string{settings.Assist}
	} else if settings.AnswerWithin == 0 {
		delete(g, discovery.KeyAnswerWithin)
	}
	return g
}

// args writes g as a command line.
func (g given) args() []string {
	args := []string{"mcp"}
	for _, setting := range discovery.Catalog() {
		flag := "--" + setting.Name
		for _, value := range g[setting.Name] {
			switch {
			case setting.Kind != discovery.Switch:
				args = append(args, flag, value)
			case value == "true":
				args = append(args, flag)
			default:
				args = append(args, flag+"="+value)
			}
		}
	}
	return args
}
