package assist

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"clarkcant/internal/wire/rpc"
)

// canceller is who or what cancelled a call.
type canceller int

const (
	person canceller = iota
	timer
	shutdown
)

const (
	// shortestLimit is as far as a client's time-out lowers the limit.
	shortestLimit = 2 * time.Second
)

// cancellerOf tells by the reason, or else by how long the client had waited.
func (p profile) cancellerOf(reason string, waited time.Duration) canceller {
	reason = strings.ToLower(reason)
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(reason, word) })
	}
	switch {
	// A time-out's reason can mention an abort too, so this comes first.
	case mentions("timeout", "timed out", "time out", "time-out", "timed-out", "deadline"):
		return timer
	case mentions("clos", "shut", "disconnect"):
		return shutdown
	case mentions("user", "abort", "interrupt"), p.noTimer, !isRound(waited):
		return person
	}
	return timer
}

// isRound reports whether a timer could have been set to that long. Timers fire a
// little late rather than early, and the usual settings get more leeway.
func isRound(waited time.Duration) bool {
	near := func(unit, early, late time.Duration) bool {
		setting := waited.Round(unit)
		return setting > 0 && waited >= setting-early && waited <= setting+late
	}
	return near(5*time.Second, 50*time.Millisecond, 150*time.Millisecond) || near(time.Second, 25*time.Millisecond, 60*time.Millisecond)
}

// noteCancellation acts on a time-out, whether or not its call has been answered.
// The client will not see that answer, and it waits less long than we thought.
func (a *Assist) noteCancellation(cancellation *rpc.Cancellation) {
	if !a.assisted {
		if !a.hintGiven && a.client.cancellerOf(cancellation.Reason, 0) == timer {
			a.hintGiven = true
			a.bridge.Log("the client gave up waiting for an answer; with --answer-within 45s (or less than its time-out) it can collect long replies")
		}
		return
	}
	cancelled := a.recent.find(cancellation.ID)
	if cancelled == nil {
		return
	}
	waited := cancellation.ReadAt.Sub(cancelled.readAt)
	if a.client.cancellerOf(cancellation.Reason, waited) != timer {
		return
	}
	cancelled.takeBack()
	if limit := time.Duration(a.limit.Load()); limit == 0 || waited <= limit+time.Second {
		if lowered := max(waited*3/4, shortestLimit); limit == 0 || lowered < limit {
			a.limit.Store(int64(lowered))
		}
	}
}

// cancelledByPerson reports whether ctx ended because a person cancelled the call.
func (c *toolCall) cancelledByPerson(ctx context.Context) bool {
	cancellation, cancelled := errors.AsType[*rpc.Cancellation](context.Cause(ctx))
	return cancelled && c.client.cancellerOf(cancellation.Reason, cancellation.ReadAt.Sub(c.ReadAt)) == person
}
