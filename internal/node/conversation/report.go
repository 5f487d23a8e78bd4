package conversation

import (
	"time"

	"clarkcant/internal/node/timeline"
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
