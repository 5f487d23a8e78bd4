package assist

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/wire/rpc"
)

// delivery is what one call's result told the client, for as long as that can be taken back.
type delivery struct {
	id     string
	readAt time.Time
	// inForms is how long the call's finished forms were open, as a time.Duration.
	inForms atomic.Int64

	mu      sync.Mutex
	undo    []func()
	revoked bool
}

// timeOutsideForms is what the client's timer showed at that moment. Codex pauses it while a form is open.
func (d *delivery) timeOutsideForms(at time.Time) time.Duration {
	return at.Sub(d.readAt) - time.Duration(d.inForms.Load())
}

// onTakeBack adds a way to make part of the result unseen again. It may be nil.
func (d *delivery) onTakeBack(undo func()) {
	d.mu.Lock()
	if undo != nil {
		d.undo = append(d.undo, undo)
	}
	revoked := d.revoked
	d.mu.Unlock()
	if revoked {
		d.takeBack()
	}
}

func (d *delivery) takeBack() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, undo := range d.undo {
		undo()
	}
	d.undo, d.revoked = nil, true
}

// recentCalls remembers the latest tool calls, since a cancellation can cross with the answer.
type recentCalls struct {
	ring [256]*delivery
	next int
	// suspectedTimeOut is the last wait after which a cancellation may have been a timer's.
	suspectedTimeOut time.Duration
}

func (r *recentCalls) add(call *rpc.Call) *delivery {
	d := &delivery{id: rpc.IDKey(call.ID), readAt: call.ReadAt}
	r.ring[r.next], r.next = d, (r.next+1)%len(r.ring)
	return d
}

// find returns the newest with that id, or nil.
func (r *recentCalls) find(id jsontext.Value) *delivery {
	key := rpc.IDKey(id)
	for back := range len(r.ring) {
		if d := r.ring[(r.next+len(r.ring)-1-back)%len(r.ring)]; d != nil && d.id == key {
			return d
		}
	}
	return nil
}
