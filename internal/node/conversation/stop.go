package conversation

import (
	"context"
	"errors"
	"slices"
)

// Why Stop sent no stop.
var (
	ErrQueued  = errors.New("the message may still be queued behind someone else's turn")
	ErrNotOurs = errors.New("the reply that is being written may be someone else's")
)

// Stop stops the turn, and reports whether it was running. A stop ends whichever turn
// is running and all that wait, so it is sent only when the running one is known to be ours.
func (t *Turn) Stop(ctx context.Context) (stopped bool, err error) {
	c := t.conversation
	select {
	case <-t.sent:
	case <-t.ended:
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
	streaming := func() bool { return isClosed(t.working) && t.RequestOpen() }
	if t.Status().State == Running && !streaming() {
		// The stop goes on another connection, and must not overtake the message.
		for err = range c.Follow(ctx, QuickPoll) {
			if status := t.Status(); (err == nil && status.MessageAt > 0) || status.State != Running || streaming() {
				break
			}
		}
	}
	switch status := t.Status(); {
	case status.State != Running:
		return false, nil
	case streaming(), err == nil && c.Log().onlyOpen(status.MessageAt):
	case err != nil:
		return false, err
	case t.MayBeQueued():
		return false, ErrQueued
	default:
		return false, ErrNotOurs
	}
	foundNothing := c.ExpectStop()
	if stopped, err = c.node.Stop(ctx, c.ID); err == nil && !stopped {
		foundNothing()
	}
	return stopped, err
}

// MayBeQueued reports whether our open request may be waiting for the turn of an earlier message to end.
func (t *Turn) MayBeQueued() bool {
	at := t.Status().MessageAt
	earlier := func(e Entry) bool { return e.Position <= t.Before || e.Position < at }
	return t.RequestOpen() && !isClosed(t.working) && slices.ContainsFunc(t.conversation.Log().Open(), earlier)
}

// HasFollowers reports whether a later message is open, which a stop would end too.
func (t *Turn) HasFollowers() bool {
	at := t.Status().MessageAt
	return at > 0 && slices.ContainsFunc(t.conversation.Log().Open(), func(e Entry) bool { return e.Position > at })
}

// AwaitWorking reports whether the turn's stream showed it at work before its request ended.
func (t *Turn) AwaitWorking() bool {
	select {
	case <-t.working:
		return true
	case <-t.ended:
		return false
	}
}
