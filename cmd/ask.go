package cmd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"clarkcant/internal/input"
	"clarkcant/internal/rawjson"
	"clarkcant/internal/rest"
	"clarkcant/internal/rpc"
	"clarkcant/internal/tools"
)

// askStopWithin bounds the stop that follows Ctrl-C.
const askStopWithin = 3 * time.Second

func (a *app) askCommand() *cobra.Command {
	return a.shellCommand(&cobra.Command{
		Use:   "ask [words... | -]",
		Short: "Send Clark a message and stream the reply",
		Long: `Send Clark a message and stream the reply. With no words, or "-", the message is read from stdin.

Without -c a new conversation starts, and its id is printed on stderr.
Ctrl-C stops the reply once it has begun. A failed, refused or parked turn exits 1.`,
		Example: `  clarkcant ask "What is on my list today?"
  clarkcant ask -c conv_1a2b3c4d_m5x "And tomorrow?"
  { echo "Review this:"; git diff; } | clarkcant ask`,
	}, a.ask)
}

func (a *app) ask(cmd *cobra.Command, node rest.Node, args []string) error {
	ctx := cmd.Context()
	text, err := a.wordsOrStdin(ctx, "the message", args)
	if err != nil {
		return err
	}
	if text = tools.Trim(text); text == "" {
		return usagef("there is nothing to ask; give the message as words or on stdin")
	}
	if err := input.Fits("the message", text, tools.MaxText); err != nil {
		return usageError{err}
	}

	conversation, given := conversationFlag(cmd)
	if !given {
		created, err := node.NewConversation(ctx, tools.TitleFor(text))
		if err != nil {
			return err
		}
		conversation = created.Value.ConversationID
		a.notef("conversation %s (continue with -c %s)", conversation, input.ShellWord(conversation))
	}

	view := a.newTurnView(cmd, conversation)
	outcome, err := node.Ask(ctx, conversation, text, view.step)
	view.settle()
	_, brokeDown := errors.AsType[*rest.TurnError](err)
	switch {
	case err != nil && ctx.Err() != nil:
		a.stopInterrupted(node, view)
		return context.Cause(ctx)
	case a.json && (err == nil || brokeDown):
		body := rawjson.Object{}.With("conversationId", rawjson.Quote(conversation))
		for _, member := range rawjson.ObjectOf(outcome.Body) {
			body = body.With(member.Key, member.Value)
		}
		err = errors.Join(err, a.printJSON(json.RawMessage(body.JSON())))
	}
	if err != nil {
		return err
	}
	return view.finish(outcome)
}

// stopInterrupted stops the reply that the user interrupted. Until it has begun,
// the turn that runs in the conversation may be someone else's.
func (a *app) stopInterrupted(node rest.Node, view *turnView) {
	byHand := fmt.Sprintf("To stop it: %s", suggest(view.cmd, "stop", view.conversation))
	if !view.begun {
		a.notef("the reply had not begun, so nothing was stopped and Clark may still answer. %s", byHand)
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), askStopWithin)
	defer cancel()
	switch reply, err := node.StopReply(ctx, view.conversation); {
	case err != nil:
		a.notef("could not stop the reply: %s. %s", rpc.AsFault(err).Cause, byHand)
	case reply.Value.Stopped:
		a.notef("stopped the reply; what Clark had written is kept")
	default:
		a.notef("the reply had already ended")
	}
}
