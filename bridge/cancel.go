package bridge

import (
	"time"

	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rpc"
)

// cancel silences the request that a notifications/cancelled names, and reports
// whether there was one. The caller holds the lock.
func (s *stdioSession) cancel(notification *rpc.Call) bool {
	if s.requests == nil {
		s.requests = queues{}
		for f := range s.all.flights {
			s.index(f)
		}
	}
	cancellation := rpc.CancellationOf(notification)
	named := s.requests[rpc.IDKey(cancellation.ID)]
	if named == nil {
		return false
	}
	for f := range named.flights {
		if f.silenced.Load() {
			continue
		}
		f.silenced.Store(true)
		f.progress.stop()
		f.cancellation = &notification.Message
		if f.Tool() != "" {
			s.barrier.join(f, blocks) // so that a repeat finds what became of it
		}
		f.Interrupt(cancellation)
		s.start(f)
	}
	return true
}

// index lets a cancellation find f by its id.
func (s *stdioSession) index(f *flight) {
	if s.requests != nil && f.IsRequest() {
		s.requests.of(rpc.IDKey(f.ID)).join(f, blocks)
	}
}

// forwardCancellation tells the node only of a request that it was sent. That is
// certain once the request's handler has returned. The caller holds the lock.
func (s *stdioSession) forwardCancellation(f *flight) {
	if notification := f.cancellation; notification != nil && f.sent {
		f.cancellation = nil
		s.enqueue(s.newFlight(*notification, time.Now()))
	}
}

// afterCancel keeps the calls behind a cancelled turn from overtaking it on the way to the node.
func (s *stdioSession) afterCancel(f *flight) {
	s.mu.Lock()
	s.forwardCancellation(f)
	sentAt := f.sentAt
	s.mu.Unlock()
	if f.effect == tools.StartsTurn {
		time.Sleep(rpc.HeadStart - min(time.Since(sentAt), rpc.HeadStart))
	}
}
