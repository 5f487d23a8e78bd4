package conversation

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"clarkcant/internal/wire/rpc"
)

const (
	// changeTime is how long the node may take between one step and the next: from a
	// decision to its command, and from the end of work to its result, its notice and Clark's carrying on.
	changeTime = 2 * time.Second
	// keptWork is how much work is remembered. It is more than the node's lists hold.
	keptWork = 200
)

// Watch keeps a conversation's Activity up to date from the node. It is safe for concurrent use.
type Watch struct {
	conversation *Conversation
	source       ActivitySource
	// looking is held for a whole look, so that an older one never replaces a newer.
	looking rpc.Lock

	// mu guards the fields below. No other lock is taken while it is held.
	mu       sync.Mutex
	activity Activity
	// changedAt is when a look last found that something had gone.
	changedAt time.Time
	// expected has, for each piece of work that the node took and has not shown, the node's time then.
	expected []time.Time
}

// Watch returns a Watch that goes on from what an earlier look found, which may be nothing.
func (c *Conversation) Watch(source ActivitySource, earlier Activity) *Watch {
	return &Watch{conversation: c, source: source, activity: earlier, looking: rpc.NewLock()}
}

// Activity returns what the latest look found.
func (w *Watch) Activity() Activity {
	w.mu.Lock()
	defer w.mu.Unlock()
	activity := w.activity
	activity.Unconfirmed = activity.Unconfirmed || len(w.expected) > 0
	return activity
}

// Expect notes that the node has taken some work since that time of its own. Where it lists none, only a notice shows the end of that.
func (w *Watch) Expect(since time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.expected = append(w.expected, since)
}

// ListsWork reports whether the node lists unfinished work. It is a third of the cost of Look, and remembers nothing.
func (w *Watch) ListsWork(ctx context.Context) bool {
	listed, _ := w.source.Work(ctx, w.conversation.ID) // a later Look tells of a failure
	return slices.ContainsFunc(listed, func(work Work) bool { return work.State == Unfinished })
}

// Look asks the node once, about all of the conversation's work. Afterwards the log
// holds what was stored for any work that has ended.
func (w *Watch) Look(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, firstReadLimit, errSilent)
	defer cancel()
	if err := w.looking.Take(ctx); err != nil {
		return err
	}
	defer w.looking.Release()
	w.mu.Lock()
	before, expectedBefore := w.activity, len(w.expected)
	w.mu.Unlock()

	now, err := w.read(ctx, before)
	if err != nil {
		return err
	}
	ended := endedSince(before, now)
	if len(ended) > 0 || len(now.Running()) == 0 {
		if err := w.conversation.Refresh(ctx); err != nil && !errors.Is(err, ErrNoLog) {
			return err
		}
	}
	now.Unconfirmed = now.Unlisted && slices.ContainsFunc(w.openApprovals(), func(id string) bool { return slices.Contains(now.Decided, id) })

	w.mu.Lock()
	defer w.mu.Unlock()
	if hasGone(before, now) {
		w.changedAt = time.Now()
	}
	now.Changing = time.Since(w.changedAt) < changeTime
	w.activity = now
	if now.Unlisted {
		w.expected = stillExpected(w.expected, ended)
	} else {
		w.expected = w.expected[expectedBefore:]
	}
	return nil
}

// read takes the inbox first, since a granted approval moves from there to the list of work.
func (w *Watch) read(ctx context.Context, before Activity) (Activity, error) {
	c := w.conversation
	// A card that is stored later may be newer than the inbox.
	carded := w.openApprovals()
	inbox, err := w.source.Inbox(ctx, c.ID)
	if err != nil {
		return Activity{}, err
	}
	listed, err := w.source.Work(ctx, c.ID)
	unlisted := errors.Is(err, ErrNoWorkList)
	if err != nil && !unlisted {
		return Activity{}, err
	}

	now := Activity{Work: mergeWork(listed, inbox.Ended, before.Work), Unlisted: unlisted}
	now.Work = withUnnamed(now.Work, inbox.UnnamedFailures)
	for _, approval := range inbox.Approvals {
		_, forOurTask := now.Find(approval.TaskID)
		if approval.Conversation == c.ID || forOurTask || slices.Contains(carded, approval.ID) {
			now.Approvals = append(now.Approvals, approval)
		}
	}
	now.Decided = slices.DeleteFunc(carded, now.Waits)
	for i, work := range now.Work {
		if now.holdsUp(work) {
			now.Work[i].State = Unfinished // a task may be off the list while it waits
		}
	}
	return now, nil
}

// mergeWork returns each piece of work once. The list says whether it has ended, and either the list or a notice that it failed.
func mergeWork(listed, noticed, earlier []Work) []Work {
	merged := slices.Clone(listed)
	indexOf := func(id string) int {
		return slices.IndexFunc(merged, func(work Work) bool { return work.ID == id })
	}
	for _, notice := range noticed {
		i := indexOf(notice.ID)
		if i < 0 {
			merged = append(merged, notice)
			continue
		}
		if merged[i].State == Unfinished {
			continue
		}
		merged[i].NoResult = notice.NoResult
		if notice.State == Unsuccessful {
			merged[i].State = Unsuccessful
			merged[i].Cause = notice.Cause
		}
	}
	for _, old := range earlier {
		if i := indexOf(old.ID); i >= 0 {
			merged[i].Title = cmp.Or(merged[i].Title, old.Title)
			merged[i].SeenUnfinished = merged[i].SeenUnfinished || old.SeenUnfinished
			continue
		}
		if old.State == Unfinished {
			old.State = Gone
		}
		merged = append(merged, old)
	}
	return merged[:min(len(merged), max(keptWork, len(listed)))]
}

// withUnnamed adds each failure, unless some work is known to have failed at that moment.
func withUnnamed(known, failures []Work) []Work {
	for _, failure := range failures {
		isIt := func(work Work) bool {
			return work.State == Unsuccessful && work.Ended.Sub(failure.Ended).Abs() < changeTime
		}
		if !slices.ContainsFunc(known, isIt) {
			known = append(known, failure)
		}
	}
	return known
}

// endedSince returns the work that has ended now, and was not known to have before.
func endedSince(before, now Activity) (ended []Work) {
	for _, work := range now.Work {
		old, known := before.Find(work.ID)
		if work.State != Unfinished && (!known || old.State == Unfinished) {
			ended = append(ended, work)
		}
	}
	return ended
}

// hasGone reports whether some work has left the list, or an approval the inbox.
func hasGone(before, now Activity) bool {
	workGone := slices.ContainsFunc(endedSince(before, now), func(work Work) bool { return work.State == Gone })
	approvalGone := slices.ContainsFunc(before.Approvals, func(approval Approval) bool { return !now.Waits(approval.ID) })
	return workGone || approvalGone
}

// stillExpected takes away one expectation for each piece of work that ended after it.
func stillExpected(expected []time.Time, ended []Work) []time.Time {
	for _, work := range ended {
		if len(expected) > 0 && !work.Ended.Before(expected[0]) {
			expected = expected[1:]
		}
	}
	return expected
}

// openApprovals returns the ids of the approvals in the log that have no receipt and have not expired.
func (w *Watch) openApprovals() (ids []string) {
	c := w.conversation
	for _, card := range c.Log().Cards {
		if isApproval(card) && !card.Expired(c.node.Now()) {
			ids = append(ids, card.ApprovalID)
		}
	}
	return ids
}
