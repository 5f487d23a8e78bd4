package bridge

import (
	"time"

	"clarkcant/internal/node/tools"
	"clarkcant/internal/sys/workers"
	"clarkcant/internal/wire/rpc"
)

// Everything here runs under the stdioSession's lock. The reader puts a message in its
// queues before anything starts, because goroutines started in order do not run in order.

const (
	// maxAtNode is how many calls may be at the node at once.
	maxAtNode = 256
	// manyCalls is more calls at once than a person's client makes.
	manyCalls = 8
)

// schedule holds the messages that have not finished, in the queues that order them.
type schedule struct {
	all           queue
	handshake     queue
	sequence      queue // every request under --sequential; the bridge's own answers always
	barrier       queue // stop_all_work and cancelled calls, which later turns and waits follow
	conversations queues
	// requests finds a request by its id. It is kept only from the first cancellation on, since it costs every call.
	requests queues

	atNode    int
	crowded   bool
	overLimit []*flight
	workers   workers.Pool
}

// enqueue applies the ordering rules to a message just read.
func (s *stdioSession) enqueue(f *flight) {
	s.unanswered++
	s.unansweredBytes += len(f.Raw)
	f.waitingFor++ // so that nothing starts it half enqueued
	s.all.join(f, blocks)
	s.index(f)

	// The node may be waiting for a response or a cancellation in order to finish an earlier call.
	urgent := f.own == nil && (f.IsResponse() || f.Method == rpc.Cancelled)
	if f.batch != nil && !urgent {
		f.batch.order.join(f, inTurn)
	}
	loneOwnAnswer := f.own != nil && f.batch == nil
	if loneOwnAnswer || (s.Sequential && f.IsRequest()) {
		s.sequence.join(f, inTurn)
	}
	if f.own == nil && !urgent {
		s.order(f)
	}
	s.release(f)
}

// order puts f in the queues of the handshake and of its conversation.
func (s *stdioSession) order(f *flight) {
	if f.Method == rpc.Initialize || f.Method == rpc.Initialized {
		s.handshake.join(f, inTurn)
	} else {
		s.handshake.join(f, waits)
	}
	f.limited = f.Method != rpc.Ping && f.effect != tools.StopsTurn
	isToolCall := f.Tool() != "" && f.IsRequest()
	if s.Sequential || !isToolCall || refuses(f.handler) {
		return
	}

	if f.effect == tools.StartsTurn || f.Name == tools.WaitForReply {
		s.barrier.join(f, waits)
	}
	switch {
	case f.Name == tools.StopAllWork:
		s.withdrawTurns(f, &s.all)
		s.barrier.join(f, blocks)
	case f.Conversation == "":
	case f.Name == tools.StopReply:
		s.withdrawTurns(f, s.conversations.of(f.Conversation))
		s.conversations.of(f.Conversation).join(f, blocks)
	case f.Name == tools.WaitForReply:
		// It only watches, for as long as the client lets it, so nothing waits for it.
		s.conversations.of(f.Conversation).join(f, waits)
	default:
		s.conversations.of(f.Conversation).join(f, inTurn)
	}
}

// release says that one of the things that f waits for is over, and starts f if that was the last.
func (s *stdioSession) release(f *flight) {
	f.waitingFor--
	if f.waitingFor > 0 || f.started {
		return
	}
	if f.limited {
		s.overLimit = append(s.overLimit, f)
		s.startUpToLimit()
	} else {
		s.start(f)
	}
}

func (s *stdioSession) startUpToLimit() {
	for s.atNode < maxAtNode && len(s.overLimit) > 0 {
		f := s.overLimit[0]
		s.overLimit[0] = nil // so that its memory can be freed
		s.overLimit = s.overLimit[1:]
		if !f.started {
			s.atNode++
			f.countedAtNode = true
			s.start(f)
		}
	}
	if s.atNode >= manyCalls && !s.crowded && s.Crowded != nil {
		s.crowded = true
		go s.Crowded()
	}
}

// start also serves a cancelled or withdrawn message, which then finishes without being sent.
func (s *stdioSession) start(f *flight) {
	if !f.started {
		f.started = true
		s.workers.Start(f)
	}
}

// finish takes f out of every queue. It returns the worker to the pool first, so that the next queued message reuses it.
func (s *stdioSession) finish(f *flight, worker workers.Worker) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.workers.TakeBack(worker)
	s.forwardCancellation(f)
	s.releaseStops(f)
	for _, e := range f.entries {
		e.leave(s.release)
	}
	s.conversations.tidy(f.Conversation)
	if s.requests != nil {
		s.requests.tidy(rpc.IDKey(f.ID))
	}
	if f.countedAtNode {
		s.atNode--
		s.startUpToLimit()
	}
	s.unanswered--
	s.unansweredBytes -= len(f.Raw)
	s.changed.Signal()
}

var errWithdrawn = &rpc.Fault{Code: rpc.NotSent, Withdrawn: true,
	Cause: "not sent: a stop written after this call withdrew it", Next: "Send it again if you still want it"}

// withdrawTurns withdraws the unsent turns in q, and makes stop wait until those on their way have arrived.
func (s *stdioSession) withdrawTurns(stop *flight, q *queue) {
	for turn := range q.flights {
		if stop.batch != nil && turn.batch == stop.batch {
			return // a batch runs in order, so its own earlier items finish first
		}
		if turn.effect != tools.StartsTurn || turn.own != nil {
			continue
		}
		turn.withdraw(errWithdrawn)
		if !turn.started {
			s.start(turn)
			continue
		}
		stop.waitingFor++
		turn.stops = append(turn.stops, stop)
		if !turn.sentAt.IsZero() && len(turn.stops) == 1 {
			s.timeHeadStart(turn)
		}
	}
}

// timeHeadStart releases the stops that wait for a turn, once it has had time to reach the node.
func (s *stdioSession) timeHeadStart(turn *flight) {
	time.AfterFunc(time.Until(turn.sentAt.Add(rpc.HeadStart)), func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.releaseStops(turn)
	})
}

func (s *stdioSession) releaseStops(turn *flight) {
	for _, stop := range turn.stops {
		s.release(stop)
	}
	turn.stops = nil
}
