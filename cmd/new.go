package cmd

import (
	"strings"

	"github.com/spf13/cobra"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/shell/ui"
)

func (a *app) newCommand() *cobra.Command {
	return a.shellCommand(&cobra.Command{
		Use:   "new [title...]",
		Short: "Start an empty conversation and print its id",
		Example: `  clarkcant new Release notes
  clarkcant ask -c last "Draft them"`,
	}, a.newConversation)
}

func (a *app) newConversation(cmd *cobra.Command, node rest.Node, args []string) error {
	title := tools.Trim(strings.Join(args, " "))
	if tools.Length(title) > tools.MaxTitle {
		a.notef("the node keeps the first %d characters of a title", tools.MaxTitle)
	}
	created, err := node.NewConversation(cmd.Context(), tools.Cut(title, tools.MaxTitle))
	if err != nil {
		return err
	}
	if err := a.recent(node).Set(created.Value.ConversationID); err != nil {
		a.report(err)
	}
	return a.showReply(created.Body, func(out ui.Screen) { out.Printf("%s\n", created.Value.ConversationID) })
}
