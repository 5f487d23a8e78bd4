package conversation

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"clarkcant/internal/wire/rpc"
)

// firstReadLimit is how long the first try at reading the log may take. It is
// above the time for which the transport waits for a node that is down.
const firstReadLimit = 20 * time.Second

// stopGrace is how long the turns that a stop ended have to store their replies. A message that was steered gets none.
const stopGrace = 15 * time.Second

// BriefLimit bounds a read that the caller can do without.
const BriefLimit = time.Second

var errSilent = &rpc.Fault{Code: rpc.OutcomeUnknown, Cause: "the node did not answer a read of the conversation", Next: "Try again"}

// Conversation keeps a Log up to date from the node. It is safe for concurrent use.
type Conversation struct {
	ID   string
	node Node
	// onStored, if set, gets each new message. No part of the log is skipped then.
	onStored func(Stored)

	// mu guards the fields below and those of every Turn. Nothing waits while holding it,
	// and it is the last lock to be taken: a caller may hold its own.
	mu       sync.Mutex
	log      Log
	begun    bool      // the log's End is a position to read on from
	oldPages bool      // its pages have no cursor
	grewAt   time.Time // when the log last gained a message
	reads    int       // how many have begun
	evidence evidence
	// idle is the latest stop after which nothing older is running, and stopping one that ended some turns.
	idle, stopping sentStop
	// turns are ours that the log has yet to tell about.
	turns []*Turn
}

// sentStop is a stop that the node has answered.
type sentStop struct {
	sentAt time.Time
	// after is where the log ended when it was sent.
	after int
}

// Open returns a Conversation of which nothing has been read.
func Open(node Node, id string) *Conversation { return &Conversation{ID: id, node: node} }

// OpenEmpty returns a Conversation that was created just now.
func OpenEmpty(node Node, id string) *Conversation {
	return &Conversation{ID: id, node: node, begun: true}
}

// Log returns what has been read so far.
func (c *Conversation) Log() Log {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.log
}

// NodeQueues reports whether the node makes a streamed message wait for a running turn. An older
// one may end both. Nothing marks that, but the queue is older than the cursor on a page.
func (c *Conversation) NodeQueues() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.oldPages
}

// Forget lets go of the entries up to a position.
func (c *Conversation) Forget(position int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.log.Forget(position)
}

// Refresh reads what the log has gained. A read that meets silence is tried
// again with twice the time, since the page may just be large.
func (c *Conversation) Refresh(ctx context.Context) error {
	for limit := firstReadLimit; ; limit *= 2 {
		bounded, cancel := context.WithTimeoutCause(ctx, limit, errSilent)
		err := c.refreshOnce(bounded)
		cancel()
		if !errors.Is(err, errSilent) || limit >= 4*firstReadLimit {
			return err
		}
	}
}

// RefreshBriefly is for a caller that has something to hand over, and can do without the read.
func (c *Conversation) RefreshBriefly(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, BriefLimit)
	defer cancel()
	_ = c.refreshOnce(ctx)
}

func (c *Conversation) refreshOnce(ctx context.Context) error {
	// The evidence is taken first, so that the log is newer than it.
	before := c.beginRead()
	err := c.readToEnd(ctx)
	if fault, ok := errors.AsType[*rpc.Fault](err); ok && fault.TooLarge && c.onStored == nil {
		err = c.skipLargePage(ctx, err)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	isNewest := before.read > c.evidence.read
	switch {
	case Lasting(err):
		c.evidence.unreadable = err
	case err == nil && isNewest:
		c.evidence = before.evidence
		c.log.Settle(before.settled)
	}
	c.turns = slices.DeleteFunc(c.turns, (*Turn).noteReadLocked)
	return err
}

// readStart is what was known as a read began.
type readStart struct {
	evidence
	// settled is the position up to which that shows that no turn is running.
	settled int
}

func (c *Conversation) beginRead() readStart {
	refusedAt, nodeWasOff := c.node.LastRefused()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reads++
	if c.stopping.sentAt.After(c.idle.sentAt) && time.Since(c.stopping.sentAt) >= stopGrace {
		c.idle = c.stopping
	}
	start := readStart{
		evidence: evidence{read: c.reads, readAt: time.Now(), refusedAt: refusedAt, nodeWasOff: nodeWasOff, idleAt: c.idle.sentAt},
		settled:  c.idle.after,
	}
	if nodeWasOff && refusedAt.After(c.grewAt) {
		start.settled = c.log.End // no turn outlives the node, whoever began it
	}
	return start
}

// readToEnd goes straight to the newest page when a backlog fills the first, unless a reply of ours may lie between.
func (c *Conversation) readToEnd(ctx context.Context) error {
	query := Query{After: Newest}
	c.mu.Lock()
	if c.begun {
		query.After = c.log.End
	}
	c.mu.Unlock()
	for page, err := range Pages(ctx, c.node, c.ID, query) {
		if err == nil {
			err = c.add(page)
		}
		if err != nil {
			return err
		}
		if !page.Last && page.Cursor != nil && c.maySkip() {
			return c.readNewest(ctx)
		}
	}
	return nil
}

func (c *Conversation) readNewest(ctx context.Context) error {
	page, err := ReadPage(ctx, c.node, c.ID, Query{After: Newest})
	if err != nil {
		return err
	}
	return c.add(page)
}

func (c *Conversation) maySkip() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.onStored == nil && !slices.ContainsFunc(c.turns, func(t *Turn) bool { return len(t.statusLocked().ReplyAt) == 0 })
}

func (c *Conversation) add(page Page) error {
	messages, err := page.Messages()
	if err != nil {
		return err
	}
	now := c.node.Now()
	c.mu.Lock()
	if len(messages) > 0 {
		c.oldPages = page.Cursor == nil
	}
	added := c.log.Add(messages, page.Start, now)
	c.begun = true
	if len(added) > 0 {
		c.grewAt = time.Now()
	}
	c.mu.Unlock()
	for _, stored := range added {
		if c.onStored != nil {
			stored.Raw = page.Raw[stored.Position-page.Start-1]
			c.onStored(stored)
		}
	}
	return nil
}

// skipLargePage passes over what is too large to read, so that it does not block the conversation for ever.
func (c *Conversation) skipLargePage(ctx context.Context, tooLarge error) error {
	// The node clamps the cursor to its newest message.
	end, err := c.node.Read(ctx, c.ID, Query{After: math.MaxInt32})
	if err != nil || end.Cursor == nil || end.Cursor.End >= math.MaxInt32 {
		return tooLarge
	}
	last := Page{Start: end.Cursor.End}
	for _, count := range []int{8, 2, 1} {
		if page, err := ReadPage(ctx, c.node, c.ID, Query{After: max(end.Cursor.End-count, 0)}); err == nil {
			last = page
			break
		}
	}
	c.mu.Lock()
	c.log.tooLarge = last.Start
	c.mu.Unlock()
	return c.add(last)
}

// ExpectStop is called before a stop is sent. Its result takes the node's answer: whether a turn was running.
func (c *Conversation) ExpectStop() (answered func(stopped bool)) {
	stop := sentStop{sentAt: time.Now(), after: c.Log().End}
	return func(stopped bool) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if stopped {
			c.log.stopped = max(c.log.stopped, stop.after)
			c.stopping = stop
		} else {
			c.idle = stop
		}
	}
}
