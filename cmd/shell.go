package cmd

import (
	"github.com/spf13/cobra"

	"clarkcant/discovery"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/sys/stdio"
	"clarkcant/internal/wire/rpc"
)

// shellRun is the work of a command that calls the node.
type shellRun func(cmd *cobra.Command, node rest.Node, args []string) error

// shellCommand gives command its node, and the options that the upstream CLI
// accepts with every command.
func (a *app) shellCommand(command *cobra.Command, run shellRun) *cobra.Command {
	command.RunE = a.runOnNode(run)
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

// showConversationFlag lists --conversation in the help of a command that uses it.
func showConversationFlag(command *cobra.Command, usage string) {
	flag := command.Flags().Lookup("conversation")
	flag.Hidden, flag.Usage = false, usage+" (short: -c)"
}

func (a *app) runOnNode(run shellRun) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		node, err := a.restNode(cmd)
		if err != nil {
			return err
		}
		defer node.Client.Close()
		return run(cmd, node, args)
	}
}

func (a *app) restNode(cmd *cobra.Command) (rest.Node, error) {
	settings, err := a.settings(cmd)
	if err != nil {
		return rest.Node{}, err
	}
	return a.nodeAt(settings), nil
}

func (a *app) nodeAt(settings *discovery.Settings) rest.Node {
	return rest.Node{Client: a.client(settings), Address: settings.Address.String()}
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

// onlyConversation returns the conversation that -c narrows a list to, or "". The node
// answers a wrong id with an empty list, so the id is checked first.
func (a *app) onlyConversation(cmd *cobra.Command, node rest.Node) (string, error) {
	name, given := conversationFlag(cmd)
	if !given {
		return "", nil
	}
	id, err := a.resolveConversation(node, name)
	if err == nil {
		_, err = node.FirstMessage(cmd.Context(), id)
	}
	return id, err
}

// forEachID acts once on each id. It goes on past one that the node refuses, and then fails at the end.
func (a *app) forEachID(ids []string, act func(id string) error) (failure error) {
	if err := rest.CheckIDs(ids...); err != nil {
		return err
	}
	done := map[string]bool{}
	for _, id := range ids {
		if done[id] {
			continue
		}
		done[id] = true
		switch err := act(id); {
		case rpc.IsFault(err, rpc.Refused):
			a.report(err)
			failure = exitWith(exitFailure)
		case err != nil && !stdio.IsClosedPipe(err): // the rest is still wanted when nobody reads about it
			return err
		}
	}
	return failure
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
