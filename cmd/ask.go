package cmd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/shell/compose"
	"clarkcant/internal/shell/ui"
)

func (a *app) askCommand() *cobra.Command {
	command := a.shellCommand(&cobra.Command{
		Use:   "ask [words... | -]",
		Short: "Send Clark a message and stream the reply",
		Long: `Send Clark a message and stream the reply. What is piped in goes with the words.

Without -c or --continue a new conversation starts, and its id goes to stderr.
Put the words in quotes. A flag that follows several unquoted words is refused.
Ctrl-C stops the reply. The exit status is 1 if Clark gives no whole reply.`,
		Example: `  clarkcant ask "What is on my list today?"
  clarkcant ask --continue "And tomorrow?"
  git diff | clarkcant ask "Review this"
  clarkcant ask -f build.log -f screen.png "Why does this fail?"
  clarkcant ask -f "src/**/*.py" "Review these"`,
	}, a.ask)
	a.addStartFlags(command)
	flags := command.Flags()
	flags.StringArrayP("file", "f", nil, "send a `file` too: text, an image, a PDF, or a quoted pattern (repeatable)")
	flags.BoolP("no-stdin", "n", false, "leave stdin alone, as a loop that reads it needs")
	flags.Bool("wait", false, "stay until work in the background has its result, and print that")
	return command
}

func (a *app) ask(cmd *cobra.Command, node rest.Node, args []string) error {
	shell := a.shell(cmd, node)
	name, named := conversationFlag(cmd)
	noOtherMessage := len(args) == 0 && !a.stdinIsRedirected()
	if named && isWords(name, noOtherMessage) {
		meant := suggest(cmd, "ask", "--continue", strings.Join(append([]string{name}, args...), " "))
		return usagef("-c takes a conversation, and %.80q is not one\nTo continue your last conversation: %s", name, meant)
	}
	id, err := a.conversationToContinue(cmd, shell, name, named)
	if err != nil {
		return err
	}
	message, err := a.composeMessage(cmd, strings.Join(args, " "))
	if err != nil {
		return err
	}
	scriptGaveID := id == name && !shell.Notes.Terminal // so it knows where it writes
	if id != "" && !a.quiet && !scriptGaveID {
		shell.NoteContinuing(cmd.Context(), id)
	}
	wait, _ := cmd.Flags().GetBool("wait")
	return shell.Ask(cmd.Context(), id, message, wait)
}

// composeMessage puts together the words, stdin and the files.
func (a *app) composeMessage(cmd *cobra.Command, words string) (compose.Message, error) {
	paths, _ := cmd.Flags().GetStringArray("file")
	noStdin, _ := cmd.Flags().GetBool("no-stdin")
	dash := words == "-" || slices.Contains(paths, "-")
	if dash && noStdin {
		return compose.Message{}, usagef("\"-\" reads stdin, and -n says not to\nLeave out one of the two")
	}
	if words == "-" {
		words = ""
	}
	files, err := compose.ReadFiles(slices.DeleteFunc(paths, func(path string) bool { return path == "-" }))
	if err != nil {
		return compose.Message{}, err
	}
	var piped compose.Source
	switch {
	case noStdin:
	case words == "" && len(files.Sources) == 0:
		piped, err = a.readPiped(cmd.Context(), "the message", "")
	case dash:
		piped, err = a.readNamedStdin(cmd.Context())
	case a.stdinIsRedirected():
		piped, err = a.readStdinBesideWords(cmd.Context())
	}
	if err != nil {
		return compose.Message{}, err
	}
	message, err := compose.New(words, append([]compose.Source{piped}, files.Sources...))
	if len(files.Matched) > 0 {
		names := ui.OneLine(strings.Join(files.Matched, ", "))
		message.Notes = append(message.Notes, fmt.Sprintf("sending %d matching file(s): %s", len(files.Matched), names))
	}
	message.Notes = append(message.Notes, files.Notes...)
	return message, err
}

func (a *app) readPiped(ctx context.Context, what, hint string) (compose.Source, error) {
	data, err := a.readStdinBytes(ctx, what, hint)
	if err != nil {
		return compose.Source{}, err
	}
	return compose.Piped(data)
}

// readNamedStdin reads the stdin that a "-" asks for.
func (a *app) readNamedStdin(ctx context.Context) (compose.Source, error) {
	piped, err := a.readPiped(ctx, "the message", "")
	if err == nil && piped.Empty() {
		err = usagef("stdin is empty, so nothing was sent\nCheck the command before the pipe, or leave out the \"-\"")
	}
	return piped, err
}

// readStdinBesideWords reads a stdin that nothing asks for. Unattended, an empty one is normal.
func (a *app) readStdinBesideWords(ctx context.Context) (compose.Source, error) {
	piped, err := a.readPiped(ctx, "the text", "\nIf nothing is to come, pass -n")
	attended := ui.IsTerminal(a.stderr) || ui.IsTerminal(a.stdout)
	if err == nil && piped.Empty() && attended {
		err = usagef("stdin is empty, so nothing was sent\nCheck the command before the pipe, or pass -n to send the rest without it")
	}
	return piped, err
}
