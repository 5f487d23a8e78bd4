package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/shell/prompt"
	"clarkcant/internal/shell/talk"
	"clarkcant/internal/shell/ui"
)

func (a *app) chatCommand() *cobra.Command {
	command := a.shellCommand(&cobra.Command{
		Use:   "chat [conversation]",
		Short: "Talk with Clark, line by line",
		Long: `Talk with Clark, line by line. Questions are answered in place, and what Clark
stores later appears as it comes.

A line answers a question only if you began it after the question was shown.
From a pipe, each line is a message or a /command, and only a line that starts
with /answer is an answer.

` + strings.TrimSpace(talk.ChatHelp),
		Example: `  clarkcant chat
  clarkcant chat last
  clarkcant chat --sandbox`,
		ValidArgsFunction: firstArgument(a.completeConversations),
	}, a.chat)
	a.addStartFlags(command)
	return command
}

func (a *app) chat(cmd *cobra.Command, node rest.Node, args []string) error {
	shell := a.shell(cmd, node)
	name, others, named := takeConversation(cmd, args)
	switch {
	case a.json:
		return usagef("chat prints no JSON\nUse \"clarkcant ask --json\", or \"clarkcant read --follow --json\"")
	case len(others) > 0 || (named && isWords(name, false)):
		return usagef("chat takes a conversation, not a message\nType the message at its prompt, or use \"clarkcant ask\"")
	}
	id, err := a.conversationToContinue(cmd, shell, name, named)
	if err != nil {
		return err
	}
	how := talk.Chatting{Person: ui.IsTerminal(a.stdin)}
	how.RunCommand = func(ctx context.Context, name string, args []string) error {
		err := a.runInChat(ctx, cmd.Root(), node, name, args)
		if _, reported := errors.AsType[exitWith](err); reported && how.Person {
			return nil
		}
		return err
	}
	if !how.Person || !shell.Out.Redraws() {
		how.Prompt = prompt.NewPlain(a.stdin)
		return shell.Chat(cmd.Context(), id, how)
	}
	editor, err := prompt.Open(a.stdin.(*os.File), a.stdout.(*os.File), shell.Out, talk.CompleteChat)
	if err != nil {
		return fmt.Errorf("cannot take over the terminal: %w\nWith TERM=dumb, chat reads plain lines", err)
	}
	a.editor = editor
	defer func() {
		a.editor = nil
		editor.Close()
	}()
	how.Prompt = editor
	return a.shell(cmd, node).Chat(cmd.Context(), id, how) // its screens now lead to the editor
}

// runInChat runs inbox, search or work on the chat's node. Its arguments are never read as flags.
func (a *app) runInChat(ctx context.Context, root *cobra.Command, node rest.Node, name string, args []string) error {
	cmd, _, _ := root.Find([]string{name})
	cmd.SetContext(ctx)
	switch {
	case name == "inbox":
		return a.inbox(cmd, node, args)
	case name == "search":
		return a.search(cmd, node, args)
	case len(args) == 0:
		return a.work(cmd, node, nil)
	case args[0] == "stop":
		return a.stopWork(cmd, node, args[1:])
	}
	return usagef("/work takes no words but stop and ids\nType it alone, or start your message with another word")
}
