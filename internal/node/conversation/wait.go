package conversation

import (
	"context"
	"time"
)

const (
	// LongWait is the age at which a running turn is worth telling the person about.
	// It also ends a wait that nothing else bounds, unless the request is known to be at work.
	LongWait = 10 * time.Minute
	// DownLimit ends such a wait once the node has been off for this long.
	DownLimit = 15 * time.Second
)

// Wait returns when the turn is no longer Running, when ctx ends, or when waiting is of no more use.
// limited reports whether ctx bounds the wait. The error is the latest failure to read the log.
func (t *Turn) Wait(ctx context.Context, limited func() bool) (failure error) {
	began := time.Now()
	tooLong := func() bool { return !limited() && time.Since(began) >= LongWait }
	if !t.awaitRequest(ctx, tooLong) || t.Status().State != Running {
		return nil
	}
	readAt := time.Now()
	for err := range t.conversation.Follow(ctx, QuickPoll) {
		if ctx.Err() != nil {
			break
		}
		failure = err
		if err == nil {
			readAt = time.Now()
		}
		refusedAt, nodeWasOff := t.conversation.node.LastRefused()
		isOff := nodeWasOff && refusedAt.After(readAt)
		staysOff := isOff && !limited() && time.Since(readAt) >= DownLimit
		if t.Status().State != Running || staysOff || tooLong() {
			break
		}
	}
	return failure
}

// awaitRequest reports whether the request has ended.
func (t *Turn) awaitRequest(ctx context.Context, tooLong func() bool) bool {
	t.countWaiter(1)
	defer t.countWaiter(-1)
	for {
		request, changed := t.requestNow()
		if request.ended() {
			return true
		}
		select {
		case <-changed:
		case <-time.After(refreshEvery):
			if tooLong() && t.Status().MessageAt == 0 && !request.working {
				return false
			}
		case <-ctx.Done():
			// Running may be said only of a message that was sent, so settle that first.
			_ = t.awaitSent(context.Background())
			return false
		}
	}
}

func (t *Turn) countWaiter(change int) {
	t.conversation.mu.Lock()
	defer t.conversation.mu.Unlock()
	t.waiters += change
}
