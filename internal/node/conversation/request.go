package conversation

import (
	"context"
	"time"

	"clarkcant/internal/wire/rpc"
)

// errLetGo ends a request that we close ourselves. The node goes on with its turn.
var errLetGo = &rpc.Fault{Code: rpc.OutcomeUnknown, Cause: "the request was closed before the node answered"}

// request is what became of a turn's HTTP request. It does not say whether the turn has ended.
type request struct {
	// sentAt is when it was last written. One that a rate limit turned back is written again.
	sentAt, endedAt time.Time
	// working says that its stream has shown the message's own turn at work.
	working bool
	// readsBefore is how many reads of the log had begun when it ended.
	readsBefore int
	// settledBefore is how far the log was settled by then.
	settledBefore int
	// response has no Reply; outcome is what that said.
	response Response
	outcome  outcome
	err      error
	// replyTime is the node's time on the reply that it brought. Only the stream route gives one.
	replyTime time.Time
}

func (r request) sent() bool     { return !r.sentAt.IsZero() }
func (r request) ended() bool    { return !r.endedAt.IsZero() }
func (r request) answered() bool { return r.ended() && r.err == nil }

// requestNow returns the request, and a channel that is closed when it next changes.
func (t *Turn) requestNow() (request, <-chan struct{}) {
	t.conversation.mu.Lock()
	defer t.conversation.mu.Unlock()
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	return t.request, t.changed
}

func (t *Turn) noteChangeLocked() {
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
}

// awaitSent waits until the request has been written, or has ended without that.
func (t *Turn) awaitSent(ctx context.Context) error {
	for {
		request, changed := t.requestNow()
		if request.sent() || request.ended() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// RequestOpen reports whether we are still waiting for the node's answer.
func (t *Turn) RequestOpen() bool {
	t.conversation.mu.Lock()
	defer t.conversation.mu.Unlock()
	return t.life.Err() == nil && !t.request.ended()
}

// seenWorking reports whether the stream has shown the message's own turn at work.
func (t *Turn) seenWorking() bool {
	t.conversation.mu.Lock()
	defer t.conversation.mu.Unlock()
	return t.request.working
}

// send makes the request, and notes what becomes of it.
func (t *Turn) send(via Sender, message Message) {
	onSent, onEvent := message.OnSent, message.OnEvent
	message.OnSent = func() {
		t.noteSent()
		onSent()
	}
	message.OnEvent = func(event Event) {
		if event.Kind != Notification && event.Kind != ConnectionLost {
			t.noteWorking()
		}
		onEvent(event)
	}
	t.noteEnd(via.Send(t.life, t.conversation.ID, message))
}

func (t *Turn) noteSent() {
	t.conversation.mu.Lock()
	defer t.conversation.mu.Unlock()
	t.request.sentAt = time.Now()
	t.noteChangeLocked()
}

func (t *Turn) noteWorking() {
	t.conversation.mu.Lock()
	defer t.conversation.mu.Unlock()
	if !t.request.working {
		t.request.working = true
		t.noteChangeLocked()
	}
}

func (t *Turn) noteEnd(response Response, err error) {
	c := t.conversation
	c.mu.Lock()
	defer c.mu.Unlock()
	defer t.noteChangeLocked()
	now, closedByUs := time.Now(), t.life.Err() != nil
	if arrived := err == nil || mayHaveArrived(err); arrived && !t.request.sent() {
		t.request.sentAt = now
	}
	if !closedByUs {
		t.awaitedAt = now
	}
	t.request.endedAt = now
	t.request.err = err
	t.request.readsBefore = c.reads
	t.request.settledBefore = c.log.settled
	t.request.outcome = outcomeOf(response.Reply)
	if len(response.Reply) > 0 {
		t.request.replyTime = Instant(response.Reply[0].CreatedAt)
	}

	canBeReadAgain := c.evidence.unreadable == nil
	if t.waiters > 0 || textLength(response.Reply) <= keptReply || !canBeReadAgain {
		t.reply = response.Reply
	}
	response.Reply = nil
	t.request.response = response

	switch {
	case !t.statusLocked().AwaitsReply():
		t.Close()
	case err != nil && !closedByUs && t.waiters == 0:
		t.timer.Reset(0) // a waiter would read by itself
	}
}
