package conversation

import (
	"context"
	"slices"
	"time"

	"clarkcant/internal/node/timeline"
)

// report hands over what the client has not seen, and stops counting the caller
// among the waiters of t, which may be nil.
func (c *thread) report(ctx context.Context, t *turn, failure error) Report {
	page, err := c.fetchMissing(ctx, t)
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil && c.hasNewsLocked() { // a quotation of the last reply can be done without
		failure = err
	}
	return c.handOverLocked(t, page, failure)
}

func (c *thread) isNewsLocked(stored *item) bool {
	return !c.shown.has(stored.Position) && (!stored.unrelated || !c.options.OwnOnly)
}

// wantedLocked returns the items for a report: the news, or else the last reply.
func (c *thread) wantedLocked(t *turn) (wanted []*item, isNews bool) {
	for _, stored := range c.items {
		if c.isNewsLocked(stored) {
			wanted = append(wanted, stored)
		}
	}
	if len(wanted) > 0 || len(c.unanswered) > 0 || (t != nil && !c.seenLocked(t)) {
		return wanted, true
	}
	for _, stored := range slices.Backward(c.items) {
		isOurs := stored.Kind != FromHost || (t != nil && slices.Contains(t.replyAt, stored.Position))
		if isOurs && c.shown.has(stored.Position) {
			return []*item{stored}, false
		}
	}
	return nil, false
}

// fetched is a page that was read again for the messages that a thread did not keep.
type fetched struct {
	Page
	messages []timeline.Message
}

func (f *fetched) messageOf(stored *item) (_ timeline.Message, found bool) {
	if i := stored.Position - f.Start - 1; stored.size == 0 && i >= 0 && i < len(f.messages) {
		return f.messages[i], true
	}
	return stored.Message, stored.size > 0
}

// fetchMissing reads the messages that a report needs and the thread does not hold.
func (c *thread) fetchMissing(ctx context.Context, t *turn) (page fetched, err error) {
	after, mustLook := c.firstMissing(t)
	if after == Newest && !mustLook {
		return page, nil
	}
	// A call that has waited to its limit still gets a moment to bring what is stored.
	extended, cancel := context.WithCancelCause(c.life)
	defer cancel(nil)
	defer context.AfterFunc(ctx, func() { time.AfterFunc(briefLimit/2, func() { cancel(context.Cause(ctx)) }) })()
	if mustLook {
		if err := c.look(extended, false); err != nil {
			return page, err
		}
		after, _ = c.firstMissing(t)
	}
	if after == Newest {
		return page, nil
	}
	bounded, stop := context.WithTimeoutCause(extended, 2*lookLimit, errSilent)
	defer stop()
	if page.Page, err = readPage(bounded, c.node, c.id, Query{After: after}); err == nil {
		page.messages, err = page.Messages()
	}
	return page, err
}

// firstMissing returns the position to read after, or Newest if nothing is missing.
// mustLook says that the log is half read, or that the turn's reply is neither held nor found there.
func (c *thread) firstMissing(t *turn) (after int, mustLook bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	after = Newest
	wanted, _ := c.wantedLocked(t)
	for _, stored := range wanted {
		isReply := t != nil && slices.Contains(t.replyAt, stored.Position)
		switch {
		case stored.size > 0 || (isReply && t.holdsReply()):
		case after == Newest, isReply && stored.Position > after+pageSize:
			after = stored.Position - 1
		}
	}
	if t == nil || t.unfinished() {
		return after, false
	}
	// A report holds one large answer at most, or two reports could wait for each other's memory.
	if (after != Newest || c.halfRead) && len(t.response.Body) > keptBytes {
		t.response.dropBody()
	}
	unplaced := t.findable && t.err == nil && t.state == Ended && len(t.replyAt) == 0 && !t.holdsReply()
	return after, unplaced || c.halfRead
}

func (t *turn) holdsReply() bool { return t.response.Whole || t.response.Reply != nil }
