package conversation

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"time"

	"clarkcant/internal/wire/rpc"
)

// The node pushes nothing, so following is polling.
const (
	firstPause = 200 * time.Millisecond
	// QuickPoll is the longest pause while someone waits for a reply, and SlowPoll while they only watch.
	QuickPoll = time.Second
	SlowPoll  = 5 * time.Second
)

// Backoff spaces out polls: quick after something happened, slower while nothing does.
// The zero value is ready for use.
type Backoff struct {
	// Longest, if set, replaces SlowPoll as the longest pause.
	Longest time.Duration
	pause   time.Duration
}

// Reset makes the next pause the shortest.
func (b *Backoff) Reset() { b.pause = 0 }

// next returns how long the next pause is.
func (b *Backoff) next() time.Duration {
	b.pause = min(max(firstPause, b.pause*5/4), cmp.Or(b.Longest, SlowPoll))
	return b.pause
}

// Wait pauses, and returns false if ctx ended first.
func (b *Backoff) Wait(ctx context.Context) bool {
	select {
	case <-time.After(b.next()):
		return true
	case <-ctx.Done():
		return false
	}
}

// Lasting reports whether a failure to read would only repeat itself, unlike a restart or a cut.
func Lasting(err error) bool {
	fault, ok := errors.AsType[*rpc.Fault](err)
	if !ok {
		return errors.Is(err, ErrNoLog)
	}
	if fault.Lasting || fault.TooLarge || fault.Code == rpc.BadToken {
		return true
	}
	return fault.Code == rpc.Refused && !fault.HasTemporaryStatus()
}

// Follow refreshes the log again and again, and yields how each try went. It stops
// when ctx ends, and after yielding a failure that is Lasting.
func (c *Conversation) Follow(ctx context.Context, longestPause time.Duration) iter.Seq[error] {
	return func(yield func(error) bool) {
		for pace := (Backoff{Longest: longestPause}); ; {
			end := c.Log().End
			err := c.Refresh(ctx)
			if c.Log().End > end {
				pace.Reset()
			}
			if !yield(err) || Lasting(err) || !pace.Wait(ctx) {
				return
			}
		}
	}
}

// OpenAfter returns a Conversation that gives each message after a position to
// onStored as it is read. Its memory does not grow. Only one goroutine may refresh it.
func OpenAfter(node Node, id string, after int, onStored func(Stored)) *Conversation {
	// A reply's meaning depends on a message that may lie a little further back.
	c := &Conversation{ID: id, node: node, begun: true, log: Log{End: max(0, after-keptEntries)}}
	c.onStored = func(stored Stored) {
		c.Forget(stored.Position)
		if stored.Position > after {
			onStored(stored)
		}
	}
	return c
}
