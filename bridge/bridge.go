// Package bridge runs one MCP session over a pair of streams.
//
// Every request gets exactly one answer, with its own id, unless the client
// cancels it, and the output carries JSON-RPC lines and nothing else. Only this
// package writes to the client, splits batches and orders calls; taking a
// message to the node is its Handler's job.
package bridge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"clarkcant/internal/wire/rpc"
)

// Reading pauses at these, so that a flood slows the bridge down instead of growing it.
const (
	maxUnanswered      = 4096
	maxUnansweredBytes = 32 << 20
)

// Bridge relays a client's messages to a Handler.
type Bridge struct {
	Handler rpc.Handler
	// Route, which may be nil, picks another Handler for each message.
	Route Router
	// Unreachable, which may be nil, reports an outage, for progress to name.
	Unreachable func() bool
	Filter      Filter
	// Sequential sends each request only after the one before is answered.
	Sequential bool
	// Verbose logs a line for each message.
	Verbose bool
	// Log takes one line for stderr. It is called concurrently.
	Log func(line string)
	// EndOfInput is called once, when no more messages will come: the input has ended, or Run is returning.
	EndOfInput func()
	// Crowded, which may be nil, is called the first time that many calls are at the node at once.
	Crowded func()
}

// stdioSession is the state of one Run: one client's streams, and its messages that have not finished.
type stdioSession struct {
	*Bridge
	endInput   func() // calls EndOfInput the first time
	out        output
	firstFault atomic.Pointer[rpc.Fault]
	// handshakeAnswered is set just before the answer to initialize is written.
	handshakeAnswered atomic.Bool
	handshakeRead     bool // only the reader uses it

	// mu guards the fields below. Where a batch's lock is needed too, that is taken first.
	mu      sync.Mutex
	changed sync.Cond // wakes the reader
	schedule
	unanswered      int
	unansweredBytes int
	abandoned       bool
}

// Run relays until in has ended and every answer is written. It then returns
// the first fault, which the client has already been told of, as a *rpc.Fault.
// If ctx ends or out breaks, it returns that cause at once; a read of in may then still be blocked.
func (b *Bridge) Run(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	s := &stdioSession{Bridge: b, endInput: sync.OnceFunc(b.EndOfInput)}
	s.conversations = queues{}
	s.changed.L = &s.mu
	s.out.init(out, abort)

	done := make(chan struct{})
	go func() {
		defer close(done)
		s.read(in)
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
	s.abandon()
	s.endInput()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if fault := s.firstFault.Load(); fault != nil {
		return fault
	}
	return nil
}

func (s *stdioSession) read(in io.Reader) {
	frames := newFramer(in, &s.handshakeAnswered)
	for s.await(s.mayRead) {
		next, ok := frames.next()
		if !ok {
			break
		}
		s.accept(next)
	}
	if err := frames.lines.err; err != nil && !errors.Is(err, io.EOF) {
		fault := &rpc.Fault{Cause: fmt.Sprintf("cannot read the input: %v", err)}
		s.firstFault.CompareAndSwap(nil, fault)
		s.Log(fault.Cause)
	}
	s.endInput()
	s.await(func() bool { return s.unanswered == 0 })
	s.out.wait()
}

func (s *stdioSession) mayRead() bool {
	return s.unanswered < maxUnanswered && s.unansweredBytes < maxUnansweredBytes
}

// await blocks until the condition holds, and returns false if the session was abandoned.
func (s *stdioSession) await(condition func() bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.abandoned && !condition() {
		s.changed.Wait()
	}
	return !s.abandoned
}

// abandon ends the session. Any message that is left, sent or not, gets no answer.
func (s *stdioSession) abandon() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.abandoned = true
	s.workers.Close()
	for f := range s.all.flights {
		f.silenced.Store(true)
		f.progress.stop()
		f.Interrupt(nil)
	}
	s.changed.Signal()
}
