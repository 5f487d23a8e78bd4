package conversation

import (
	"context"
	"time"
)

// deliberateWithin is how soon the same message again is meant twice, while the call of the
// first is still open. Later it is a retry by a client that gave up and sent no cancellation.
const deliberateWithin = time.Second

// openedBy holds the thread that was created for a message which this one repeats, or returns nil.
func (e *Engine) openedBy(message Message) *thread {
	e.mu.Lock()
	defer e.mu.Unlock()
	for element := e.byUse.Back(); element != nil; element = element.Prev() {
		if c := element.Value.(*thread); c.turn != nil && c.turn.created && c.turn.asked.Title == message.Title && c.repeatsLocked(message) {
			c.users++
			return c
		}
	}
	return nil
}

// repeatsLocked reports whether the client is asking again for an outcome that it never got.
func (c *thread) repeatsLocked(message Message) bool {
	t := c.turn
	same := func(earlier identity) bool {
		return earlier.Text == message.Text && earlier.Question == message.Question
	}
	if !c.options.JoinsRepeats || t == nil || t.adopted || (t.outcome == NotSent && t.asked == t.message) || (!same(t.message) && !same(t.asked)) {
		return false
	}
	switch t.client {
	case waits:
		return message.WrittenAt.After(t.repeatableFrom)
	case leftWaiting:
		return !c.seenLocked(t)
	}
	return t.client == told && message.WrittenAt.After(t.repeatableFrom) && message.WrittenAt.Before(t.toldAt)
}

// seenLocked reports whether the client knows how the turn ended, from us or from reading the conversation.
func (c *thread) seenLocked(t *turn) bool {
	return t.client == told || (len(t.replyAt) > 0 && c.shown.has(t.replyAt[len(t.replyAt)-1]))
}

// retell reports a turn that another call has taken. The client may have given up on that call without saying so.
func (c *thread) retell(ctx context.Context, t *turn, without *Report) Report {
	without.Close()
	c.mu.Lock()
	c.untellLocked(t)
	t.waiters++
	c.mu.Unlock()
	report := c.report(ctx, t, nil)
	report.Absorb(without)
	return report
}
