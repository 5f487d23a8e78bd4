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
		if r.ownWork.turn == nil {
			r.ownWork.turn = t
		}
		if t.HandedOver() {
			r.watch.Expect(r.conversation.Log().LatestTime())
		}
	}
}

// look asks the node about the conversation's work and approvals.
func (r *record) look(ctx context.Context) error {
	s := r.session
	s.mu.Lock()
	t := r.ownWork.turn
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

// untoldEndsLocked returns the work whose end is news to the client.
func (r *record) untoldEndsLocked(activity conversation.Activity) (ended []conversation.Work) {
	for _, work := range activity.Work {
		isHistory := r.history == nil || (!work.SeenUnfinished && work.Ended.Before(r.history.time))
		if work.State != conversation.Unfinished && !isHistory && !r.seen.knows(endOf(work)) {
			ended = append(ended, work)
		}
	}
	return ended
}

// untoldApprovalsLocked returns the approvals that have no card in the log, such as a task's, and of which the client has not heard.
func (r *record) untoldApprovalsLocked(activity conversation.Activity) (untold []conversation.Approval) {
	for _, approval := range activity.Approvals {
		hasCard := slices.ContainsFunc(r.conversation.Log().Cards, func(card timeline.Block) bool { return card.ApprovalID == approval.ID })
		if !hasCard && !r.seen.knows(requestOf(approval)) {
			untold = append(untold, approval)
		}
	}
	return untold
}

func requestOf(approval conversation.Approval) event {
	return event{kind: approvalWaits, id: approval.ID}
}

func endOf(work conversation.Work) event {
	if isFailure(work) {
		return event{kind: workFailed, id: work.ID}
	}
	return event{kind: workEnded, id: work.ID}
}

func isFailure(work conversation.Work) bool { return work.State == conversation.Unsuccessful }
