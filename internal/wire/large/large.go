// Package large limits how many large answers are in memory at once.
//
// An answer that grows past Size as it is read must first get a Slot of a Limit.
// The slot travels with the answer, and is released when the answer has been written
// to the client or is no longer needed. So a client that does not read slows the
// reading from the node, and memory does not grow.
//
// A result that we compose ourselves is in memory before its size is known. Results
// makes such results take turns, and holds back the large answers that would become more of them.
package large

import (
	"context"
	"time"
)

// Size is the number of bytes past which an answer is large.
const Size = 256 << 10

const (
	// maxAnswers is how many large answers from one node are in memory at once.
	maxAnswers = 2
	// stallLimit is how long a silent answer keeps its slot. Two silent connections
	// would otherwise hold up every other large answer for good.
	stallLimit = 5 * time.Second
)

// Limit has a slot for each large answer that may be in memory.
type Limit struct{ taken chan struct{} }

// NewLimit returns the limit for the answers of one node.
func NewLimit() Limit { return Limit{make(chan struct{}, maxAnswers)} }

// take waits for a slot. If ctx ends first, it returns the cause.
func (l Limit) take(ctx context.Context) (Slot, error) {
	select {
	case l.taken <- struct{}{}:
		return Slot(l), nil
	case <-ctx.Done():
		return Slot{}, context.Cause(ctx)
	}
}

// Slot is one answer's share of a Limit. The zero value, which a small answer has, holds nothing.
type Slot struct{ taken chan struct{} }

// Held reports whether the slot counts against its limit.
func (s *Slot) Held() bool { return s.taken != nil }

// Release gives the slot back, if it is held.
func (s *Slot) Release() {
	if s.Held() {
		<-s.taken
		s.taken = nil
	}
}

// Move returns the slot for a new owner, and leaves s holding nothing.
func (s *Slot) Move() Slot {
	moved := *s
	s.taken = nil
	return moved
}

// Results lets one large result of our own wait for the client at a time.
type Results struct{ limit Limit }

// NewResults returns the limit for the results to one client.
func NewResults() Results { return Results{Limit{make(chan struct{}, 1)}} }

// SlotFor returns the slot to hold until the client has read a result. It waits only if the result is large.
func (r Results) SlotFor(ctx context.Context, result []byte) Slot {
	if len(result) <= Size {
		return Slot{}
	}
	slot, _ := r.limit.take(ctx) // A cancelled call goes on without one.
	return slot
}

// Wait keeps a large answer, with its slot, behind the results that the client has yet to read.
func (r Results) Wait(ctx context.Context, answer Slot) {
	if answer.Held() {
		slot, _ := r.limit.take(ctx) // A cancelled call need not wait.
		slot.Release()
	}
}
