package setup

import (
	"fmt"
	"maps"
	"slices"

	"clarkcant/discovery"
	"clarkcant/internal/sandbox"
)

// choice is where an entry's settings come from.
type choice struct {
	// kept is what stays of the old entry, and asked what this run's flags and variables set.
	kept, asked given
	// flags is the part of asked that was typed.
	flags given
	// moves is set when a flag names the node.
	moves bool
	// was is the old entry's node, as nodeOf gives it.
	was string
}

// choose lets flags beat variables, and those the entry. But only a flag moves an entry
// to another node, and one node's credentials never follow to another. old may be nil,
// and was is its node.
func (s *Setup) choose(old *Entry, was string) (choice, error) {
	c := choice{was: was, kept: given{}, asked: givenBy(s.Shell, discovery.Variable), flags: givenBy(s.Shell, discovery.Flag)}
	if old != nil {
		c.kept = maps.Clone(old.given)
	}
	c.moves = c.flags[discovery.KeyURL] != nil || c.flags[discovery.KeyNode] != nil && (s.Shell.Node != "" || c.kept.node() != "")
	delete(c.flags, discovery.KeyNode)
	delete(c.asked, discovery.KeyNode)
	if s.Shell.Node != "" {
		if c.flags.namesNode() {
			return c, fmt.Errorf("the node %s keeps its own token, headers and certificates\nChange those with `clarkcant node add`, and install with --node alone", s.Shell.Node)
		}
		c.asked[discovery.KeyNode] = []string{s.Env.NodeArgument(s.Shell.Node)}
	}

	wanted := nodeOf(s.Shell)
	switch exported := s.Env.Getenv(discovery.VariableName(discovery.KeyURL)); {
	case c.moves:
		if c.flags[discovery.KeyURL] != nil && exported != "" && addressOf(exported) != wanted {
			if c.asked[discovery.KeyToken] != nil && c.flags[discovery.KeyToken] == nil && c.flags[discovery.KeyTokenFile] == nil {
				s.Note("CLARKCANT_TOKEN was left out, because it goes with the other node in CLARKCANT_URL\nIf it is this node's, unset CLARKCANT_URL")
			}
			c.asked.dropNode()
		}
		if was != wanted {
			c.kept.dropNode()
		}
	case old == nil || old.Sandbox:
	case was != wanted || isSandbox(s.Shell):
		if url := s.Shell.Get(discovery.KeyURL); url.Source == discovery.Variable && was != wanted && c.flags.namesNode() {
			return c, fmt.Errorf("its entry is for %s, but %s names %s, so the flags may be meant for either\nAdd --url with the node that you mean", was, url.Origin, wanted)
		}
		if c.asked.namesNode() {
			s.Note("%s keeps its own node and token, not those of this shell's variables\nTo move it, run install with --url %s", old.Client.Title, s.Shell.Address)
		}
		c.asked.dropNode()
	}

	c.asked.overlay(c.flags.narrowedBy(c.asked))
	c.dropReplaced()
	return c, nil
}

// dropReplaced takes out of kept what asked replaces. Headers add up, and only a flag widens the filter.
func (c *choice) dropReplaced() {
	maps.DeleteFunc(c.kept, func(name string, _ []string) bool { return c.flags[name] != nil && name != discovery.KeyHeader })
	c.asked = c.asked.narrowedBy(c.kept)
	c.kept.dropAlternativesTo(c.asked)
	if c.flags[discovery.KeyDataDir] != nil {
		c.kept.drop(tokenSettings)
	}
	headers := slices.DeleteFunc(slices.Clone(c.kept[discovery.KeyHeader]), func(line string) bool {
		return slices.ContainsFunc(c.asked[discovery.KeyHeader], func(other string) bool { return headerName(other) == headerName(line) })
	})
	maps.DeleteFunc(c.kept, func(name string, _ []string) bool { return c.asked[name] != nil || name == discovery.KeyHeader })
	if len(headers) > 0 {
		c.kept[discovery.KeyHeader] = headers
	}
}

// all returns kept and asked together.
func (c *choice) all() given {
	all := maps.Clone(c.kept)
	for name, values := range c.asked {
		all[name] = slices.Concat(c.kept[name], values)
	}
	return all
}

// refuseSandbox keeps a sandbox out of an entry unless a flag names it.
func (c *choice) refuseSandbox(settings *discovery.Settings, old *Entry) error {
	staysAsItIs := old != nil && !old.Sandbox && !c.asked.namesNode()
	if c.moves || staysAsItIs || !isSandbox(settings) {
		return nil
	}
	fix := "For your own node, unset CLARKCANT_URL and CLARKCANT_TOKEN; for the sandbox, pass --url " + settings.Address.String()
	if settings.Node != "" {
		fix = "To install it all the same, pass --node " + settings.Node
	} else if c.asked[discovery.KeyToken] == nil {
		fix = "Take its token out of " + settings.Token.Origin + ", or to install it all the same, pass --url " + settings.Address.String()
	}
	return fmt.Errorf("the node at %s is a sandbox, which is gone once it stops\n%s", settings.Address, fix)
}

func isSandbox(settings *discovery.Settings) bool { return sandbox.IsToken(tokenOf(settings)) }

// tokenOf returns "" if there is none.
func tokenOf(settings *discovery.Settings) string {
	token, _ := settings.Token.Get("")
	return token
}

// nodeOf names a node so that it can be compared and shown.
func nodeOf(settings *discovery.Settings) string {
	if settings.Node != "" {
		return "the node " + settings.Node
	}
	return settings.Address.String()
}

// nodeIn is nodeOf for an entry whose other settings may not work. It is "" if that cannot be told.
func (g given) nodeIn(env discovery.Environment) string {
	switch {
	case g.node() != "":
		return "the node " + g.node()
	case g[discovery.KeyURL] != nil:
		return addressOf(g[discovery.KeyURL][0])
	}
	settings, err := given{discovery.KeyAllowHTTP: {"true"}}.resolve(env)
	if err != nil {
		return ""
	}
	return nodeOf(settings)
}

func addressOf(url string) string {
	address, err := discovery.ParseAddress(url)
	if err != nil {
		return ""
	}
	return address.String()
}
