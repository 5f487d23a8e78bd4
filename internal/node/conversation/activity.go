package conversation

import (
	"context"
	"errors"
	"slices"
	"time"

	"clarkcant/internal/node/timeline"
)

// ActivitySource tells what a node does and waits for, apart from any turn.
type ActivitySource interface {
	// Work lists a conversation's work, finished work too, or fails with ErrNoWorkList.
	Work(ctx context.Context, conversation string) ([]Work, error)
	Inbox(ctx context.Context, conversation string) (Inbox, error)
}

// ErrNoWorkList is the error of a node, or a gateway, that does not list work.
var ErrNoWorkList = errors.New("the node does not list its work")

// Inbox is what the node's inbox says about a conversation.
type Inbox struct {
	// Approvals are all that wait on the node, since not every one names its conversation.
	Approvals []Approval
	// Ended has the work whose end a notice reports, newest first.
	Ended []Work
	// UnnamedFailures are those whose notice names no work, as a package job's does. Each has its notice's id.
	UnnamedFailures []Work
}

// Approval waits for the person's decision. The node may leave out any field but ID.
type Approval struct {
	ID, Conversation, TaskID string
	Description, Command     string
}

// What says what the person is asked to approve.
func (a Approval) What() string {
	if a.Command == "" {
		return a.Description
	}
	return a.Command + " (" + a.Description + ")"
}

// WorkState is where a piece of work stands.
type WorkState int

const (
	// Unfinished work is queued or running, or waits for an approval.
	Unfinished WorkState = iota
	Succeeded
	Unsuccessful
	// Gone work is no longer listed. It has ended, and the node has not said how.
	Gone
)

// Work is a background request, a task, a command or a package's job.
type Work struct {
	ID, Title string
	IsCommand bool
	State     WorkState
	// Cause is what the node says of work that was Unsuccessful.
	Cause string
	// Started and Ended are by the node's clock, and zero if it gave none.
	Started, Ended time.Time
	// NoResult says that its notice shows that it stored nothing.
	NoResult bool
	// SeenUnfinished says that some look found it so.
	SeenUnfinished bool
}

// Activity is what goes on in a conversation apart from its turns, whoever began it.
// It never says which stored message is whose result, because the node does not.
type Activity struct {
	// Work has all that is listed or has a notice, and what earlier looks found.
	Work      []Work
	Approvals []Approval
	// Decided has the approvals whose cards have no receipt, and which no longer wait.
	Decided []string
	// Unlisted says that the node does not show what is running.
	Unlisted bool
	// Unconfirmed says that work may be running which no list has shown.
	Unconfirmed bool
	// Changing says that some work or an approval has just gone, and what follows it may not be stored yet.
	Changing bool
}

// Running returns the unfinished work that does not wait for the person.
func (a Activity) Running() []Work {
	return slices.DeleteFunc(slices.Clone(a.Work), func(work Work) bool {
		return work.State != Unfinished || a.holdsUp(work)
	})
}

// Pending reports whether more may be stored without anyone writing.
func (a Activity) Pending() bool {
	isListed := len(a.Running()) > 0 || len(a.Approvals) > 0
	return isListed || a.Unconfirmed || a.Changing
}

// Without returns the part that does not stem from what an earlier look found.
func (a Activity) Without(earlier Activity) Activity {
	wasThere := func(workID string) bool {
		_, found := earlier.Find(workID)
		return found
	}
	// A command does not name the approval that let it run.
	oneWasDecided := slices.ContainsFunc(earlier.Approvals, func(approval Approval) bool { return !a.Waits(approval.ID) })
	a.Work = slices.DeleteFunc(slices.Clone(a.Work), func(work Work) bool { return wasThere(work.ID) || (work.IsCommand && oneWasDecided) })
	a.Approvals = slices.DeleteFunc(slices.Clone(a.Approvals), func(approval Approval) bool {
		return earlier.Waits(approval.ID) || wasThere(approval.TaskID)
	})
	return a
}

// Waits reports whether the approval with that id waits for the person.
func (a Activity) Waits(id string) bool {
	return slices.ContainsFunc(a.Approvals, func(approval Approval) bool { return approval.ID == id })
}

// Find returns the work with that id.
func (a Activity) Find(id string) (_ Work, found bool) {
	i := slices.IndexFunc(a.Work, func(work Work) bool { return work.ID == id })
	if i < 0 {
		return Work{}, false
	}
	return a.Work[i], true
}

func (a Activity) holdsUp(work Work) bool {
	return slices.ContainsFunc(a.Approvals, func(approval Approval) bool { return approval.TaskID == work.ID })
}

// StillWaiting returns the cards without the approvals that the inbox no longer lists. The log
// cannot tell that: a grant is stored only after its command has run. If the inbox cannot be read, all stay.
func StillWaiting(ctx context.Context, source ActivitySource, conversation string, cards []timeline.Block) []timeline.Block {
	if !slices.ContainsFunc(cards, isApproval) {
		return cards
	}
	ctx, cancel := context.WithTimeout(ctx, BriefLimit)
	defer cancel()
	inbox, err := source.Inbox(ctx, conversation)
	if err != nil {
		return cards
	}
	listed := Activity{Approvals: inbox.Approvals}
	return slices.DeleteFunc(slices.Clone(cards), func(card timeline.Block) bool {
		return isApproval(card) && !listed.Waits(card.ApprovalID)
	})
}

func isApproval(card timeline.Block) bool { return card.Type == timeline.ApprovalCard }
