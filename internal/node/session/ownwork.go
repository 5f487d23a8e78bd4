package session

import (
	"context"
	"slices"

	"clarkcant/internal/node/conversation"
)

// ownWork serves OwnOnly. The node does not say whose result a message is, so all that the
// host stores is taken for ours, for as long as something goes on that began with a turn of ours.
type ownWork struct {
	// turn is our first whose work may still be going on, or nil.
	turn *turn
	// before is what went on before that turn's message was sent.
	before conversation.Activity
	// found says that some work or an approval has begun since then.
	found bool
}

// noteOthersWork asks the node what goes on before a message is sent, unless some of that may be ours.
func (r *record) noteOthersWork(ctx context.Context) error {
	if r.mayHaveOwnWork() {
		return nil
	}
	// A node that never answers this has no work that could be taken for ours.
	if err := r.watch.Look(ctx); err != nil && !conversation.Lasting(err) {
		return err
	}
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	r.ownWork.before = r.watch.Activity()
	return nil
}

func (r *record) mayHaveOwnWork() bool {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	mayBeginWork := func(t *turn) bool { return !t.workNoted && t.Status().State != conversation.NotSent }
	return r.ownWork.turn != nil || slices.ContainsFunc(r.turns, mayBeginWork)
}

// claimResults follows a look that began after t had ended.
func (r *record) claimResults(t *turn) {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	own := &r.ownWork
	activity, log := r.activityLocked(), r.conversation.Log()
	if len(activity.Work) > 0 || len(activity.Approvals) > 0 || t.HandedOver() {
		own.found = true
	}
	for _, entry := range log.After(t.Before) {
		if own.found && entry.Kind == conversation.FromHost {
			r.ours = r.ours.with(only(entry.Position))
		}
	}
	goesOn := activity.Pending() || len(log.CarryingOn()) > 0
	if !own.found || !goesOn {
		own.turn = nil
		own.found = false
	}
}

// activityLocked returns what the client may know of the conversation's work and approvals.
func (r *record) activityLocked() conversation.Activity {
	if r.session.OwnOnly {
		return r.watch.Activity().Without(r.ownWork.before)
	}
	return r.watch.Activity()
}
