package cmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clarkcant/discovery"
	"clarkcant/internal/shell/ui"
)

func (a *app) nodeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "node",
		Short: "Keep several nodes by name",
		Long: `Keep several nodes by name, each with its own address, token and headers. Pick
one with --node NAME or CLARKCANT_NODE, or for every shell command with 'node
use'. "default" is the node that config.toml and the CLARKCANT_ variables
describe.`,
		Example: `  clarkcant node add vps https://clark.example.com
  clarkcant ask --node vps "what is running?"
  clarkcant install claude-desktop --node vps`,
		Args: cobra.NoArgs,
		RunE: a.listNodes,
	}
	command.AddCommand(a.nodeAddCommand(), &cobra.Command{
		Use: "list", Aliases: []string{"ls"},
		Short:   "List the nodes, with * at the one that the shell reaches",
		Example: "  clarkcant node list --json",
		Args:    cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.listNodes,
	}, &cobra.Command{
		Use:     "use NAME",
		Short:   "Pick the node for shell commands; AI clients keep theirs",
		Example: "  clarkcant node use vps\n  clarkcant node use default",
		Args:    nodeArguments("NAME"), ValidArgsFunction: firstArgument(a.completeNodes),
		RunE: a.useNode,
	}, a.nodeRemoveCommand())
	return command
}

// nodeArguments does not echo a surplus argument, which could be a token.
func nodeArguments(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != len(names) || slices.Contains(args, "") {
			return fmt.Errorf("node %s takes %s", cmd.Name(), strings.Join(names, " and "))
		}
		return nil
	}
}

func (a *app) completeNodes(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	names := a.env.NodeNames()
	if cmd.Name() != "remove" {
		names = append(names, discovery.Unnamed)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// listedNode describes a node. It holds no secret.
type listedNode struct {
	Name string `json:"name"`
	URL  string `json:"url,omitempty"`
	// Token says where the token comes from.
	Token string `json:"token,omitempty"`
	// Current marks the node that a shell command reaches now.
	Current bool   `json:"current"`
	Problem string `json:"problem,omitempty"`
}

func (a *app) listNodes(cmd *cobra.Command, _ []string) error {
	current, err := a.settings(cmd)
	if err != nil {
		a.report(err)
	}
	var nodes []listedNode
	var rows [][]string
	for _, name := range append([]string{discovery.Unnamed}, a.env.NodeNames()...) {
		node := a.describeNode(name)
		node.Current = current != nil && current.Node == discovery.NodeName(name)
		mark := "  "
		if node.Current {
			mark = "* "
		}
		nodes = append(nodes, node)
		rows = append(rows, []string{mark + name, node.URL, cmp.Or(node.Problem, "token from "+node.Token)})
	}
	if a.json {
		return a.printJSON(nodes)
	}
	ui.PrintAligned(a.screen(a.stdout), make([]ui.Column, 3), rows)
	return nil
}

func (a *app) describeNode(name string) listedNode {
	settings, err := discovery.Values{discovery.KeyNode: {name}}.Resolve(a.env)
	if err != nil {
		return listedNode{Name: name, Problem: err.Error()}
	}
	node := listedNode{Name: name, URL: settings.Address.String(), Token: settings.Token.Origin}
	if isInNodesFile := settings.Node != "" && settings.Token.File == ""; isInNodesFile {
		node.Token = settings.Get(discovery.KeyURL).Origin
	}
	return node
}

func (a *app) useNode(cmd *cobra.Command, args []string) error {
	if err := a.env.UseNode(args[0]); err != nil {
		return err
	}
	settings, err := a.settings(cmd)
	if err != nil {
		return err
	}
	name := strings.ToLower(args[0])
	if settings.Node != discovery.NodeName(name) {
		stronger := settings.Get(discovery.KeyNode)
		if stronger.Value() == "" {
			stronger = settings.Get(discovery.KeyURL)
		}
		a.notef("%s still sends commands to %s\nUnset it, and they reach %s.", stronger.Origin, settings.Address, name)
	}
	return a.reportNode(nodeChange{Name: name}, "Shell commands now use %s. AI clients keep their nodes.\n", name)
}

// nodeChange is what add, use and remove print under --json.
type nodeChange struct {
	Name   string `json:"name"`
	URL    string `json:"url,omitempty"`
	NodeID string `json:"nodeId,omitempty"`
	Label  string `json:"label,omitempty"`
	// Clients are those whose entries the change moved or broke.
	Clients []string `json:"clients,omitempty"`
}

func (a *app) reportNode(change nodeChange, format string, args ...any) error {
	if a.json {
		return a.printJSON(change)
	}
	_, err := fmt.Fprintf(a.screen(a.stdout), format, args...)
	return err
}
