package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"clarkcant/discovery"
	"clarkcant/internal/install"
)

func (a *app) nodeRemoveCommand() *cobra.Command {
	var run install.Run
	command := &cobra.Command{
		Use: "remove NAME", Aliases: []string{"rm"},
		Short: "Forget a node and its token",
		Long: `Forget a node and its token, and name the AI clients that use it. At a terminal,
ask first if there are any. Pasted entries and other projects' are not seen.`,
		Example: "  clarkcant node remove vps",
		Args:    nodeArguments("NAME"), ValidArgsFunction: firstArgument(a.completeNodes),
		RunE: func(cmd *cobra.Command, args []string) error {
			inUse, _ := a.env.NodeInUse()
			a.connectRun(&run)
			broken, err := run.RemoveNode(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			name := discovery.NodeName(args[0])
			text := fmt.Sprintf("Removed %s.\n", name)
			if broken != nil {
				text += fmt.Sprintf("Clark no longer works in: %s.\n", strings.Join(broken, ", "))
				text += fmt.Sprintf("To take those entries out, run: clarkcant uninstall --node %s\n", name)
			}
			if inUse == name {
				text += fmt.Sprintf("Shell commands now use %s.\n", discovery.Unnamed)
			}
			return a.reportNode(nodeChange{Name: name, Clients: broken}, "%s", text)
		},
	}
	command.Flags().BoolVarP(&run.Yes, "yes", "y", false, "do not ask")
	return command
}
