package session

import (
	"context"
	"slices"
	"time"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
)

// Report is what the client is told by one call. What it holds counts as seen from then on.
type Report struct {
	Conversation string
	// Turn is our turn. It is nil if the client has already seen how that ended.
	Turn *Turn
	// Joined says that the message repeated an earlier one, and was not sent again.
	Joined bool
	// Stored holds our earlier replies, Clark's carrying on and the host's messages, oldest first.
	Stored []conversation.Stored
	// Unanswered holds our earlier messages that got no reply, unknown to the client.
	Unanswered []Unanswered
	// Ended holds the conversation's work whose end the client has not heard of, and NewApprovals the like for approvals.
	Ended        []conversation.Work
	NewApprovals []conversation.Approval
	// Caveats are warnings about a reply that was given before the log showed them, such as a fallback model.
	Caveats []string
	// Unread counts other people's messages, and any backlog.
	Unread Unread
	// Delivered is the last reply, when there is nothing new.
	Delivered *conversation.Stored
	// Open holds the questions and approvals that were open when the log was last read.
	Open []timeline.Block

	// Expected is what else may come, and Since when it began, if that is known.
	Expected Expected
	Since    time.Time
	// Activity is what the latest look at the node's work and approvals found.
	Activity conversation.Activity
	// Err is the latest failure to read the log.
	Err error

	Receipt Receipt
}

// Turn is where a turn of ours stands.
type Turn struct {
	conversation.Status
	Reply []timeline.Message
	// Quote is the start of its message, and Began when that was sent.
	Quote string
	Began time.Time
	// Adopted says that an earlier process sent the message.
	Adopted bool
	// Earlier says that the client has sent another message since.
	Earlier bool

	record *record
	turn   *turn
}

// Locate returns the position of a reply of one message, or 0. It reads the log if it must, even after ctx has ended.
func (t *Turn) Locate(ctx context.Context) int {
	positions := t.ReplyAt
	if len(positions) == 0 {
		t.record.conversation.RefreshBriefly(context.WithoutCancel(ctx))
		positions = t.turn.Status().ReplyAt
	}
	if len(positions) != 1 {
		return 0
	}
	return positions[0]
}

// Unanswered is the start of a message, and why it has no reply.
type Unanswered struct {
	Quote string
	Cause error
}

// Unread is a number of messages, the first of which follows the position After.
type Unread struct{ Count, After int }

// With returns the two counts as one.
func (u Unread) With(other Unread) Unread {
	switch {
	case u.Count == 0:
		return other
	case other.Count == 0:
		return u
	}
	return Unread{Count: u.Count + other.Count, After: min(u.After, other.After)}
}

// FailedWork returns the part of Ended that did not succeed.
func (r *Report) FailedWork() []conversation.Work {
	return slices.DeleteFunc(slices.Clone(r.Ended), func(work conversation.Work) bool { return !isFailure(work) })
}

// HasNews reports whether there is anything to hand over besides the Turn.
func (r *Report) HasNews() bool {
	return len(r.Stored) > 0 || len(r.Unanswered) > 0 || len(r.FailedWork()) > 0
}

// Absorb takes over what an earlier Report held besides its Turn, for a caller that hands over both as one.
func (r *Report) Absorb(earlier Report) {
	r.Stored = append(earlier.Stored, r.Stored...)
	r.Unanswered = append(earlier.Unanswered, r.Unanswered...)
	r.Ended = append(earlier.Ended, r.Ended...)
	r.NewApprovals = append(earlier.NewApprovals, r.NewApprovals...)
	r.Caveats = append(earlier.Caveats, r.Caveats...)
	r.Unread = earlier.Unread.With(r.Unread)
}

// Messages returns all that the report hands over as new, with the turn's reply last.
func (r *Report) Messages() (messages []timeline.Message) {
	for _, stored := range r.Stored {
		messages = append(messages, stored.Message)
	}
	if r.Turn != nil {
		messages = append(messages, r.Turn.Reply...)
	}
	return messages
}
