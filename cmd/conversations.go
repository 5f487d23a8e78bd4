package cmd

import (
	"github.com/spf13/cobra"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/shell/ui"
)

func (a *app) conversationsCommand() *cobra.Command {
	return a.shellCommand(&cobra.Command{
		Use:   "conversations",
		Short: "List the 50 most recently updated conversations",
		Example: `  clarkcant conversations
  clarkcant conversations --json | jq -r '.conversations[0].conversationId'`,
		Args: atMost(0),
	}, a.conversations)
}

func (a *app) conversations(cmd *cobra.Command, node rest.Node, _ []string) error {
	list, err := node.Conversations(cmd.Context())
	if err != nil {
		return err
	}
	return a.showReply(list.Body, func(out ui.Screen) {
		if len(list.Value.Conversations) == 0 {
			a.notef("no conversations yet\nTo start one: %s", suggest(cmd, "ask", "hello"))
		}
		if out.Terminal {
			node.Label(cmd.Context(), list.Value.Conversations)
		}
		ui.PrintConversations(out, list.Value.Conversations)
	})
}
