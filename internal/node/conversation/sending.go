package conversation

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/sys/workers"
	"clarkcant/internal/wire/rpc"
)

// sending is a turn's request. It stays open however many of the client's calls come and go.
type sending struct {
	thread       *thread
	turn         *turn
	message      Message
	ctx, maySend context.Context
}

// Run implements workers.Job.
func (s *sending) Run(worker workers.Worker) {
	c, t, message := s.thread, s.turn, &s.message
	halfMinute := time.AfterFunc(lookEvery, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.watchLocked(t)
	})
	response, err := c.node.Send(s.ctx, Request{
		Conversation: c.id, Unnamed: message.unnamed, Message: *message, MaySend: s.maySend,
		Sent: func() {
			if c.markSent(t, open); message.OnSent != nil {
				message.OnSent()
			}
		},
		Event: func(event Event) {
			if c.markSent(t, streaming); message.OnEvent != nil {
				message.OnEvent(event)
			}
		},
	})
	halfMinute.Stop()
	mayHaveArrived := rpc.IsFault(err, rpc.OutcomeUnknown, rpc.Unusable)
	if err == nil || mayHaveArrived {
		c.markSent(t, open)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.workers.TakeBack(worker)
	c.openTurns--
	c.users--
	c.status = cmp.Or(response.Status, c.status)
	t.closeRequest()
	t.request, t.requestEnded = answered, time.Now()
	switch {
	case !t.unfinished(): // the log was quicker
		response.dropBody()
	case err == nil:
		c.respondedLocked(t, response)
	case mayHaveArrived:
		if t.err = err; !brokeDown(err) {
			t.request = lost
		}
		c.watchLocked(t)
	default:
		t.response, t.findable = response, false
		c.endLocked(t, NotSent, err)
	}
}

func (c *thread) markSent(t *turn, request requestState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t.state == Waiting {
		t.state, t.sentAt = Running, time.Now()
		close(t.sent)
	}
	t.request = max(t.request, request)
}

// brokeDown reports whether the node itself said that the turn's work ended badly.
func brokeDown(err error) bool {
	fault, ok := errors.AsType[*rpc.Fault](err)
	return ok && slices.Contains([]string{"INTERNAL_ERROR", "RESPONSE_NOT_WRITTEN", "TURN_FAILED"}, fault.NodeCode)
}

func (c *thread) respondedLocked(t *turn, response Response) {
	const longBody = 8 << 10
	t.response, t.longReply = response, response.Whole && response.Resolution == timeline.Model && len(response.Body) > longBody
	if response.Whole || response.Reply != nil || timeline.Deferred(response.Resolution) {
		c.concludeLocked(t, response.Reply)
		t.dropLargeBodyIfUnwanted()
		return
	}
	// The log tells more, and reading it may need the memory that this holds.
	if len(response.Body) > keptBytes {
		t.response.dropBody()
	}
	c.watchLocked(t)
}
