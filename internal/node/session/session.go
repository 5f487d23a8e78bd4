// Package session is one AI client's dealings with a node's conversations. On top
// of package conversation it chooses a message's route, recognises a repeat, and
// remembers what the client has been given.
//
// Send takes a message and waits for what comes of it (send.go). Collect takes up a
// wait that ended early (collect.go). Both end in a Report of all that is new (deliver.go),
// which is whatever seen.go does not hold.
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
	// It is taken before the lock of a Conversation or a Watch, which never call back.
	mu      sync.Mutex
	records map[string]*record
	byUse   list.List // of *record, least recently used first
	// opened holds the newest conversation that was created for each message.
	opened map[identity]*record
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
		isUncollected := func(t *turn) bool { return t.Adopted == nil && !t.stopped && !r.hasSeenEndLocked(t, t.Status()) }
		if slices.ContainsFunc(r.turns, isUncollected) {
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

// MarkShown notes that a result shows the positions after start, up to end.
func (s *Session) MarkShown(id string, start, end int) Receipt {
	r := s.hold(id, conversation.Open)
	defer r.release()
	s.mu.Lock()
	defer s.mu.Unlock()
	shown := &contents{positions: spans{}.with(span{start, end})}
	r.seen.give(shown)
	return Receipt{record: r, contents: shown}
}

// hold returns a conversation's record, and keeps it until release. open is used if there is none.
func (s *Session) hold(id string, open func(conversation.Node, string) *conversation.Conversation) *record {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.records[id]
	if r == nil {
		s.forgetOldestLocked()
		r = &record{session: s, conversation: open(s.Node, id)}
		r.watch = r.conversation.Watch(s.Work, conversation.Activity{})
		r.element = s.byUse.PushBack(r)
		s.records[id] = r
	}
	s.byUse.MoveToBack(r.element)
	r.users++
	return r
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
		delete(s.records, r.conversation.ID)
		s.byUse.Remove(element)
		return
	}
}
