package conversation

import (
	"context"
	"errors"
	"slices"
	"time"

	"clarkcant/internal/node/timeline"
)

// approvalWait is how long a call stays for the person's decision. Its client may not have told them yet.
const approvalWait = 45 * time.Second

// ErrNoTurn is Collect's error under OwnOnly, for a conversation that we have not written to.
var ErrNoTurn = errors.New("this client has sent nothing to that conversation")

// Expected is what the client can still wait for.
type Expected int

const (
	Nothing Expected = iota
	// OwnTurn is ours, and another call is waiting for it.
	OwnTurn
	// DeferredResult is that of a turn of ours.
	DeferredResult
	// CarryingOn is a turn that the host began, as after an approval.
	CarryingOn
	// Approval is the person's decision.
	Approval
	// OtherTurn is someone else's.
	OtherTurn
)

// Collect waits until there is something that the client has not seen, or nothing
// more to expect, or ctx ends. It sends Clark nothing. In a conversation that we
// have not written to, it takes the newest message of our origin for ours.
func (e *Engine) Collect(ctx context.Context, conversation string) Report {
	c := e.hold(conversation)
	defer c.release()
	began := time.Now()
	var failure error
	for pace, looked := (Backoff{Longest: waitingPause}), false; ; looked = true {
		c.mu.Lock()
		t := c.turn
		if t == nil && c.options.OwnOnly {
			c.mu.Unlock()
			return Report{Conversation: conversation, Err: ErrNoTurn}
		}
		over := looked && (ctx.Err() != nil || c.collectedLocked(began, failure))
		switch {
		case t != nil && t.senders > 0:
			t, over = nil, looked && ctx.Err() != nil // its reply belongs to the call that sent it
		case t == nil && !c.searched && !over:
			// What a stop or a held-back message read was taken for history, so read it again.
			c.position, c.caughtUp, c.prompts, c.cards, c.items, c.others = Newest, false, nil, nil, nil, nil
		}
		running, hasNews := t != nil && t.unfinished(), c.hasNewsLocked()
		if t != nil && (running || over) {
			t.waiters++
			c.watchLocked(t)
		}
		c.mu.Unlock()

		switch {
		case running:
			return c.report(ctx, t, c.await(ctx, t))
		case over:
			return c.report(ctx, t, failure)
		case looked && !pace.Wait(ctx):
			continue
		}
		if hasNews {
			failure = c.lookBriefly(ctx)
		} else if err := c.look(ctx, true); ctx.Err() == nil || !looked {
			failure = err
		}
	}
}

func (c *thread) hasNewsLocked() bool {
	return (c.turn != nil && !c.seenLocked(c.turn)) || len(c.unanswered) > 0 || slices.ContainsFunc(c.items, c.isNewsLocked)
}

// collectedLocked reports whether a Collect that began at that time has waited enough.
func (c *thread) collectedLocked(began time.Time, failure error) bool {
	expected, _ := c.expectedLocked()
	waited := time.Since(began)
	switch {
	case c.turn != nil && !c.seenLocked(c.turn), Lasting(failure):
		return true
	case c.hasNewsLocked() && expected != CarryingOn: // a receipt is followed by what it is for
		return true
	case failure != nil:
		return !c.limited() && waited >= downLimit // the node may be restarting
	case expected == Approval:
		return waited >= approvalWait
	}
	return expected == Nothing || (expected == OtherTurn && c.turn != nil) || (!c.limited() && waited >= LongWait)
}

func (c *thread) expectedLocked() (_ Expected, since time.Time) {
	running := c.busyLocked()
	switch {
	case c.turn != nil && c.turn.unfinished():
		return OwnTurn, c.turn.began
	case running != nil && running.byHost:
		return CarryingOn, c.localTime(running.At)
	case len(c.deferred) > 0:
		return DeferredResult, c.deferred[0].began
	case slices.ContainsFunc(c.cards, func(card timeline.Block) bool {
		return card.Type == timeline.ApprovalCard && !card.Expired(c.node.Now())
	}):
		return Approval, time.Time{}
	case running != nil:
		return OtherTurn, c.localTime(running.At)
	}
	return Nothing, time.Time{}
}

// MarkShown notes that the client has read a page for itself. It returns a function that takes that back.
func (e *Engine) MarkShown(conversation string, page Page) (takeBack func()) {
	c := e.hold(conversation)
	defer c.release()
	e.mu.Lock()
	readsOn := c.turn != nil && page.Start <= c.position && c.position < page.End
	e.mu.Unlock()
	if readsOn {
		_ = c.record(&page, false) // it tells whether our reply was among them; the next look meets any fault
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	added := spans{}.with(span{page.Start, page.End}).without(c.shown...)
	c.shown = c.shown.with(added...)
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		c.shown = c.shown.without(added...)
	}
}
