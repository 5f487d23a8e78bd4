package setup

import (
	"clarkcant/discovery"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/wire/problem"
)

// choose returns the entry's settings: it keeps its own, and the shell's variables and then the flags
// just typed go on top. Only a flag moves it to another node, and no credential follows it there.
// old may be nil; kept is what it has, and was its address.
func (s *Setup) choose(old *Entry, kept discovery.Values, was string) (discovery.Values, error) {
	exported, typed := s.Shell.From(discovery.Variable), s.Shell.From(discovery.Flag)
	wanted, exportedURL := s.Shell.Address.String(), s.Env.Getenv(discovery.VariableName(discovery.KeyURL))
	if typed[discovery.KeyURL] != nil && exportedURL != "" && addressOf(exportedURL) != wanted {
		if exported[discovery.KeyToken] != nil && typed[discovery.KeyTokenFile] == nil {
			s.Note("CLARKCANT_TOKEN was left out, because it goes with the other node in CLARKCANT_URL\nIf it is this node's, unset CLARKCANT_URL")
		}
		exported = exported.Without(discovery.OfNode)
	}

	switch {
	case old == nil || old.Sandbox:
	case s.Shell.Node != "" && old.Node() != s.Shell.Node, s.picksNode() && was != wanted:
		kept = kept.Without(discovery.OfNode)
	case s.picksNode():
	case exported[discovery.KeyURL] != nil && was != wanted && hasNodeSettings(typed):
		return nil, problem.Newf("its entry is for %s, but CLARKCANT_URL names %s, so the flags may be meant for either", was, wanted).
			Fixf("Add --url with the node that you mean")
	case hasNodeSettings(exported) && (was != wanted || isSandbox(s.Shell)):
		s.Note("%s keeps its own node and token, not those of this shell's variables\nTo move it, run install with --url %s", old.Client.Title, wanted)
		exported = exported.Without(discovery.OfNode)
	}

	delete(exported, discovery.KeyNode)
	delete(typed, discovery.KeyNode)
	values := kept.WithNarrowing(exported).WithTyped(typed)
	if s.Shell.Node != "" {
		values[discovery.KeyNode] = []string{s.Env.NodeArgument(s.Shell.Get(discovery.KeyNode).Value())}
	}
	if values[discovery.KeyNode] != nil && (exported[discovery.KeyURL] != nil || typed[discovery.KeyURL] != nil) {
		delete(values, discovery.KeyURL) // the node's file has that address
	}
	return values, nil
}

// picksNode reports whether this run says which node the entry is for, and typedNode whether a flag does.
func (s *Setup) picksNode() bool { return s.Shell.Node != "" || s.typedNode() }

func (s *Setup) typedNode() bool {
	return max(s.Shell.Get(discovery.KeyURL).Source, s.Shell.Get(discovery.KeyNode).Source) == discovery.Flag
}

// refuseSandbox keeps a sandbox out of an entry unless a flag names it, or the entry has it already.
func (s *Setup) refuseSandbox(p *plan) error {
	if s.typedNode() || !isSandbox(p.settings) || p.before != nil && isSandbox(p.before) {
		return nil
	}
	return problem.Newf("the node at %s is a sandbox, which is gone once it stops", p.settings.Address).
		Fixf("For your own node, take the sandbox out of your CLARKCANT_ variables or config.toml; for the sandbox, pass --url %s or --node with its name", p.settings.Address)
}

func isSandbox(settings *discovery.Settings) bool { return sandbox.IsToken(tokenOf(settings)) }

// tokenOf returns "" if there is none.
func tokenOf(settings *discovery.Settings) string {
	token, _ := settings.Token.Get("")
	return token
}

// addressIn returns the address of an entry whose other settings may not work, or "" if that cannot be told.
func addressIn(values discovery.Values, env discovery.Environment) string {
	if values[discovery.KeyURL] != nil {
		return addressOf(values.Get(discovery.KeyURL))
	}
	settings, err := discovery.Values{discovery.KeyNode: values[discovery.KeyNode], discovery.KeyAllowHTTP: {"true"}}.Resolve(env)
	if err != nil {
		return ""
	}
	return settings.Address.String()
}

func addressOf(url string) string {
	address, err := discovery.ParseAddress(url)
	if err != nil {
		return ""
	}
	return address.String()
}
