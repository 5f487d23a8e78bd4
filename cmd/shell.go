package cmd

import (
	"github.com/spf13/cobra"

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
