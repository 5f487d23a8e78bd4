// Package conversation sends messages to Clark and finds their replies, for
// assist and the shell alike.
//
// A conversation is an append-only log on the node, which other writers share.
// The log is the truth, and our request is only the quickest way to hear of it.
// So the Engine keeps two things for each conversation: what its client has seen
// of the log, and the state of our turn.
//
// Engine.Send takes a message and waits for what comes of it. Engine.Collect
// takes up a wait that ended early. Pages, Tail, Recent and Follow only read.
package conversation

import (
	"container/list"
	"context"
	"slices"
	"sync"
	"time"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/sys/workers"
)

const (
	// maxThreads is how many conversations are remembered. One that is forgotten is read afresh.
	maxThreads = 1024
	// MaxOpenTurns is how many requests may be open at once.
	MaxOpenTurns = 256
)

// Options say how the Node's route behaves, and what its client may be told.
type Options struct {
	// Origin is what the node records on our messages, such as "mcp".
	Origin string
	// Interrupts says that a message cuts off a running turn, so ours must wait for one.
	Interrupts bool
	// JoinsRepeats suits a model, which sends a message again when it got no reply. A person means it.
	JoinsRepeats bool
	// OwnOnly keeps everything but this engine's own turns from the client.
	OwnOnly bool
	// Limited, if set, reports whether callers' contexts bound their waits. If they do
	// not, the engine itself ends a wait that has no end in sight.
	Limited func() bool
}

// Engine is safe for concurrent use.
type Engine struct {
	node    Node
	options Options
	// life outlasts the calls whose turns it carries.
	life context.Context
	end  context.CancelFunc

	// mu guards the fields below, every thread and every turn. Nothing waits while
	// holding it. Methods named ...Locked need it held.
	mu        sync.Mutex
	threads   map[string]*thread
	byUse     list.List // of *thread, least recently used first
	openTurns int
	workers   workers.Pool
}

// New returns an Engine, which the caller closes.
func New(node Node, options Options) *Engine {
	e := &Engine{node: node, options: options, threads: map[string]*thread{}}
	e.life, e.end = context.WithCancel(context.Background())
	return e
}

// Close lets go of the open requests. The node finishes their turns and stores them.
func (e *Engine) Close() {
	e.end()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.workers.Close()
}

// Uncollected returns the conversations in which the client has not seen how our turn ended.
func (e *Engine) Uncollected() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	var ids []string
	for id, c := range e.threads {
		if t := c.turn; t != nil && !t.adopted && t.outcome != NotSent && t.client != stoppedIt && !c.seenLocked(t) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// RunningSince returns when our running turn in a conversation began, if there is one.
func (e *Engine) RunningSince(conversation string) (began time.Time, running bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if c := e.threads[conversation]; c != nil && c.turn != nil && c.turn.state == Running {
		return c.turn.began, true
	}
	return time.Time{}, false
}

func (e *Engine) limited() bool { return e.options.Limited != nil && e.options.Limited() }

// thread is what we know of one conversation.
type thread struct {
	*Engine
	id      string
	element *list.Element
	users   int // calls and goroutines that hold it

	// What has been read of the log.
	position int  // Newest until the first page
	halfRead bool // the latest page was not the last
	caughtUp bool // it has been read to its end once, and all that follows is news
	prompts  prompts
	cards    []timeline.Block // open questions and approvals
	status   int              // of the latest HTTP response
	settled  int              // no message up to this position is running

	// What the client has seen.
	searched   bool    // the log was searched for a message of an earlier process
	items      []*item // stored for us, oldest first
	others     spans   // stored, and only to be counted
	shown      spans
	unanswered []*turn // earlier turns that ended without a reply, unknown to the client

	turn     *turn   // our newest
	deferred []*turn // waiting for a result
}

// hold returns a conversation's thread, and keeps it until release.
func (e *Engine) hold(id string) *thread {
	e.mu.Lock()
	defer e.mu.Unlock()
	c := e.threads[id]
	if c == nil {
		e.forgetOldestLocked()
		c = &thread{Engine: e, id: id, position: Newest}
		c.element, e.threads[id] = e.byUse.PushBack(c), c
	}
	e.byUse.MoveToBack(c.element)
	c.users++
	return c
}

func (c *thread) release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.users--
}

func (e *Engine) forgetOldestLocked() {
	for element := e.byUse.Front(); element != nil && len(e.threads) >= maxThreads; element = element.Next() {
		if c := element.Value.(*thread); c.users == 0 {
			delete(e.threads, c.id)
			e.byUse.Remove(element)
			return
		}
	}
}

// busyLocked returns the oldest message whose turn is running, or nil.
func (c *thread) busyLocked() *Prompt {
	return c.prompts.first(func(p *Prompt) bool { return p.open && p.runningAt(c.node.Now()) })
}

// localTime turns one of the node's stamps into our own clock's time.
func (e *Engine) localTime(stamp time.Time) time.Time { return time.Now().Add(stamp.Sub(e.node.Now())) }
