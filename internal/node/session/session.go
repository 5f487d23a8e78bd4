// Package session is one AI client's dealings with a node's conversations. On top
// of package conversation it chooses a message's route, recognises a repeat, and
// remembers what the client has been given.
//
// Send takes a message and waits for what comes of it (send.go). Collect takes up a
// wait that ended early (collect.go). Both end in a Report of all that is new (deliver.go).
package session

import (
	"container/list"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"clarkcant/internal/node/conversation"
)

// maxConversations is how many are remembered. One that is forgotten is read afresh.
const maxConversations = 1024

// Node is the way to the node that carries everything but a queued message. A message sent by it cuts off a running turn.
type Node interface {
	conversation.Node
	Create(ctx context.Context, title string) (id string, err error)
}

// Options configure a Session.
type Options struct {
	Node Node
	// Stream never cuts off a turn: the node runs the message, queues it or steers it.
	Stream conversation.Sender
	Work   conversation.ActivitySource
	// OwnOnly keeps everything but this session's own turns from the client.
	OwnOnly bool
	// Limited reports whether callers' contexts bound their waits. If they do
	// not, the session itself ends a wait that has no end in sight.
	Limited func() bool
}

// Session is safe for concurrent use.
type Session struct {
	Options
	openRequests atomic.Int64

	// mu guards the fields below, and those of every record and turn.
	// Nothing waits while holding it. Methods named ...Locked need it held.
	mu      sync.Mutex
	records map[string]*record
	byUse   list.List // of *record, least recently used first
	// opened holds the newest conversation that was created for each message.
	opened map[identity]*record
}

// record is what a session knows of one conversation.
type record struct {
	*conversation.Conversation
	session  *Session
	element  *list.Element
	users    int      // the calls that hold it
	openedBy identity // the message that it was created for, if any

	// begun says that the client has written or waited here. What was stored before that is not news.
	begun bool
	// historyEnd is the position at which it did so, and historyTime the node's latest time by then.
	historyEnd  int
	historyTime time.Time
	// delivered holds the positions that the client has been given, or told the count of.
	delivered spans
	// ours holds the positions of our messages, and of what the host stored for them.
	ours spans
	// turns are oldest first. One that the client has seen end is dropped when the next begins.
	turns []*turn
	watch *conversation.Watch
	// toldOf holds the approvals and the ends of work that the client has heard of.
	toldOf map[event]bool
	// workingFor is our first turn whose work may still be going on, or nil.
	workingFor *turn
	// ownSince is the node's time at that turn, and hasOwnWork says that something has begun since. They serve OwnOnly.
	ownSince   time.Time
	hasOwnWork bool
	// caveats hold what the log has since shown about replies that were already given.
	caveats []string
}

// turn is a conversation.Turn, and what the client knows of it.
type turn struct {
	*conversation.Turn
	// sent is its message. asked is what the client sent, which differs for an answer that the person gave in a form.
	sent, asked identity
	// first says that the client had neither written nor waited here before.
	first bool
	// streamed says that it went by the stream route.
	streamed bool
	// callers counts the calls that came with the message. Its reply belongs to them.
	callers int
	// told is the state that the client last heard of, at toldAt.
	told   conversation.State
	toldAt time.Time
	// gave is what telling of it added to the delivered positions, and so all that taking that back removes.
	gave spans
	// givenEarly says that its reply was delivered before its position was known.
	givenEarly bool
	// repeatableFrom is when the same words begin to count as a retry. Before that, the client meant to send them twice.
	repeatableFrom time.Time
	// stopped says that the client stopped it, so the same message again is a new one.
	stopped bool
	// cancelStop, if set, calls off the stop that waits for a safe moment.
	cancelStop context.CancelFunc
	// workNoted says that it has ended, and any work that it began is watched.
	workNoted bool
}

// New returns a Session, which the caller closes.
func New(options Options) *Session {
	return &Session{Options: options, records: map[string]*record{}, opened: map[identity]*record{}}
}

// Close lets go of the open requests, whose turns the node finishes and stores.
// It returns the conversations in which the client has not seen how our turn ended.
func (s *Session) Close() (uncollected []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, r := range s.records {
		if slices.ContainsFunc(r.turns, func(t *turn) bool { return t.Adopted == nil && !t.stopped && !r.seenLocked(t, t.Status()) }) {
			uncollected = append(uncollected, id)
		}
		r.closeTurnsLocked()
	}
	slices.Sort(uncollected)
	return uncollected
}

// RunningSince returns when our running turn in a conversation began, if there is one.
func (s *Session) RunningSince(id string) (began time.Time, running bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.records[id]; r != nil {
		if t := r.runningLocked(); t != nil {
			return t.Began, true
		}
	}
	return time.Time{}, false
}

// MarkShown notes that the client has read the positions after start, up to end. Its result takes that back.
func (s *Session) MarkShown(id string, start, end int) (takeBack func()) {
	r := s.hold(id, conversation.Open)
	defer r.release()
	s.mu.Lock()
	defer s.mu.Unlock()
	added := spans{}.with(span{start, end}).without(r.delivered...)
	r.delivered = r.delivered.with(added...)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		r.delivered = r.delivered.without(added...)
	}
}

// hold returns a conversation's record, and keeps it until release. open is used if there is none.
func (s *Session) hold(id string, open func(conversation.Node, string) *conversation.Conversation) *record {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.records[id]
	if r == nil {
		s.forgetOldestLocked()
		r = &record{Conversation: open(s.Node, id), session: s, toldOf: map[event]bool{}}
		r.watch = r.Watch(s.Work, conversation.Activity{})
		r.element, s.records[id] = s.byUse.PushBack(r), r
	}
	s.byUse.MoveToBack(r.element)
	r.users++
	return r
}

func (r *record) release() {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	r.users--
}

func (s *Session) forgetOldestLocked() {
	for element := s.byUse.Front(); element != nil && len(s.records) >= maxConversations; element = element.Next() {
		r := element.Value.(*record)
		if r.users > 0 || r.runningLocked() != nil {
			continue
		}
		r.closeTurnsLocked()
		if s.opened[r.openedBy] == r {
			delete(s.opened, r.openedBy)
		}
		delete(s.records, r.ID)
		s.byUse.Remove(element)
		return
	}
}

func (r *record) closeTurnsLocked() {
	for _, t := range r.turns {
		t.Close()
	}
}

// runningLocked returns our newest turn that is running, or nil.
func (r *record) runningLocked() *turn {
	for _, t := range slices.Backward(r.turns) {
		if t.Status().State == conversation.Running {
			return t
		}
	}
	return nil
}

// seenLocked reports whether the client knows how the turn ended or was deferred, from us or from reading the conversation.
func (r *record) seenLocked(t *turn, status conversation.Status) bool {
	if len(status.ReplyAt) > 0 {
		return t.givenEarly || r.delivered.has(status.ReplyAt[len(status.ReplyAt)-1])
	}
	return status.State != conversation.Running && t.told == status.State
}
