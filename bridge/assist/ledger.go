package assist

import (
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/rpc"
)

// What is kept is bounded. A reply that is dropped is still found in the conversation.
const (
	maxOpenTurns = 256
	maxKeptTurns = 256
	maxKeptBytes = 32 << 20
)

// ledger remembers the newest turn of each conversation, and what the client has been told of it.
type ledger struct {
	mu        sync.Mutex
	newest    map[string]*turn
	open      int
	kept      []*turn // finished, oldest first
	keptBytes int
}

// standing is what the client knows of a turn. The ledger's lock guards it.
type standing struct {
	overdue     bool // a call for it got "still working" or timed out, so a repeat is no new message
	stopped     bool
	dropped     bool      // it is no longer kept
	deliveredAt time.Time // of its reply or final failure
	deliveredTo jsontext.Value

	// For a turn whose result comes later:
	shown []string // ids of the messages that wait_for_reply has returned
	told  []string // the replies to later messages, which are not that result
	// background is an earlier turn whose result has not been seen.
	background *turn
}

// owes reports whether a call read at that time can still be given the reply. Two that wait at once both can.
func (s standing) owes(readAt time.Time) bool {
	return s.deliveredAt.IsZero() || s.deliveredAt.After(readAt)
}

func (s *standing) deliver(id jsontext.Value) { s.deliveredAt, s.deliveredTo = time.Now(), id.Clone() }

// find returns the turn that a call may concern: the conversation's, or with
// none named, an overdue one that opened a conversation with the same message.
func (l *ledger) find(conversation string, m message) (*turn, standing) {
	l.mu.Lock()
	defer l.mu.Unlock()
	found := l.newest[conversation]
	if conversation == "" {
		for _, t := range l.newest {
			if t.created && t.standing.overdue && m.repeats(t.message) && (found == nil || t.began.After(found.began)) {
				found = t
			}
		}
	}
	if found == nil {
		return nil, standing{}
	}
	return found, found.standing
}

// admit counts a new turn, unless too many are open.
func (l *ledger) admit() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open >= maxOpenTurns {
		return false
	}
	l.open++
	return true
}

// enter records t once its conversation is known, and returns the turn that it replaces.
func (l *ledger) enter(t *turn) (previous *turn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.newest == nil {
		l.newest = map[string]*turn{}
	}
	previous, l.newest[t.conversation] = l.newest[t.conversation], t
	return previous
}

// keep notes that t has finished, and drops the oldest turns past the bounds.
func (l *ledger) keep(t, previous *turn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if previous != nil && !previous.standing.dropped {
		l.inherit(t, previous)
	}
	l.open--
	l.kept, l.keptBytes = append(l.kept, t), l.keptBytes+t.size
	for len(l.kept) > maxKeptTurns || l.keptBytes > maxKeptBytes {
		oldest := l.kept[0]
		l.kept[0], l.kept, l.keptBytes = nil, l.kept[1:], l.keptBytes-oldest.size
		oldest.standing.dropped, oldest.standing.background = true, nil
		if l.newest[oldest.conversation] == oldest {
			delete(l.newest, oldest.conversation)
		}
	}
}

// inherit keeps t from hiding a reply that the client is still owed.
func (l *ledger) inherit(t, previous *turn) {
	owed := previous.standing.deliveredAt.IsZero()
	if owed && !t.arrived && l.newest[t.conversation] == t {
		l.newest[t.conversation] = previous
		return
	}
	background := previous.standing.background
	if owed && previous.finished() && previous.deferred() {
		background = previous
	}
	if background != nil && !background.standing.dropped && background.standing.deliveredAt.IsZero() {
		t.standing.background = background
		background.standing.told = append(background.standing.told, t.outcome.text())
	}
}

// update changes t's standing, and returns it.
func (l *ledger) update(t *turn, change func(*standing)) standing {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&t.standing)
	return t.standing
}

// running returns the open turns that a stop would end.
func (l *ledger) running(conversation string, all bool) (open []*turn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, t := range l.newest {
		if (all || t.conversation == conversation) && !t.finished() {
			open = append(open, t)
		}
	}
	return open
}

// markStopped lets a new message follow a stop at once, and keeps a repeat from collecting the cut-off reply.
func (l *ledger) markStopped(stop result, turns ...*turn) {
	for _, t := range turns {
		l.update(t, func(s *standing) { s.stopped = s.stopped || stop.structured.Get("stopped").Kind() != 'f' })
	}
}

// recall takes back a delivery that crossed with the client's cancellation, and so was never seen.
func (l *ledger) recall(cancellation *rpc.Cancellation) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, t := range l.newest {
		if s := &t.standing; rpc.SameID(s.deliveredTo, cancellation.ID) {
			s.overdue, s.deliveredAt, s.deliveredTo, s.shown = s.overdue || cancellation.TimedOut(), time.Time{}, nil, nil
		}
	}
}

// uncollected returns the conversations whose replies nobody has collected.
func (l *ledger) uncollected() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	var uncollected []string
	for conversation, t := range l.newest {
		if t.wasSent() && t.standing.deliveredAt.IsZero() && !t.standing.stopped {
			uncollected = append(uncollected, conversation)
		}
	}
	slices.Sort(uncollected)
	return uncollected
}
