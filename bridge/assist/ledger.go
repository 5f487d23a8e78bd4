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
	closed    bool
}

// standing is what the client knows of a turn. The ledger's lock guards it.
type standing struct {
	overdue     bool // a call for it got "still working" or timed out, so a repeat is no new message
	stopped     bool
	deliveredAt time.Time
	deliveredTo jsontext.Value
	shown       []string // ids of the later messages that wait_for_reply has returned
	settled     bool     // wait_for_reply has found all that was to come
}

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

// admit counts a new turn and calls start, unless too many are open.
func (l *ledger) admit(start func()) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || l.open >= maxOpenTurns {
		return false
	}
	l.open++
	start()
	return true
}

// enter records t once its conversation is known.
func (l *ledger) enter(t *turn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.newest == nil {
		l.newest = map[string]*turn{}
	}
	l.newest[t.conversation] = t
}

// keep notes that t has finished, and drops the oldest turns past the bounds.
func (l *ledger) keep(t *turn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open--
	l.kept, l.keptBytes = append(l.kept, t), l.keptBytes+t.size
	for len(l.kept) > maxKeptTurns || l.keptBytes > maxKeptBytes {
		oldest := l.kept[0]
		l.kept[0], l.kept, l.keptBytes = nil, l.kept[1:], l.keptBytes-oldest.size
		if l.newest[oldest.conversation] == oldest {
			delete(l.newest, oldest.conversation)
		}
	}
}

// update changes t's standing, and returns it.
func (l *ledger) update(t *turn, change func(*standing)) standing {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&t.standing)
	return t.standing
}

// markStopped lets a new message follow a stop at once, before the stopped turn has answered.
func (l *ledger) markStopped(conversation string, all bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, t := range l.newest {
		if (all || t.conversation == conversation) && !t.finished() {
			t.standing.stopped = true
		}
	}
}

// recall takes back a delivery that crossed with the client's cancellation, and so was never seen.
func (l *ledger) recall(cancellation *rpc.Cancellation) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, t := range l.newest {
		if s := &t.standing; rpc.SameID(s.deliveredTo, cancellation.ID) {
			*s = standing{overdue: s.overdue || cancellation.TimedOut(), stopped: s.stopped}
		}
	}
}

// close admits no more turns, and returns the conversations whose replies nobody has collected.
func (l *ledger) close() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	var uncollected []string
	for conversation, t := range l.newest {
		if t.wasSent() && t.standing.deliveredAt.IsZero() && !t.standing.stopped {
			uncollected = append(uncollected, conversation)
		}
	}
	slices.Sort(uncollected)
	return uncollected
}
