package conversation

import (
	"context"
	"errors"
	"slices"
	"time"
)

// StopLimit bounds one try at stopping a turn.
const StopLimit = 5 * time.Second

// Why Stop sent no stop.
var (
	ErrQueued    = errors.New("the message may still be queued behind someone else's turn")
	ErrNotOurs   = errors.New("the reply that is being written may be someone else's")
	ErrFollowers = errors.New("a later message has no reply yet, and a stop would drop it")
)

// Stop stops the turn, and reports whether it was running. A stop ends whichever turn is running
// and all that wait, so it is sent only when it ends no message but this one and those in joined.
func (t *Turn) Stop(ctx context.Context, joined ...*Turn) (stopped bool, err error) {
	c := t.conversation
	if err := t.awaitSent(ctx); err != nil {
		return false, err
	}
	if t.Status().State != Running {
		return false, nil
	}
	if err := t.awaitStored(ctx); err != nil {
		return false, err
	}
	if t.Status().State != Running {
		return false, nil
	}
	if err := t.obstacleToStop(joined); err != nil {
		return false, err
	}
	answered := c.ExpectStop()
	stopped, err = c.node.Stop(ctx, c.ID)
	if err == nil {
		answered(stopped)
	}
	return stopped, err
}

// awaitStored reads the log until the node is known to have the message. A stop goes
// on another connection, and must not overtake it.
func (t *Turn) awaitStored(ctx context.Context) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.life, cancel)()
	for err = range t.conversation.Follow(ctx, QuickPoll) {
		status := t.Status()
		switch {
		case status.State != Running:
			return nil
		case t.seenWorking() && (err == nil || Lasting(err)):
			return nil
		case err == nil && status.MessageAt > 0:
			return nil
		}
	}
	return err
}

// obstacleToStop returns why a stop might end someone else's message, or nil.
func (t *Turn) obstacleToStop(joined []*Turn) error {
	at, log := t.Status().MessageAt, t.conversation.Log()
	others := log.Unanswered()
	for _, ours := range append([]*Turn{t}, joined...) {
		position := ours.Status().MessageAt
		others = slices.DeleteFunc(others, func(e Entry) bool { return e.Position == position })
	}
	earlier := slices.ContainsFunc(others, func(e Entry) bool { return e.Position < at })
	later := slices.ContainsFunc(others, func(e Entry) bool { return e.Position > at })
	firstInLine := at > 0 && !earlier && !log.hasUnreadTurns()

	switch knownToRun := firstInLine || t.seenWorking(); {
	case !knownToRun && t.MayBeQueued():
		return ErrQueued
	case !knownToRun:
		return ErrNotOurs
	case at > 0 && later:
		return ErrFollowers
	}
	return nil
}

// StopWhenSafe tries Stop again and again, until it is sent, the turn ends or ctx does.
func (t *Turn) StopWhenSafe(ctx context.Context, joined ...*Turn) (stopped bool) {
	var pace Backoff
	_, changed := t.requestNow()
	for {
		select {
		case <-changed: // such as that the turn has begun to run
			_, changed = t.requestNow()
		case <-time.After(pace.next()):
		case <-t.life.Done():
			return false
		case <-ctx.Done():
			return false
		}
		bounded, cancel := context.WithTimeout(ctx, StopLimit)
		stopped, err := t.Stop(bounded, joined...)
		cancel()
		if err == nil {
			return stopped
		}
	}
}

// MayBeQueued reports whether our open request may be waiting for the turn of an earlier message to end.
func (t *Turn) MayBeQueued() bool {
	if !t.RequestOpen() || t.seenWorking() {
		return false
	}
	at := t.Status().MessageAt
	earlier := func(e Entry) bool { return e.Position <= t.Before || e.Position < at }
	return slices.ContainsFunc(t.conversation.Log().Unanswered(), earlier)
}
