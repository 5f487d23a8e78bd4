package assist

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/session"
	"clarkcant/internal/wire/rpc"
)

// recentCall is a tool call that a cancellation may still name.
type recentCall struct {
	id     string
	readAt time.Time
	// inForms is how long the call's finished forms were open, as a time.Duration.
	inForms atomic.Int64

	// mu guards the rest. It is taken before the session's lock.
	mu sync.Mutex
	// receipts are for what its result tells the client.
	receipts []session.Receipt
	// missed says that the client will not see that result.
	missed bool
}

// timeOutsideForms is what the client's timer showed at that moment. Codex pauses it while a form is open.
func (c *recentCall) timeOutsideForms(at time.Time) time.Duration {
	return at.Sub(c.readAt) - time.Duration(c.inForms.Load())
}

func (c *recentCall) keep(receipt session.Receipt) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.missed {
		receipt.TakeBack()
	} else {
		c.receipts = append(c.receipts, receipt)
	}
}

// takeBack makes all that the call's result tells news again.
func (c *recentCall) takeBack() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, receipt := range c.receipts {
		receipt.TakeBack()
	}
	c.receipts = nil
	c.missed = true
}

// recentCalls remembers the latest tool calls, since a cancellation can cross with the answer.
type recentCalls struct {
	ring [256]*recentCall
	next int
	// suspectedTimeOut is the last wait after which a cancellation may have been a timer's.
	suspectedTimeOut time.Duration
}

func (r *recentCalls) add(call *rpc.Call) *recentCall {
	added := &recentCall{id: rpc.IDKey(call.ID), readAt: call.ReadAt}
	r.ring[r.next] = added
	r.next = (r.next + 1) % len(r.ring)
	return added
}

// find returns the newest with that id, or nil.
func (r *recentCalls) find(id jsontext.Value) *recentCall {
	key := rpc.IDKey(id)
	for back := range len(r.ring) {
		if call := r.ring[(r.next+len(r.ring)-1-back)%len(r.ring)]; call != nil && call.id == key {
			return call
		}
	}
	return nil
}
