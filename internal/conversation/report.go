package conversation

import (
	"context"
	"slices"
	"time"

	"clarkcant/internal/timeline"
)

// maxReport is how much text one Report hands over beside the turn's own reply. The rest is counted.
const maxReport = 4 << 20

// Report is what the client is told by one call. What it holds counts as seen from then on.
// The caller closes it.
type Report struct {
	Conversation string
	// Turn is our turn. It is nil if the client has already seen how that ended.
	Turn *Turn
	// Joined says that the message repeated an earlier one, and was not sent again.
	Joined bool
	// Stored holds our earlier replies, Clark's carrying on and the host's messages, oldest first.
	Stored []Entry
	// Unanswered holds our earlier turns that ended without a reply, unknown to the client.
	Unanswered []Turn
	// Unread counts other people's messages, and any backlog.
	Unread Unread
	// Delivered is the last reply, when there is nothing new.
	Delivered *Entry
	// Open holds the questions and approvals that were open when the log was last read.
	Open []timeline.Block

	// Expected is what else may come, and Since when it began, if that is known.
	Expected Expected
	Since    time.Time
	// Err is the latest failure to read the log.
	Err error
	// Status is that of the latest HTTP response about the conversation, for logging.
	Status int

	// TakeBack, if set, makes all of it unseen again, for a Report that did not reach the client.
	TakeBack func()

	releasePage func()
}

// Close frees the Report's share of the memory for large answers, and drops its Turn's Body.
func (r *Report) Close() {
	if r.releasePage != nil {
		r.releasePage()
		r.releasePage = nil
	}
	if r.Turn != nil && r.Turn.Source != nil {
		r.Turn.Source.Release()
		r.Turn.Body, r.Turn.Source = nil, nil
	}
}

// Absorb takes over what an earlier Report held besides its Turn, for a caller that hands over both as one.
func (r *Report) Absorb(earlier *Report) {
	r.Stored, r.Unanswered = append(earlier.Stored, r.Stored...), append(earlier.Unanswered, r.Unanswered...)
	if earlier.Unread.Count > 0 {
		r.Unread = Unread{Count: earlier.Unread.Count + r.Unread.Count, After: earlier.Unread.After}
	}
}

// Unread is a number of messages, the first of which follows the position After.
type Unread struct{ Count, After int }

// Turn is where a turn of ours stands.
type Turn struct {
	State   State
	Outcome Outcome
	// Quote is the start of its message, and Began when that was sent.
	Quote string
	Began time.Time
	// Before is the position after which all that belongs to it is stored.
	Before int

	// Resolution and TaskID are the node's, or what the stored reply amounts to.
	Resolution, TaskID string
	// Body is the node's own answer, if the request brought one.
	Body   []byte
	Source Source
	// Reply holds the turn's messages, unless Body was Whole.
	Reply []timeline.Message
	// Cause is why a turn Failed, in the node's words; Err is why, if it gave none, or why it is NotSent or Lost.
	Cause string
	Err   error

	// Adopted says that an earlier process sent the message.
	Adopted bool
	// Inferred says that the reply is tied to the message only by order.
	Inferred bool
}

func (t *turn) view() Turn {
	view := Turn{State: t.state, Outcome: t.outcome, Quote: quote(t.message.Text), Began: t.began, Before: t.before,
		Resolution: t.response.Resolution, TaskID: t.response.TaskID, Cause: t.cause, Adopted: t.adopted, Inferred: t.inferred}
	if !t.unfinished() {
		view.Err = t.err
	}
	return view
}

// report hands over what the client has not seen, and stops counting the caller
// among the waiters of t, which may be nil.
func (c *thread) report(ctx context.Context, t *turn, failure error) Report {
	if ctx.Err() != nil {
		// A call that has waited to its limit still gets a moment to bring what is stored.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(c.life, briefLimit/2)
		defer cancel()
	}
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
	after, unplaced := c.firstMissing(t)
	if unplaced {
		if err := c.look(ctx, false); err != nil {
			return page, err
		}
		after, _ = c.firstMissing(t)
	}
	if after == Newest {
		return page, nil
	}
	if page.Page, err = readPage(ctx, c.node, c.id, Query{After: after}); err == nil {
		page.messages, err = page.Messages()
	}
	return page, err
}

// firstMissing returns the position to read after, or Newest if nothing is missing.
// unplaced says that the turn's reply is not held, and has yet to be found in the log.
func (c *thread) firstMissing(t *turn) (after int, unplaced bool) {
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
	if after != Newest && len(t.response.Body) > keptBytes {
		t.response.dropBody()
	}
	return after, t.findable && t.err == nil && t.state == Ended && len(t.replyAt) == 0 && !t.holdsReply()
}

func (t *turn) holdsReply() bool { return t.response.Whole || t.response.Reply != nil }
