package discovery

import "github.com/spf13/pflag"

// NodeSummary describes a node for a list. It holds no secret.
type NodeSummary struct {
	Name string `json:"name"`
	URL  string `json:"url,omitempty"`
	// Token says where the token comes from.
	Token string `json:"token,omitempty"`
	// Current marks the node that a shell command reaches now.
	Current bool   `json:"current"`
	Problem string `json:"problem,omitempty"`
}

// ListNodes describes Unnamed and every named node.
func ListNodes(flags *pflag.FlagSet, env Environment) []NodeSummary {
	current, currentErr := ResolveInShell(flags, env)
	var list []NodeSummary
	for _, name := range append([]string{Unnamed}, env.NodeNames()...) {
		only := pflag.NewFlagSet("", pflag.ContinueOnError)
		only.String(KeyNode, "", "")
		_ = only.Set(KeyNode, name) // the flag exists
		node := NodeSummary{Name: name, Current: currentErr == nil && current.Node == NodeName(name)}
		if settings, err := Resolve(only, env); err != nil {
			node.Problem = err.Error()
		} else {
			node.URL, node.Token = settings.Address.String(), settings.Token.Origin
			if settings.Node != "" && settings.Token.File == "" {
				node.Token = settings.file.path
			}
		}
		list = append(list, node)
	}
	return list
}
