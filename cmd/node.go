package cmd

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"clarkcant/discovery"
	"clarkcant/internal/shell/ui"
)

func (a *app) nodeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "node",
		Short: "Keep several nodes by name",
		Long: `Keep several nodes by name, each with its own address, token and headers.
Pick one with --node NAME or CLARKCANT_NODE, or for every shell command with 'node use'.
"default" is the node that config.toml and the CLARKCANT_ variables describe.`,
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
	}, &cobra.Command{
		Use: "remove NAME", Aliases: []string{"rm"},
		Short:   "Forget a node and its token",
		Example: "  clarkcant node remove vps",
		Args:    nodeArguments("NAME"), ValidArgsFunction: firstArgument(a.completeNodes),
		RunE: a.removeNode,
	})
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

func (a *app) listNodes(cmd *cobra.Command, _ []string) error {
	nodes := discovery.ListNodes(cmd.Flags(), a.env)
	if _, err := a.settings(cmd); err != nil {
		a.notef("%v", err)
	}
	if a.json {
		return a.printJSON(nodes)
	}
	table := tabwriter.NewWriter(ui.NewScreen(a.stdout, a.env.Getenv), 0, 0, 2, ' ', 0)
	for _, node := range nodes {
		mark, detail := " ", "token from "+node.Token
		if node.Current {
			mark = "*"
		}
		if node.Problem != "" {
			detail = node.Problem
		}
		fmt.Fprintf(table, "%s %s\t%s\t%s\n", mark, node.Name, ui.OneLine(node.URL), ui.OneLine(detail))
	}
	return table.Flush()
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

func (a *app) removeNode(_ *cobra.Command, args []string) error {
	inUse, _ := a.env.NodeInUse()
	if err := a.env.RemoveNode(args[0]); err != nil {
		return err
	}
	name := discovery.NodeName(args[0])
	text := "Removed %s. To take it out of your AI clients, run: clarkcant uninstall --node %[1]s\n"
	if inUse == name {
		text += "Shell commands now use " + discovery.Unnamed + ".\n"
	}
	return a.reportNode(nodeChange{Name: name}, text, name)
}

// nodeChange is what add, use and remove print under --json.
type nodeChange struct {
	Name   string `json:"name"`
	URL    string `json:"url,omitempty"`
	NodeID string `json:"nodeId,omitempty"`
	Label  string `json:"label,omitempty"`
}

func (a *app) reportNode(change nodeChange, format string, args ...any) error {
	if a.json {
		return a.printJSON(change)
	}
	_, err := fmt.Fprintf(ui.NewScreen(a.stdout, a.env.Getenv), format, args...)
	return err
}
