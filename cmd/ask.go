package cmd

import (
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

Without -c or --continue a new conversation starts, and its id is printed on stderr.
Flags stand before or after the words; put the words in quotes if one starts with a dash.
Ctrl-C stops the reply. The exit status is 1 if Clark gives no whole reply.`,
		Example: `  clarkcant ask "What is on my list today?"
  clarkcant ask --continue "And tomorrow?"
  git diff | clarkcant ask "Review this"
  clarkcant ask -f build.log -f screen.png "Why does this fail?"
  clarkcant ask -f "src/**/*.py" "Review these"`,
	}, a.ask)
	addStartFlags(command)
	flags := command.Flags()
	flags.StringArrayP("file", "f", nil, "send a `file` too: text, an image, a PDF, or a quoted pattern (repeatable)")
	flags.BoolP("no-stdin", "n", false, "leave stdin alone, as a loop that reads it needs")
	flags.Bool("wait", false, "stay until work in the background has its result, and print that")
	return command
}

func (a *app) ask(cmd *cobra.Command, node rest.Node, args []string) error {
	session := a.session(cmd, node)
	name, named := conversationFlag(cmd)
	if named && isWords(name, len(args) == 0 && !a.stdinIsRedirected()) {
		return usagef("-c takes a conversation, and %.80q is not one\nTo continue your last conversation: %s", name, suggest(cmd, "ask", "--continue", strings.Join(append([]string{name}, args...), " ")))
	}
	id, err := a.conversationToContinue(cmd, session, name, named)
	if err != nil {
		return err
	}
	message, err := a.composeMessage(cmd, strings.Join(args, " "))
	if err != nil {
		return err
	}
	// A script that gives an id knows where it writes.
	if id != "" && !a.quiet && (id != name || session.Notes.Terminal) {
		session.NoteContinuing(cmd.Context(), id)
	}
	wait, _ := cmd.Flags().GetBool("wait")
	return session.Ask(cmd.Context(), id, message, wait)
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
	sources, err := compose.ReadFiles(slices.DeleteFunc(paths, func(path string) bool { return path == "-" }))
	if err != nil {
		return compose.Message{}, err
	}
	stdinIsAll := words == "" && len(sources) == 0
	if noStdin || (!dash && !stdinIsAll && !a.stdinIsRedirected()) {
		return compose.New(words, sources)
	}
	what, hint := "the message", ""
	if !dash && !stdinIsAll {
		what, hint = "the text", "\nIf nothing is to come, pass -n"
	}
	data, err := a.readStdinBytes(cmd.Context(), what, hint)
	if err != nil {
		return compose.Message{}, err
	}
	piped, err := compose.Piped(data)
	switch {
	case err != nil:
		return compose.Message{}, err
	case !piped.Empty() || stdinIsAll:
	case dash:
		return compose.Message{}, usagef("stdin is empty, so nothing was sent\nCheck the command before the pipe, or leave out the \"-\"")
	case ui.IsTerminal(a.stderr) || ui.IsTerminal(a.stdout): // unattended, an empty stdin is normal
		return compose.Message{}, usagef("stdin is empty, so nothing was sent\nCheck the command before the pipe, or pass -n to send the rest without it")
	}
	return compose.New(words, append([]compose.Source{piped}, sources...))
}
