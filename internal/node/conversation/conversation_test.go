package conversation

import (
	"context"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
)

// slowNode has an empty conversation. Each read takes the next of its delays.
type slowNode struct {
	Node
	delays chan time.Duration
}

func (n slowNode) Read(context.Context, string, Query) (Page, error) {
	time.Sleep(<-n.delays)
	return Page{}, nil
}

func (slowNode) LastRefused() (time.Time, bool) { return time.Time{}, false }
func (slowNode) Now() time.Time                 { return time.Now() }

func TestAnOlderReadDoesNotReplaceNewerEvidence(t *testing.T) {
	h.Fake(t, "", func(t *testing.T) {
		node := slowNode{delays: make(chan time.Duration, 2)}
		node.delays <- 10 * time.Second
		node.delays <- 0
		c := Open(node, "c")
		go func() { _ = c.Refresh(t.Context()) }()
		time.Sleep(time.Second)

		stoppedAt := time.Now()
		c.ExpectStop()(false)
		h.Equal(t, "error", c.Refresh(t.Context()), nil)
		time.Sleep(time.Minute)
		c.mu.Lock()
		defer c.mu.Unlock()
		h.Equal(t, "the stop that found nothing", c.evidence.idleAt, stoppedAt)
	})
}
