package bridge

import (
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/sourcegraph/jsonrpc2"

	"clarkcant/internal/wire/large"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// maxBatch bounds the bookkeeping that one line can demand.
const maxBatch = 50_000

// batch collects the answers to a batch's items, which go to the node one at a
// time: as one POST, a failure in one item would lose the others' answers.
type batch struct {
	order queue // guarded by the stdioSession's lock

	mu      sync.Mutex
	items   []*flight
	answers map[*flight]jsontext.Value
	size    int
	// left counts the unfinished items, and leftForNode those of them that the bridge does not answer itself.
	left, leftForNode int
	// slot is that of the node's last answer, held until the array is written.
	slot large.Slot
}

func batchProblem(items int) *jsonrpc2.Error {
	switch {
	case items == 0:
		return &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the batch is empty; put at least one message in it"}
	case items > maxBatch:
		return &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest,
			Message: fmt.Sprintf("the batch is over the limit of %d items; send them as lines of their own", maxBatch)}
	}
	return nil
}

func (s *stdioSession) acceptBatch(items []jsontext.Value, in frame, now time.Time) {
	b := &batch{answers: map[*flight]jsontext.Value{}}
	for _, item := range items {
		message, _ := rpc.Parse(item) // checked as part of the batch
		f := s.examine(frame{Message: message, line: in.line, afterHandshake: in.afterHandshake}, now)
		f.batch = b
		b.items = append(b.items, f)
	}
	// No item can report back until all have been counted.
	b.mu.Lock()
	defer b.mu.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range b.items {
		if !s.admit(f) {
			continue
		}
		b.left++
		if f.own == nil {
			b.leftForNode++
		}
	}
}

var errBatchFull = &rpc.Fault{Code: rpc.NotSent, Next: "Send the remaining items again, on their own",
	Cause: fmt.Sprintf("not sent: the batch's answers have reached the limit of %d MiB", rpc.MaxAnswer>>20)}

func (b *batch) full() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.size >= rpc.MaxAnswer
}

// collect notes an item's answer, and writes the array after the last one.
func (b *batch) collect(item *flight, answer *rpc.Answer) {
	out := &item.stdio.out
	// A batch cannot count against the limit on large answers while it waits for the node, since its
	// next item may need the slot. So a client that is not reading must stop the batch here.
	if answer.Slot.Held() {
		out.awaitWrite()
	}
	if last := b.add(item, answer); !last {
		return
	}
	var answers []jsontext.Value
	for _, f := range b.items {
		if answer := b.answers[f]; answer != nil && !f.silenced.Load() {
			answers = append(answers, answer)
		}
	}
	b.answers = nil
	if len(answers) > 0 {
		out.write(rawjson.Array(answers), nil)
	}
	b.slot.Release()
}

// add keeps a copy of the answer. It takes over the slot of the node's last one.
func (b *batch) add(item *flight, answer *rpc.Answer) (last bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if answer.Line != nil {
		b.answers[item] = jsontext.Value(answer.Line).Clone()
		b.size += len(answer.Line)
	}
	if item.own == nil {
		b.leftForNode--
	}
	if b.leftForNode == 0 && answer.Slot.Held() {
		b.slot = answer.Slot.Move()
	}
	b.left--
	return b.left == 0
}
