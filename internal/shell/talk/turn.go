package talk

import (
	"context"
	"errors"
	"sync"
	"time"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/shell/ui"
	"clarkcant/internal/wire/rpc"
)

// stopWithin bounds stopping our reply and hearing how it ended.
const stopWithin = 3 * time.Second

// turn is one message on its way, and the view of its reply.
type turn struct {
	*Shell
	id string
	// quiet says that the caller prints the reply, in a form of its own.
	quiet bool
	// patient says that the wait outlasts a node that is off.
	patient bool
	// giveUp ends the wait. The turn goes on unless it was stopped.
	giveUp context.CancelCauseFunc

	mu    sync.Mutex // events come on the request's goroutine, which can outlive the wait
	view  ui.Reply
	body  []byte
	ended bool // the view takes no more events
}

// send takes a message to Clark and shows the reply. When ctx ends it stops that reply, if it is ours.
// The error is a failure to print.
func (s *Shell) send(ctx context.Context, id string, message conversation.Message, patient bool) (result, error) {
	t := s.newTurn(id)
	t.patient = patient
	return t.run(ctx, rest.Turns{Node: s.Node, OnAnswer: t.keepBody}, message)
}

func (s *Shell) newTurn(id string) *turn {
	return &turn{Shell: s, id: id, quiet: s.JSON, view: ui.Reply{Out: s.Out, Notes: s.Notes, Numbered: s.chatting, Suggest: s.Suggest}}
}

// run is send by any way to the node.
func (t *turn) run(ctx context.Context, node conversation.Node, message conversation.Message) (result, error) {
	t.view.Wait()
	end := result{id: t.id, conversation: conversation.Open(node, t.id), clock: node.Now, Quote: conversation.Quote(message.Text)}
	note := ""
	if err := end.conversation.Refresh(ctx); err != nil && !errors.Is(err, conversation.ErrNoLog) {
		end.Status = conversation.Status{State: conversation.NotSent, Err: err}
	} else {
		note = t.sendAndWait(ctx, node, message, &end)
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	t.ended = true
	end.body = t.body
	stored := end.Reply
	if t.quiet || end.Resolution == timeline.BackgroundRefused { // a refusal's words are the error
		stored = nil
	}
	err := t.view.End(stored)
	advice, refused := conversation.CommandAdvice(message.Text, end.Status)
	if refused {
		end.State = conversation.Failed
		end.Cause = advice.Error()
	} else if advice != nil {
		note = advice.Error()
	}
	if end.State == conversation.NotSent && ctx.Err() != nil {
		note = "the message was not sent"
	}
	if note != "" {
		t.notef("%s", note)
	}
	return end, err
}

// sendAndWait fills in end. If ctx ends first, it returns a note on what came of stopping the reply.
func (t *turn) sendAndWait(ctx context.Context, node conversation.Node, message conversation.Message, end *result) (note string) {
	// The wait outlasts ctx, so that the end of a stopped reply is heard too.
	waiting, giveUp := context.WithCancelCause(context.WithoutCancel(ctx))
	defer giveUp(nil)
	t.giveUp = giveUp
	message.MaySend = ctx
	message.OnSent = t.noteSent
	message.OnEvent = t.show
	sent := end.conversation.Start(node, message)
	defer sent.Close()
	stopNote := make(chan string, 1)
	unwatch := context.AfterFunc(ctx, func() { stopNote <- t.stop(sent, context.Cause(ctx)) })

	end.turn = sent
	end.unread = sent.Wait(waiting, func() bool { return t.patient })
	end.takeReply(waiting)
	if !unwatch() {
		note = <-stopNote
	}
	return note
}

func (t *turn) noteSent() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.ended {
		t.remember(t.id)
	}
}

func (t *turn) keepBody(body []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.body = body
}

func (t *turn) show(event conversation.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch tool := event.Tool; {
	case t.ended:
	case event.Kind == conversation.ConnectionLost:
		t.view.Pause()
		t.notef("the connection to the node broke; waiting for the reply to be stored")
		t.view.Wait()
	case t.quiet:
	case event.Kind == conversation.ToolStarted:
		t.view.ToolStarted(tool.ToolCallID, tool.Name, tool.Label, tool.Args)
	case event.Kind == conversation.ToolEnded:
		t.view.ToolEnded(tool.ToolCallID, tool.Status == "failed", tool.Result)
	case event.Kind == conversation.Delta:
		if err := t.view.Text(event.Text); err != nil {
			t.giveUp(err)
		}
	}
}

// stop stops our reply, and says what came of that.
func (t *turn) stop(sent *conversation.Turn, cause error) (note string) {
	ctx, cancel := context.WithTimeout(context.Background(), stopWithin)
	defer cancel()
	stopped, err := sent.Stop(ctx)
	if stopped {
		deadline, _ := ctx.Deadline()
		time.AfterFunc(time.Until(deadline), func() { t.giveUp(cause) })
		return "stopped the reply; what Clark had written is kept"
	}
	t.giveUp(cause)
	byHand := "To stop whatever runs there, and drop every message that waits: " + t.Suggest("stop", t.id)
	switch {
	case errors.Is(err, conversation.ErrNotOurs), errors.Is(err, conversation.ErrQueued), errors.Is(err, conversation.ErrFollowers):
		return "nothing was stopped, because " + err.Error() + ". Clark may still answer\n" + byHand
	case err != nil:
		return "could not stop the reply: " + rpc.AsFault(err).Cause + "\n" + byHand
	}
	return ""
}
