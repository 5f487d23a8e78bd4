package cmd

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/shell/talk"
	"clarkcant/internal/shell/ui"
	"clarkcant/internal/sys/stdio"
	"clarkcant/internal/wire/rpc"
)

// shellRun is the work of a command that calls the node.
type shellRun func(cmd *cobra.Command, node rest.Node, args []string) error

// shellCommand gives command its node. Its arguments are no files, so Tab offers none.
func (a *app) shellCommand(command *cobra.Command, run shellRun) *cobra.Command {
	command.RunE = a.runOnNode(run)
	if command.ValidArgsFunction == nil {
		command.ValidArgsFunction = cobra.NoFileCompletions
	}
	return command
}

// runOnNode gives run its node, which is a practice node if the command was given --sandbox.
func (a *app) runOnNode(run shellRun) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		settings, err := a.settings(cmd)
		if err != nil {
			return err
		}
		a.sandboxed, _ = cmd.Flags().GetBool("sandbox")
		if a.sandboxed {
			server, err := serveSandboxFor(settings)
			if err != nil {
				return err
			}
			defer server.Close()
		}
		node := rest.Node{Client: a.client(settings), Address: settings.Address.String()}
		defer node.Client.Close()
		return run(cmd, node, args)
	}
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
		err := act(id)
		switch {
		case rpc.IsFault(err, rpc.Refused):
			a.report(err)
			failure = exitWith(exitFailure)
		case err != nil && !stdio.IsClosedPipe(err): // the rest is still wanted when nobody reads about it
			return err
		}
	}
	return failure
}

// atMost refuses surplus arguments. It does not repeat them, since one could be a token.
func atMost(count int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > count {
			return fmt.Errorf("%s was given %d argument(s) too many", cmd.Name(), len(args)-count)
		}
		return nil
	}
}

// shell is what a command needs to take part in a conversation.
func (a *app) shell(cmd *cobra.Command, node rest.Node) *talk.Shell {
	notes := a.stderr
	personInChat := cmd.Name() == "chat" && ui.IsTerminal(a.stdin) // who reads its errors among the notes
	if a.quiet && !personInChat {
		notes = io.Discard
	}
	shell := &talk.Shell{
		Node: node, Out: a.screen(a.stdout), Notes: a.screen(notes),
		JSON: a.json, Suggest: suggester(cmd), Temporary: a.sandboxed,
	}
	if !a.sandboxed {
		shell.Recent = a.recent(node)
	}
	return shell
}
