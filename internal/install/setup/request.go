package setup

import (
	"cmp"
	"os"
	"strings"

	"clarkcant/discovery"
	"clarkcant/internal/wire/problem"
)

// request is what a run asks of one entry. An entry that is only upgraded has an empty one.
type request struct {
	flags, variables discovery.Values
	// address is the node that the run's settings lead to, and node the value that names it, if any.
	address, node string
	// variablesAddress is the only address that may get the variables' token and headers.
	variablesAddress string
}

func (s *Setup) request() request {
	r := request{
		flags:     s.Shell.From(discovery.Flag),
		variables: s.Shell.From(discovery.Variable),
		address:   s.Shell.Address.String(),
	}
	if s.Shell.Node != "" {
		r.node = s.Shell.Get(discovery.KeyNode).Value()
	}
	exported := s.Env.Getenv(discovery.VariableName(discovery.KeyURL))
	r.variablesAddress = cmp.Or(discovery.CleanAddress(exported), r.address)
	if r.flags[discovery.KeyTokenFile] != nil && isStream(s.Shell.Token.File) {
		delete(r.flags, discovery.KeyTokenFile)
		r.flags.Set(discovery.KeyToken, s.Shell.Token.Value())
	}
	return r
}

// isStream recognises a path such as /dev/stdin, which no later run could read.
func isStream(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	return !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/fd/") || path == "/dev/stdin"
}

// typesNode reports whether a flag says which node the entry is for.
func (r request) typesNode() bool {
	return r.flags[discovery.KeyURL] != nil || r.flags[discovery.KeyNode] != nil
}

// movesEntry reports whether an entry that has a node is to have this request's instead.
func (r request) movesEntry() bool { return r.typesNode() || r.node != "" }

// addressFor returns the address that an entry gets, given the one that it has.
func (r request) addressFor(present string) (string, error) {
	if r.movesEntry() {
		return r.address, nil
	}
	exportsAnother := r.variables[discovery.KeyURL] != nil && r.address != present
	if exportsAnother && hasConnection(r.flags) {
		return "", problem.Newf("its entry is for %s, but CLARKCANT_URL names %s, so the flags may be meant for either", present, r.address).
			Fixf("Add --url with the node that you mean")
	}
	return present, nil
}

// isCredentialOrRoute reports whether the named setting is part of a connection, other than the choice of node.
func isCredentialOrRoute(name string) bool {
	return discovery.OfNode(name) && name != discovery.KeyURL && name != discovery.KeyNode
}

func hasConnection(values discovery.Values) bool { return len(values.Only(discovery.OfNode)) > 0 }
