package cmd

import (
	"github.com/spf13/cobra"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/shell/ui"
)

func (a *app) stopCommand() *cobra.Command {
	command := a.shellCommand(&cobra.Command{
		Use:   "stop [conversation]",
		Short: "Stop one reply, or everything that runs on the node",
		Example: `  clarkcant stop last   # one reply; what is written so far is kept
  clarkcant stop        # every reply, task, job and command`,
		ValidArgsFunction: firstArgument(a.completeConversations),
	}, a.stop)
	a.addConversationFlag(command, "the conversation")
	return command
}

func (a *app) stop(cmd *cobra.Command, node rest.Node, args []string) error {
	conversation, surplus, given := takeConversation(cmd, args)
	if len(surplus) > 0 {
		return usagef("stop takes one conversation\nName just one, or none to stop everything")
	}
	if !given {
		body, err := node.StopAll(cmd.Context())
		if err != nil {
			return err
		}
		return a.showReply(body, func(out ui.Screen) { out.Printf("Stopped all running work.\n") })
	}
	conversation, err := a.resolveConversation(node, conversation)
	if err != nil {
		return err
	}
	reply, err := node.StopReply(cmd.Context(), conversation)
	if err != nil {
		return err
	}
	err = a.showReply(reply.Body, func(out ui.Screen) {
		if reply.Value.Stopped {
			out.Printf("Stopped the reply.\n")
		} else {
			out.Printf("No reply was being written.\n")
		}
	})
	a.noteWorkGoingOn(cmd, node, conversation)
	return err
}

// noteWorkGoingOn names the conversation's background work, which stopping a reply does not touch.
func (a *app) noteWorkGoingOn(cmd *cobra.Command, node rest.Node, conversation string) {
	list, _ := node.Work(cmd.Context(), conversation, false) // the stop has succeeded anyway
	var ids []string
	for _, work := range list.Value.Work {
		if work.Active() && !work.IsTerminal() {
			ids = append(ids, work.WorkID)
		}
	}
	if len(ids) > 0 {
		a.notef("this conversation's background work goes on\nTo stop it: %s", suggest(cmd, append([]string{"work", "stop"}, ids...)...))
	}
}
