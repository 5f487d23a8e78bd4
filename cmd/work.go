package cmd

import (
	"slices"

	"github.com/spf13/cobra"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/shell/ui"
)

func (a *app) workCommand() *cobra.Command {
	command := a.shellCommand(&cobra.Command{
		Use:   "work",
		Short: "List what runs in the background, or stop some of it",
		Long: `List the background requests, tasks and commands that are running or queued,
newest first. A reply that Clark is writing is not among them; "clarkcant stop"
ends that.`,
		Example: `  clarkcant work
  clarkcant work --all -c last
  clarkcant work stop work_1`,
		Args: cobra.NoArgs,
	}, a.work)
	command.Flags().BoolP("all", "a", false, "also list work that ended in the last few minutes")
	a.addConversationFlag(command, "only one conversation")
	command.AddCommand(a.shellCommand(&cobra.Command{
		Use:               "stop <id>...",
		Short:             "Stop work, or take it out of the queue",
		Example:           "  clarkcant work stop work_1 work_2",
		ValidArgsFunction: a.completeWork,
	}, a.stopWork))
	return command
}

func (a *app) work(cmd *cobra.Command, node rest.Node, _ []string) error {
	conversation, err := a.onlyConversation(cmd, node)
	if err != nil {
		return err
	}
	all, _ := cmd.Flags().GetBool("all")
	list, err := node.Work(cmd.Context(), conversation, all)
	if err != nil {
		return err
	}
	return a.showReply(list.Body, func(out ui.Screen) {
		switch {
		case len(list.Value.Work) > 0:
			ui.PrintWork(out, list.Value.Work)
			if slices.ContainsFunc(list.Value.Work, rest.Work.IsTerminal) {
				a.notef("a terminal is a shell that is open in the ClarkCant app; stopping it kills that shell")
			}
		case all:
			a.notef("nothing is running, and nothing has just ended")
		default:
			a.notef("nothing is running\nTo list what has just ended: %s", suggest(cmd, "work", "--all"))
		}
	})
}

func (a *app) stopWork(cmd *cobra.Command, node rest.Node, ids []string) error {
	if len(ids) == 0 {
		return usagef("work stop needs the id of the work\n\"clarkcant work\" lists them, and \"clarkcant stop\" stops everything")
	}
	return a.forEachID(ids, func(id string) error {
		cancelled, err := node.CancelWork(cmd.Context(), id)
		if err != nil {
			return err
		}
		return a.showReply(cancelled.Body, func(out ui.Screen) { ui.PrintCancelled(out, id, cancelled.Value) })
	})
}
