package conversation

import (
	"context"
	"sync"
	"time"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/wire/rpc"
)

const (
	// refreshEvery is how often the log is read for a running turn, even if its request is
	// open or nobody waits. A silent connection cannot then hold up a turn that has ended.
	refreshEvery = 30 * time.Second
	// keptReply is the longest reply that is held for a caller who is not waiting. The log has it too.
	keptReply = 64 << 10
)

// errLetGo ends a request that we close ourselves. The node goes on with its turn.
var errLetGo = &rpc.Fault{Code: rpc.OutcomeUnknown, Cause: "the request was closed before the node answered"}

// Turn is one message of ours. Its request stays open however many callers come and go.
type Turn struct {
	conversation *Conversation
	// Began is when it was started, and Before the position after which all that belongs to it is stored.
	Began  time.Time
	Before int
	// Adopted is set if an earlier process sent the message.
	Adopted *Entry

	life  context.Context
	close context.CancelCauseFunc
	// Each of these is closed once: the request was written; its stream showed the turn at work; it ended.
	sent, working, ended chan struct{}

	// The conversation's lock guards the rest.
	message Message
	request request
	waiters int
	// awaitedAt is the last moment at which the reply was known to be still to come.
	awaitedAt time.Time
	reply     []timeline.Message // as the request brought it
	timer     *time.Timer
}

// Start sends a message. The caller has just refreshed the log, and closes the Turn.
func (c *Conversation) Start(via Sender, message Message) *Turn {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.newTurnLocked(c.log.End)
	t.message = Message{Text: c.node.Redact(message.Text), Question: message.Question, Attachments: message.Attachments}
	go t.send(via, message)
	return t
}

// Adopt takes a stored message for ours, as after a restart. The caller closes the Turn.
func (c *Conversation) Adopt(message Entry) *Turn {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.newTurnLocked(message.Position - 1)
	t.request = request{sentAt: t.Began, endedAt: t.Began, err: errLetGo}
	t.Adopted, t.Began = &message, c.LocalTime(message.At)
	close(t.ended)
	return t
}

// LocalTime turns one of the node's times into our own clock's, to within seconds. It serves only to say how long ago that was.
func (c *Conversation) LocalTime(at time.Time) time.Time {
	if at.IsZero() {
		return at
	}
	return time.Now().Add(at.Sub(c.node.Now()))
}

func (c *Conversation) newTurnLocked(before int) *Turn {
	t := &Turn{conversation: c, Began: time.Now(), Before: before, awaitedAt: time.Now(),
		sent: make(chan struct{}), working: make(chan struct{}), ended: make(chan struct{})}
	t.life, t.close = context.WithCancelCause(context.Background())
	t.timer = time.AfterFunc(refreshEvery, func() { _ = c.Refresh(t.life) })
	c.turns = append(c.turns, t)
	return t
}

// Close lets go of the request. The node finishes the turn and stores it.
func (t *Turn) Close() {
	t.close(errLetGo)
	t.timer.Stop()
}

func (t *Turn) send(via Sender, message Message) {
	c, onSent, onEvent := t.conversation, message.OnSent, message.OnEvent
	// A request that a rate limit turned back is written again, and only what happens after that is evidence.
	markSent := func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if t.request.sentAt.IsZero() {
			close(t.sent)
		}
		t.request.sentAt = time.Now()
	}
	markWorking := sync.OnceFunc(func() {
		c.mu.Lock()
		t.request.working = true
		c.mu.Unlock()
		close(t.working)
	})
	message.OnSent = func() {
		markSent()
		onSent()
	}
	message.OnEvent = func(event Event) {
		if event.Kind != Notification && event.Kind != ConnectionLost {
			markWorking()
		}
		onEvent(event)
	}
	response, err := via.Send(t.life, c.ID, message)
	if arrived := err == nil || mayHaveArrived(err); arrived && !isClosed(t.sent) {
		markSent()
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	defer close(t.ended)
	if t.life.Err() == nil {
		t.awaitedAt = time.Now()
	}
	t.reply, t.request.outcome = response.Reply, outcomeOf(response.Reply)
	response.Reply = nil
	t.request.response = response
	t.request.err, t.request.endedAt, t.request.readsBefore = err, time.Now(), c.reads
	t.request.settledBefore = c.log.settled
	if t.waiters == 0 && textLength(t.reply) > keptReply && c.evidence.unreadable == nil {
		t.reply = nil
	}
	switch {
	case !t.statusLocked().AwaitsReply():
		t.Close()
	case err != nil && t.life.Err() == nil && t.waiters == 0:
		t.timer.Reset(0) // a waiter would read by itself
	}
}

// pauseLocked is the time until the next read. Reads come quickly after the request has broken,
// since a node that crashed refuses connections only until it is back.
func (t *Turn) pauseLocked() time.Duration {
	if t.request.err == nil {
		return refreshEvery
	}
	return min(max(time.Since(t.request.endedAt), firstPause), refreshEvery)
}

// noteReadLocked follows each read of the log, and reports whether the turn has no more to learn from it.
func (t *Turn) noteReadLocked() (done bool) {
	f := t.factsLocked()
	status := f.status()
	if status.AwaitsReply() {
		if f.evidence.readAt.After(t.awaitedAt) {
			t.awaitedAt = f.evidence.readAt
		}
		if t.life.Err() == nil && f.evidence.unreadable == nil {
			t.timer.Reset(t.pauseLocked())
		}
		return false
	}
	t.Close()
	if f.readSinceRequest() && f.request.response.Resolution == timeline.Model {
		// The node has said that this turn ended. Where replies are tied only by their order, the log may not show that.
		t.conversation.log.Settle(status.MessageAt)
	}
	return len(status.ReplyAt) > 0 || f.readSinceRequest() || f.evidence.unreadable != nil
}

func (t *Turn) factsLocked() facts {
	c := t.conversation
	return facts{message: t.message, origin: c.node.Origin(), before: t.Before, adopted: t.Adopted != nil, request: t.request, log: c.log, evidence: c.evidence}
}

func (t *Turn) statusLocked() Status { return t.factsLocked().status() }

// Status says where the turn stands, by what has been read so far.
func (t *Turn) Status() Status {
	t.conversation.mu.Lock()
	defer t.conversation.mu.Unlock()
	return t.statusLocked()
}

// NodeTime returns the node's time at the message, or just before it if that is not stored. It is zero in an empty conversation.
func (t *Turn) NodeTime() time.Time {
	log := t.conversation.Log()
	later := log.After(max(t.Before, t.Status().MessageAt))
	log.Entries = log.Entries[:len(log.Entries)-len(later)]
	return log.LatestTime()
}

// AwaitedAt returns the last moment at which the reply was known to be still to come.
func (t *Turn) AwaitedAt() time.Time {
	t.conversation.mu.Lock()
	defer t.conversation.mu.Unlock()
	return t.awaitedAt
}

// RequestOpen reports whether we are still waiting for the node's answer.
func (t *Turn) RequestOpen() bool { return t.life.Err() == nil && !isClosed(t.ended) }

// Quote returns the start of the message.
func (t *Turn) Quote() string {
	if t.Adopted != nil {
		return t.Adopted.Quote
	}
	return Quote(t.message.Text)
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
