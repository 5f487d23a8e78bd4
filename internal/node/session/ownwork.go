package session

import (
	"time"

	"clarkcant/internal/node/conversation"
)

// ownWork serves OwnOnly. The node does not say whose result a message is, so all that the
// host stores is taken for ours, for as long as something goes on that began with a turn of ours.
type ownWork struct {
	// turn is our first whose work may still be going on, or nil.
	turn *turn
	// since is the node's time at that turn.
	since time.Time
	// found says that some work or an approval has begun since then.
	found bool
}

// claimResults follows a look that began after t had ended.
func (r *record) claimResults(t *turn) {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	own := &r.ownWork
	own.since = t.NodeTime()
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
		return r.watch.Activity().Since(r.ownWork.since)
	}
	return r.watch.Activity()
}
