package cmd

import (
	"iter"

	"github.com/spf13/cobra"

	"clarkcant/internal/rest"
	"clarkcant/internal/timeline"
	"clarkcant/internal/ui"
)

func (a *app) readCommand() *cobra.Command {
	command := a.shellCommand(&cobra.Command{
		Use:   "read <conversation>",
		Short: "Print a whole conversation, or its end",
		Example: `  clarkcant read conv_1a2b3c4d_m5x
  clarkcant read conv_1a2b3c4d_m5x --last 2`,
		Args:              a.ignoreAfter(1),
		ValidArgsFunction: firstArgument(a.completeConversations),
	}, a.read)
	command.Flags().Int("last", 0, "print only the last `N` messages")
	return command
}

func (a *app) read(cmd *cobra.Command, node rest.Node, args []string) error {
	conversation, given := conversationFlag(cmd)
	if len(args) > 0 { // upstream ignores the flag here
		conversation, given = args[0], true
	}
	last, _ := cmd.Flags().GetInt("last")
	switch {
	case !given:
		return usagef(`read needs a conversation's id; "clarkcant conversations" lists them`)
	case cmd.Flag("last").Changed && last < 1:
		return usagef("--last needs a number of messages, 1 or more")
	}
	pages := node.Pages(cmd.Context(), conversation, last)
	if a.json {
		return rest.WriteJoined(ui.NewScreen(a.stdout, a.env.Getenv), pages)
	}
	return a.printMessages(pages)
}

func (a *app) printMessages(pages iter.Seq2[rest.Page, error]) error {
	gap := ""
	for page, err := range pages {
		if err != nil {
			return err
		}
		// Flushing each page ends the paging when the reader has gone.
		err = a.show(func(out ui.Screen) error {
			messages, err := page.Messages()
			for _, message := range messages {
				out.Printf("%s", gap)
				printMessage(out, message)
				gap = "\n"
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func printMessage(out ui.Screen, message timeline.Message) {
	switch {
	case message.ByHost():
		out.Paintf(ui.Dim, "(the node told Clark to continue)")
		out.Printf("\n")
		return
	case message.Role == timeline.User:
		out.Paintf(ui.Green, "you:")
	default:
		out.Paintf(ui.Cyan, "clark:")
	}
	out.Printf(" %s\n", message.Text())
}
