package cmd

import (
	"github.com/spf13/cobra"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/shell/ui"
	"clarkcant/internal/wire/rawjson"
)

func (a *app) statusCommand() *cobra.Command {
	return a.shellCommand(&cobra.Command{
		Use:   "status",
		Short: "Show which node this is and which model it uses",
		Example: `  clarkcant status
  clarkcant status --json | jq -r .node.clarkVersion`,
		Args: atMost(0),
	}, a.status)
}

func (a *app) status(cmd *cobra.Command, node rest.Node, _ []string) error {
	health, err := node.Health(cmd.Context())
	if err != nil {
		return err
	}
	identity, err := node.Identity(cmd.Context())
	if err != nil {
		return err
	}
	both := rawjson.Object{}.With("health", health).With("node", identity.Body)
	return a.showReply(both.JSON(), func(out ui.Screen) {
		ui.PrintStatus(out, identity.Value, node.Address)
	})
}
