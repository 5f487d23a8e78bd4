package conversation

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"time"

	"clarkcant/internal/wire/rpc"
)

// The node pushes nothing, so following is polling.
const (
	firstPause   = 200 * time.Millisecond
	longestPause = 5 * time.Second
)

// Backoff spaces out polls: quick after something happened, slower while nothing does.
// The zero value is ready for use.
type Backoff struct {
	// Longest, if set, replaces the longest pause of five seconds.
	Longest time.Duration
	pause   time.Duration
}

// Reset makes the next pause the shortest.
func (b *Backoff) Reset() { b.pause = 0 }

// Wait pauses, and returns false if ctx ended first.
func (b *Backoff) Wait(ctx context.Context) bool {
	select {
	case <-time.After(b.next()):
		return true
	case <-ctx.Done():
		return false
	}
}

func (b *Backoff) next() time.Duration {
	if b.Longest == 0 {
		b.Longest = longestPause
	}
	b.pause = min(max(firstPause, b.pause*5/4), b.Longest)
	return b.pause
}

// Lasting reports whether a failure to read would only repeat itself, unlike a restart or a cut.
func Lasting(err error) bool {
	fault, ok := errors.AsType[*rpc.Fault](err)
	if !ok {
		return errors.Is(err, ErrNoLog)
	}
	busy := fault.Status >= http.StatusInternalServerError || fault.Status == http.StatusTooManyRequests
	return fault.Code == rpc.BadToken || fault.TooLarge || (fault.Code == rpc.Refused && !busy)
}

// Follow yields each message that is stored after a position, with its meaning,
// until ctx ends. It also yields each failure to read, and goes on unless that is
// Lasting. Its memory does not grow.
func Follow(ctx context.Context, node Node, conversation string, after int) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		var earlier prompts
		// A reply's meaning depends on a message that may lie a little further back.
		position := max(0, after-keptPrompts)
		for pace := (Backoff{}); ; {
			for page, err := range Pages(ctx, node, conversation, Query{After: position}) {
				messages, undecodable := page.Messages()
				if err = errors.Join(err, undecodable); err != nil {
					if ctx.Err() != nil || !yield(Entry{}, err) || Lasting(err) {
						return
					}
					break
				}
				for i, message := range messages {
					pace.Reset()
					entry := earlier.interpret(message, page.Start+i+1)
					if entry.Raw = page.Raw[i]; entry.Position > after && !yield(entry, nil) {
						return
					}
				}
				position = page.End
			}
			if !pace.Wait(ctx) {
				return
			}
		}
	}
}
