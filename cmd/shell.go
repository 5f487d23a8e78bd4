package cmd

import (
	"bufio"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"clarkcant/discovery"
	"clarkcant/internal/rest"
)

// shellRun is the work of a command that calls the node's REST routes.
type shellRun func(cmd *cobra.Command, node rest.Node, args []string) error

// shellCommand gives command its node, and the options that the upstream CLI
// accepts with every command.
func (a *app) shellCommand(command *cobra.Command, run shellRun) *cobra.Command {
	command.RunE = func(cmd *cobra.Command, args []string) error {
		node, err := a.restNode(cmd)
		if err != nil {
			return err
		}
		defer node.Client.Close()
		return run(cmd, node, args)
	}
	if command.ValidArgsFunction == nil {
		command.ValidArgsFunction = cobra.NoFileCompletions
	}

	// -c is a flag of its own, because upstream also spells it --c and lets it win.
	flags := command.Flags()
	flags.String("conversation", "", "the conversation's `id` (short: -c)")
	flags.StringP("c", "c", "", "")
	flags.Lookup("c").Hidden = true
	flags.Lookup("conversation").Hidden = command.Name() != "ask"
	for _, name := range []string{"c", "conversation"} {
		_ = command.RegisterFlagCompletionFunc(name, a.completeConversations) // the flags exist
	}
	return command
}

func (a *app) restNode(cmd *cobra.Command) (rest.Node, error) {
	settings, err := a.settings(cmd)
	if err != nil {
		return rest.Node{}, err
	}
	return rest.Node{Client: a.client(settings), Address: settings.Address.String()}, nil
}

// conversationFlag returns the id given with -c or --conversation. An empty one
// counts as given: it is a script's unset variable, and must not mean "none".
func conversationFlag(cmd *cobra.Command) (id string, given bool) {
	for _, name := range []string{"c", "conversation"} {
		if flag := cmd.Flag(name); flag.Changed {
			return flag.Value.String(), true
		}
	}
	return "", false
}

// takeConversation returns the flag's id, or else takes the first argument for it.
func takeConversation(cmd *cobra.Command, args []string) (id string, others []string, given bool) {
	if id, given = conversationFlag(cmd); given || len(args) == 0 {
		return id, args, given
	}
	return args[0], args[1:], true
}

// ignoreAfter accepts surplus arguments, as upstream does, but says so.
func (a *app) ignoreAfter(count int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > count {
			a.notef("ignoring %d surplus argument(s) to %s", len(args)-count, cmd.Name())
		}
		return nil
	}
}

// show runs print with a buffered stdout, and reports a failure to write.
func (a *app) show(print func(out screen) error) error {
	out := newScreen(a.stdout, a.env.Getenv)
	buffer := bufio.NewWriterSize(a.stdout, 64<<10)
	out.out = buffer
	err := print(out)
	if flushErr := buffer.Flush(); err == nil {
		return flushErr
	}
	return err
}

// showReply prints the node's own JSON under --json, and otherwise runs print.
func (a *app) showReply(body []byte, print func(out screen)) error {
	if a.json {
		return a.printJSON(json.RawMessage(body))
	}
	return a.show(func(out screen) error {
		print(out)
		return nil
	})
}

// suggest writes a command for the user to paste. It repeats the flags that lead
// to the same node, except the secret ones.
func suggest(cmd *cobra.Command, words ...string) string {
	for _, name := range []string{
		discovery.KeyURL, discovery.KeyDataDir, discovery.KeyTokenFile, discovery.KeyAllowHTTP,
		discovery.KeyCAFile, discovery.KeyCertFile, discovery.KeyKeyFile, discovery.KeyHeaderFile,
	} {
		if flag := cmd.Flag(name); flag.Changed {
			words = append(words, fmt.Sprintf("--%s=%s", name, flag.Value))
		}
	}
	line := "clarkcant"
	for _, word := range words {
		line += " " + shellWord(word)
	}
	return line
}

// shellWord quotes word for a POSIX shell, if it needs that.
func shellWord(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=@,+"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
