package conversation

import (
	"context"
	"errors"
	"time"

	"clarkcant/internal/node/timeline"
)

const (
	// refreshEvery is how often the log is read for a running turn, even if its request is
	// open or nobody waits. A silent connection cannot then hold up a turn that has ended.
	refreshEvery = 30 * time.Second
	// keptReply is the longest reply that is held for a caller who is not waiting. The log has it too.
	keptReply = 64 << 10
)

// Turn is one message of ours. Its request stays open however many callers come and go.
type Turn struct {
	conversation *Conversation
	// Began is when it was started, and Before the position after which all that belongs to it is stored.
	Began  time.Time
	Before int
	// Adopted is set if an earlier process sent the message.
	Adopted *Entry

	// life ends when the Turn is closed, and its request with it.
	life  context.Context
	close context.CancelCauseFunc

	// The conversation's lock guards the rest.
	message Message
	request request
	// changed, if someone waits for that, is closed when the request changes.
	changed chan struct{}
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
	t.Adopted = &message
	t.Began = c.LocalTime(message.At)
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
	t := &Turn{conversation: c, Began: time.Now(), Before: before, awaitedAt: time.Now()}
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
	saidToHaveEnded := f.readSinceRequest() && f.request.response.Resolution == timeline.Model
	if saidToHaveEnded || errors.Is(status.Err, ErrNodeWentDown) {
		// The log does not show an end in a crash, and may not where replies are tied only by their order.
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

// AwaitedAt returns the last moment at which the reply was known to be still to come.
func (t *Turn) AwaitedAt() time.Time {
	t.conversation.mu.Lock()
	defer t.conversation.mu.Unlock()
	return t.awaitedAt
}

// Quote returns the start of the message.
func (t *Turn) Quote() string {
	if t.Adopted != nil {
		return t.Adopted.Quote
	}
	return Quote(t.message.Text)
}
