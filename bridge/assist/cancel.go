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
	shutdown
	// timer is a time-out that the client named.
	timer
	// suspectedTimer is a cancellation that came when a time-out might, from a client that would not have said so.
	suspectedTimer
)

const (
	// timerStep is what people set a time-out to a multiple of.
	timerStep = 10 * time.Second
	// shortestTimeOut is the least that we take for a client's setting. A shorter wait was the end of some larger deadline.
	shortestTimeOut = 5 * time.Second
	// timeToClose is how long after its cancellations a closing client's signal or end of input may come.
	timeToClose = 500 * time.Millisecond
)

// cancellerOf tells by the reason, and by the time only if nothing else can.
func (a *Assist) cancellerOf(client profile, reason string, timed time.Duration) canceller {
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
	case mentions("user", "abort", "interrupt"), client.namesTimeOuts:
		return person
	// A limit from the entry is below the client's time-out, so we would have answered first.
	case a.options.Limit == 0 && isOnTimerStep(timed):
		return suspectedTimer
	}
	return person
}

// isOnTimerStep allows for timers firing late rather than early.
func isOnTimerStep(timed time.Duration) bool {
	setting := timed.Round(timerStep)
	return setting > 0 && timed >= setting-50*time.Millisecond && timed <= setting+150*time.Millisecond
}

// noteCancellation acts on a time-out, whether or not its call has been answered.
// The client will not see that answer, and it waits less long than we thought.
func (a *Assist) noteCancellation(cancellation *rpc.Cancellation) {
	if !a.assisted {
		if !a.hintGiven && a.cancellerOf(a.client.profile, cancellation.Reason, 0) == timer {
			a.hintGiven = true
			a.bridge.Log("the client gave up waiting for an answer; with --answer-within 45s (or less than its time-out) it can collect long replies")
		}
		return
	}
	cancelled := a.recent.find(cancellation.ID)
	if cancelled == nil {
		return
	}
	timed := cancelled.timeOutsideForms(cancellation.ReadAt)
	switch a.cancellerOf(a.client.profile, cancellation.Reason, timed) {
	case timer:
		cancelled.takeBack()
		a.lowerLimit(cancellation.ReadAt.Sub(cancelled.readAt))
	case suspectedTimer:
		cancelled.takeBack()
		// A person can hit such a moment by chance, but hardly the same one twice.
		setting := timed.Round(timerStep)
		if setting == a.recent.suspectedTimeOut {
			a.lowerLimit(setting)
		}
		a.recent.suspectedTimeOut = setting
	}
}

// lowerLimit makes later answers come well before a time-out that the client has shown.
func (a *Assist) lowerLimit(timeOut time.Duration) {
	if timeOut.Round(time.Second) < shortestTimeOut {
		return
	}
	// A time-out well after the limit says nothing against the limit.
	if limit := time.Duration(a.limit.Load()); limit == 0 || timeOut <= limit+time.Second {
		a.limit.Store(int64(timeOut * 3 / 4))
	}
}

// cancelledByPerson reports whether ctx ended because a person cancelled the call.
// Before it says so it waits a moment, since Codex cancels in the same words when it closes.
func (c *toolCall) cancelledByPerson(ctx context.Context) bool {
	cancellation, cancelled := errors.AsType[*rpc.Cancellation](context.Cause(ctx))
	if !cancelled || c.cancellerOf(c.client.profile, cancellation.Reason, c.remembered.timeOutsideForms(cancellation.ReadAt)) != person {
		return false
	}
	select {
	case <-c.transport.InputClosed:
	case <-time.After(time.Until(cancellation.ReadAt.Add(timeToClose))):
	}
	return !c.transport.InputEnded()
}
