package cmd

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"clarkcant/internal/node/rest"
)

func (a *app) discoverCommand() *cobra.Command {
	return a.shellCommand(&cobra.Command{
		Use:     "discover",
		Short:   "Print the node's description of its interfaces",
		Example: `  clarkcant discover | jq .surfaces.mcp`,
		Args:    atMost(0),
	}, func(cmd *cobra.Command, node rest.Node, _ []string) error {
		document, err := node.Discover(cmd.Context())
		if err != nil {
			return err
		}
		return a.printJSON(json.RawMessage(document))
	})
}
