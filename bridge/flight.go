package bridge

import (
	"context"
	"sync/atomic"
	"time"

	"clarkcant/internal/node/tools"
	"clarkcant/internal/sys/workers"
	"clarkcant/internal/wire/rpc"
)

// flight is one message from the moment that it is read until it is finished with.
// It is the Origin of its own Call.
type flight struct {
	rpc.Call
	stdio          *stdioSession
	handler        rpc.Handler
	afterHandshake bool
	effect         tools.Effect
	batch          *batch // nil for a message on its own
	// own, if set, is the bridge's own answer: the message is not sent.
	own *ownAnswer

	ctx      context.Context
	cancel   context.CancelCauseFunc
	withdraw context.CancelCauseFunc // ends MaySend; set for calls that start a turn
	progress *progress               // nil without a progress token
	silenced atomic.Bool             // the client has cancelled it

	// The stdioSession's lock guards the rest.
	entries []*entry
	// waitingFor counts the queues, and the turns on their way to the node, that hold it back.
	waitingFor int
	// limited says that it must wait while maxAtNode calls are at the node.
	limited       bool
	countedAtNode bool
	started       bool
	sent          bool
	sentAt        time.Time    // or when it joined an earlier call
	stops         []*flight    // the stops that wait for it to reach the node
	cancellation  *rpc.Message // to forward, if it turns out to have been sent

	entrySpace [3]*entry // saves allocating entries
}

func (s *stdioSession) newFlight(message rpc.Message, readAt time.Time) *flight {
	f := &flight{stdio: s, handler: s.Handler, effect: tools.EffectOfMessage(&message)}
	f.Call = rpc.Call{Message: message, ReadAt: readAt, MaySend: context.Background(), Listener: f}
	f.entries = f.entrySpace[:0]
	// The session's context is not the parent, which would cost a lock and a map entry a call.
	f.ctx, f.cancel = context.WithCancelCause(context.Background())
	if f.effect == tools.StartsTurn {
		f.MaySend, f.withdraw = context.WithCancelCause(context.Background())
	}
	return f
}

// AfterHandshake implements Origin.
func (f *flight) AfterHandshake() bool { return f.afterHandshake }

// Interrupt implements Origin.
func (f *flight) Interrupt(cause error) {
	f.cancel(cause)
	if f.withdraw != nil {
		f.withdraw(cause)
	}
}

// Sent implements Origin.
func (f *flight) Sent() { f.beginHeadStart(true) }

// Joined implements Origin.
func (f *flight) Joined() { f.beginHeadStart(false) }

// beginHeadStart notes that f is on its way. The stops that wait for it follow after rpc.HeadStart.
func (f *flight) beginHeadStart(sent bool) {
	s := f.stdio
	s.mu.Lock()
	defer s.mu.Unlock()
	f.sent = sent
	f.sentAt = time.Now()
	if len(f.stops) > 0 {
		s.timeHeadStart(f)
	}
}

// Emit implements Origin.
func (f *flight) Emit(line []byte) {
	message, _ := rpc.Parse(line)
	if message.Method != rpc.Progress {
		f.stdio.out.write(line, nil)
	} else if f.progress != nil {
		f.progress.relay(&message)
	}
}

// describeWait says what the call is waiting for.
func (f *flight) describeWait() string {
	if s := f.stdio; s.Unreachable != nil && s.Unreachable() {
		return "Waiting for the node"
	}
	if describer, ok := f.handler.(Describer); ok {
		if words := describer.Describe(); words != "" {
			return words
		}
	}
	if f.effect == tools.StartsTurn || f.Tool() == tools.WaitForReply {
		return Working(f.ReadAt)
	}
	return "In progress (" + time.Since(f.ReadAt).Truncate(time.Second).String() + ")"
}

// Run takes f to the node and gives the client the outcome.
func (f *flight) Run(worker workers.Worker) {
	s := f.stdio
	defer s.finish(f, worker)
	answer, err := f.outcome()
	f.progress.stop()
	cancelled := f.silenced.Load()
	if s.Verbose {
		s.trace(f, answer, err)
	}
	if err != nil && !cancelled {
		answer.Line = s.report(f, answer.Line, err)
	}
	f.deliver(answer, cancelled)
	if cancelled {
		s.afterCancel(f)
	}
}

// deliver gives the answer to the client, or to f's batch, and closes it.
func (f *flight) deliver(answer rpc.Answer, cancelled bool) {
	if f.Method == rpc.Initialize {
		f.stdio.handshakeAnswered.Store(true)
	}
	delivered := !cancelled
	switch {
	case f.batch != nil:
		f.batch.collect(f, &answer)
	case answer.Line != nil:
		delivered = f.stdio.out.write(answer.Line, &f.silenced)
	}
	if !delivered && answer.Undelivered != nil {
		answer.Undelivered()
	}
	answer.Close()
}

func (f *flight) outcome() (rpc.Answer, error) {
	switch {
	case f.ctx.Err() != nil:
		return rpc.Answer{}, context.Cause(f.ctx)
	case f.own != nil:
		return rpc.Answer{Line: f.own.line}, f.own.fault
	case f.batch != nil && f.batch.full():
		return rpc.Answer{}, errBatchFull
	}
	// A withdrawn call goes to the handler too, which words its answer and sends nothing.
	answer, err := f.handler.Handle(f.ctx, &f.Call)
	if f.Method == rpc.ToolsList {
		answer.Line = f.stdio.Filter.applyToList(answer.Line)
	}
	return answer, err
}
