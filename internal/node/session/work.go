package session

import (
	"context"
	"slices"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
)

// lookBriefly brings what is known of the work up to date for a report, if there is or may be any.
func (r *record) lookBriefly(ctx context.Context, listed bool) {
	r.noteEndedTurns()
	if listed || r.session.OwnOnly || r.watch.Activity().Pending() {
		brief, cancel := context.WithTimeout(ctx, conversation.BriefLimit)
		defer cancel()
		_ = r.look(brief) // the next wait looks again
	}
}

// noteEndedTurns has the work of each turn that has ended watched.
func (r *record) noteEndedTurns() {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	for _, t := range r.turns {
		status := t.Status()
		if t.workNoted || status.AwaitsReply() || status.State == conversation.NotSent {
			continue
		}
		t.workNoted = true
		if r.workingFor == nil {
			r.workingFor = t
		}
		if t.HandedOver() {
			r.watch.Expect(r.Log().LatestTime())
		}
	}
}

// look asks the node about the conversation's work and approvals.
func (r *record) look(ctx context.Context) error {
	s := r.session
	s.mu.Lock()
	t := r.workingFor
	s.mu.Unlock()
	if s.OwnOnly && t == nil {
		return nil
	}
	if err := r.watch.Look(ctx); err != nil {
		return err
	}
	if s.OwnOnly {
		r.claimResults(t)
	}
	return nil
}

// claimResults serves OwnOnly. The node does not say whose result a message is, so all
// that the host stores is taken for ours, for as long as something goes on that began with our turn.
func (r *record) claimResults(t *turn) {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	r.ownSince = t.NodeTime()
	activity, log := r.activityLocked(), r.Log()
	r.hasOwnWork = r.hasOwnWork || len(activity.Work) > 0 || len(activity.Approvals) > 0 || t.HandedOver()
	if !r.hasOwnWork {
		r.workingFor = nil
		return
	}
	for _, entry := range log.After(t.Before) {
		if entry.Kind == conversation.FromHost {
			r.ours = r.ours.with(only(entry.Position))
		}
	}
	if !activity.Pending() && len(log.CarryingOn()) == 0 {
		r.workingFor = nil
		r.hasOwnWork = false
	}
}

// activityLocked returns what the client may know of the conversation's work and approvals.
func (r *record) activityLocked() conversation.Activity {
	if r.session.OwnOnly {
		return r.watch.Activity().Since(r.ownSince)
	}
	return r.watch.Activity()
}

// untoldEndsLocked returns the work whose end is news to the client.
func (r *record) untoldEndsLocked(activity conversation.Activity) (ended []conversation.Work) {
	for _, work := range activity.Work {
		isHistory := !work.SeenUnfinished && work.Ended.Before(r.historyTime)
		if work.State != conversation.Unfinished && !isHistory && !r.toldOf[endOf(work)] {
			ended = append(ended, work)
		}
	}
	return ended
}

// untoldApprovalsLocked returns the approvals that have no card in the log, such as a task's, and of which the client has not heard.
func (r *record) untoldApprovalsLocked(activity conversation.Activity) (untold []conversation.Approval) {
	for _, approval := range activity.Approvals {
		hasCard := slices.ContainsFunc(r.Log().Cards, func(card timeline.Block) bool { return card.ApprovalID == approval.ID })
		if !hasCard && !r.toldOf[requestOf(approval)] {
			untold = append(untold, approval)
		}
	}
	return untold
}

// event is something to tell the client that is not a stored message.
type event struct {
	approval string
	work     string
	// failed is part of it, because a notice may show that only after the work has gone.
	failed bool
}

func requestOf(approval conversation.Approval) event { return event{approval: approval.ID} }

func endOf(work conversation.Work) event { return event{work: work.ID, failed: isFailure(work)} }

func isFailure(work conversation.Work) bool { return work.State == conversation.Unsuccessful }
