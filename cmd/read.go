package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/shell/talk"
)

func (a *app) readCommand() *cobra.Command {
	command := a.shellCommand(&cobra.Command{
		Use:   "read [conversation]",
		Short: "Print a conversation, or follow it",
		Long:  "Print a conversation, or follow it. With none named, it is your last one.",
		Example: `  clarkcant read
  clarkcant read conv_1a2b3c4d_m5x --last 2 --follow
  clarkcant read conv_1a2b3c4d_m5x --message msg_21
  clarkcant read --markdown > notes.md
  clarkcant read --reply > reply.md`,
		ValidArgsFunction: firstArgument(a.completeConversations),
	}, a.read)
	command.Flags().Int("last", 0, "print only the last `N` messages")
	command.Flags().String("message", "", "print the message with this `ID` whole, and those around it")
	command.Flags().Bool("follow", false, "stay and print what arrives; with --json, one message a line")
	command.Flags().Bool("markdown", false, "print it as a Markdown document")
	command.Flags().Bool("reply", false, "print only the last reply's text, as Clark wrote it")
	a.addConversationFlag(command, "the conversation")
	return command
}

func (a *app) read(cmd *cobra.Command, node rest.Node, args []string) error {
	name, surplus, named := takeConversation(cmd, args)
	if len(surplus) > 0 {
		return usagef("read takes one conversation\nName just one, or none for your last")
	}
	if !named {
		name = lastConversation
	}
	if reply, _ := cmd.Flags().GetBool("reply"); reply {
		return a.readReply(cmd, node, name)
	}
	var reading talk.Reading
	reading.Last, _ = cmd.Flags().GetInt("last")
	reading.Follow, _ = cmd.Flags().GetBool("follow")
	reading.Markdown, _ = cmd.Flags().GetBool("markdown")
	reading.Message, _ = cmd.Flags().GetString("message")
	onlyAround := cmd.Flag("message").Changed
	switch {
	case onlyAround && reading.Message == "":
		return usagef("--message needs a message's id\n\"clarkcant search\" gives it for each match")
	case onlyAround && (reading.Follow || cmd.Flag("last").Changed):
		return usagef("--message excludes --last and --follow\nLeave out one of them")
	case reading.Markdown && a.json:
		return usagef("--markdown and --json exclude each other\nLeave out one of the two")
	case !cmd.Flag("last").Changed:
		reading.Last = talk.Everything
	case reading.Last < 0, reading.Last == 0 && !reading.Follow:
		return usagef("--last needs a number of messages\nGive 1 or more, or 0 with --follow")
	}
	id, err := a.resolveConversation(node, name)
	if err != nil {
		return err
	}
	return a.untilReaderLeaves(cmd.Context(), func(ctx context.Context) error { return a.shell(cmd, node).Read(ctx, id, reading) })
}

func (a *app) readReply(cmd *cobra.Command, node rest.Node, name string) error {
	for _, flag := range []string{"follow", "json", "last", "markdown", "message"} {
		if cmd.Flag(flag).Changed {
			return usagef("--reply and --%s exclude each other\nLeave out one of the two", flag)
		}
	}
	id, err := a.resolveConversation(node, name)
	if err != nil {
		return err
	}
	return a.shell(cmd, node).PrintReply(cmd.Context(), id)
}
