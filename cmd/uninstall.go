package cmd

import (
	"cmp"

	"github.com/spf13/cobra"

	"clarkcant/discovery"
	"clarkcant/internal/install"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/setup"
)

func (a *app) uninstallCommand() *cobra.Command {
	var run install.Run
	command := &cobra.Command{
		Use:   "uninstall [client...]",
		Short: "Take Clark out of an MCP client",
		Long: `Remove the entries that install wrote from each client's file, or with --node
only that node's. With no client, ask about those that have one. Stored nodes
keep their tokens until 'clarkcant node remove'.`,
		Example: `  clarkcant uninstall claude-desktop
  clarkcant uninstall cursor --node vps
  clarkcant uninstall --project --yes`,
		ValidArgsFunction: completeClients(clients.Editable()),
		RunE: func(cmd *cobra.Command, names []string) error {
			// The node is not looked up: it may have been removed already.
			flag := cmd.Flag(discovery.KeyNode)
			if flag.Changed && flag.Value.String() == "" {
				return usagef("--node is empty\nName a node, or leave the flag out to remove every entry")
			}
			node := cmp.Or(flag.Value.String(), a.env.Getenv(discovery.VariableName(discovery.KeyNode)))
			a.connectRun(&run)
			return a.finishInstallRun(&run, run.Uninstall(cmd.Context(), names, setup.Selection{One: node != "", Node: discovery.NodeName(node)}))
		},
	}
	addInstallFlags(command, &run)
	return command
}
