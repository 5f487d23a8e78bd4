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
	*Session
	id string
	// quiet says that the caller prints the reply, in a form of its own.
	quiet  bool
	engine *conversation.Engine
	// giveUp ends the wait. The turn goes on unless it was stopped.
	giveUp context.CancelCauseFunc

	mu    sync.Mutex // events come on the request's goroutine, which can outlive the wait
	view  ui.Reply
	body  []byte
	shown bool
}

// send takes a message to Clark and shows the reply. When ctx ends it stops that reply, if it is ours.
// A patient wait outlasts a node that is off. The error is a failure to print.
func (s *Session) send(ctx context.Context, id string, message conversation.Message, patient bool) (result, error) {
	t := s.newTurn(id)
	return t.run(ctx, rest.Turns{Node: s.Node, OnAnswer: t.keepBody}, conversation.Options{Origin: rest.Origin, Limited: func() bool { return patient }}, message)
}

func (s *Session) newTurn(id string) *turn {
	return &turn{Session: s, id: id, quiet: s.JSON, view: ui.Reply{Out: s.Out, Notes: s.Notes, Numbered: s.chatting}}
}

// run is send by any way to the node.
func (t *turn) run(ctx context.Context, node conversation.Node, options conversation.Options, message conversation.Message) (result, error) {
	t.engine = conversation.New(node, options)
	defer t.engine.Close()

	// The wait outlasts ctx, so that the end of a stopped reply is heard too.
	waiting, giveUp := context.WithCancelCause(context.WithoutCancel(ctx))
	defer giveUp(nil)
	t.giveUp, message.MaySend, message.OnEvent = giveUp, ctx, t.show
	stopNote := make(chan string, 1)
	unwatch := context.AfterFunc(ctx, func() { stopNote <- t.stop(context.Cause(ctx)) })

	t.view.Wait()
	report := t.engine.Send(waiting, t.id, message)
	defer report.Close()
	note := ""
	if !unwatch() {
		note = <-stopNote
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	t.shown = true
	end := newResult(report, t.body, node.Now)
	if end.Outcome != conversation.NotSent {
		t.remember(t.id)
	}
	stored := end.Reply
	if t.quiet || end.Resolution == timeline.BackgroundRefused { // a refusal's words are the error
		stored = nil
	}
	err := t.view.End(stored)
	if end.Outcome == conversation.NotSent && ctx.Err() != nil {
		note = "the message was not sent"
	}
	if note != "" {
		t.notef("%s", note)
	}
	return end, err
}

func (t *turn) keepBody(body []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.body = body
}

func (t *turn) show(event conversation.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.shown:
	case event.Kind == rest.Cut:
		t.view.Pause()
		t.notef("the connection to the node broke; waiting for the reply to be stored")
		t.view.Wait()
	case t.quiet:
	case event.Kind == rest.ToolStart:
		t.view.Tool(event.Text)
	case event.Kind == rest.Delta:
		if err := t.view.Text(event.Text); err != nil {
			t.giveUp(err)
		}
	}
}

// stop stops our reply, and says what came of that.
func (t *turn) stop(cause error) (note string) {
	ctx, cancel := context.WithTimeout(context.Background(), stopWithin)
	defer cancel()
	stopped, err := t.engine.StopOwn(ctx, t.id)
	if stopped {
		deadline, _ := ctx.Deadline()
		time.AfterFunc(time.Until(deadline), func() { t.giveUp(cause) })
		return "stopped the reply; what Clark had written is kept"
	}
	t.giveUp(cause)
	byHand := "To stop whatever is running there: " + t.Suggest("stop", t.id)
	switch {
	case errors.Is(err, conversation.ErrNotOurs):
		return "nothing was stopped, because " + err.Error() + ". Clark may still answer\n" + byHand
	case err != nil:
		return "could not stop the reply: " + rpc.AsFault(err).Cause + "\n" + byHand
	}
	return ""
}
