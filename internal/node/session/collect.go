package session

import (
	"context"
	"errors"
	"slices"
	"time"

	"clarkcant/internal/node/conversation"
)

// approvalWait is how long a call stays for the person's decision. Its client may not have told them yet.
const approvalWait = 45 * time.Second

// ErrNoTurn is Collect's error under OwnOnly, for a conversation that we have not written to.
var ErrNoTurn = errors.New("this client has sent nothing to that conversation")

// Expected is what the client can still wait for.
type Expected int

const (
	Nothing Expected = iota
	// OwnTurn is ours, and another call is waiting for it.
	OwnTurn
	// CarryingOn is a turn that the host began, as after an approval.
	CarryingOn
	// SharedReply is that of a turn which our message joined.
	SharedReply
	// WorkResult is that of work which the node lists as running.
	WorkResult
	// UnconfirmedResult is that of work which the node took, and does not show.
	UnconfirmedResult
	// NextStep is what may follow an approval or some work that has only just gone.
	NextStep
	// Approval is the person's decision.
	Approval
	// OtherMessage is someone else's, and has no reply. We do not wait for that.
	OtherMessage
)

// Collect waits until there is something that the client has not seen, or nothing
// more to expect, or ctx ends. It sends Clark nothing. In a conversation that we
// have not written to, it takes the newest message of our origin for ours.
func (s *Session) Collect(ctx context.Context, id string) Report {
	r := s.hold(id, conversation.Open)
	defer r.release()
	s.mu.Lock()
	stranger, ready := r.history == nil, r.hasNewsLocked()
	s.mu.Unlock()
	if stranger && s.OwnOnly {
		return Report{Conversation: id, Err: ErrNoTurn}
	}
	if ready {
		// What is at hand must not wait for a connection that may be silent.
		r.conversation.RefreshBriefly(ctx)
		r.lookBriefly(ctx, false)
		if r.isReadyToReport() {
			return r.report(ctx, nil, nil)
		}
	}

	var failure error
	began, first := time.Now(), true
	for err := range r.conversation.Follow(ctx, conversation.QuickPoll) {
		if err == nil {
			r.takeUp()
			err = r.lookUnlessBusy(ctx)
		}
		// A read that the call's end cut short says less than the one before it.
		if ctx.Err() == nil || first {
			failure = err
		}
		first = false
		running, done := r.progress(began, failure)
		if running != nil {
			failure = r.await(ctx, running)
		}
		if running != nil || done {
			break
		}
	}
	return r.report(ctx, nil, failure)
}

func (r *record) isReadyToReport() bool {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	return r.unattendedLocked() == nil && r.hasNewsLocked()
}

// lookUnlessBusy leaves the look for later while a turn of ours is running.
func (r *record) lookUnlessBusy(ctx context.Context) error {
	r.session.mu.Lock()
	busy := r.runningLocked() != nil
	r.session.mu.Unlock()
	if busy {
		return nil
	}
	r.noteEndedTurns()
	return r.look(ctx)
}

// takeUp serves a client that has restarted, and waits for a reply that this process knows nothing of.
func (r *record) takeUp() {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	log := r.conversation.Log()
	if r.history == nil {
		r.adoptNewestLocked(log.Entries)
	}
	r.beginAtLocked(log.End)
}

// progress returns the turn to wait for, or else whether a Collect that began at that time has waited enough.
func (r *record) progress(began time.Time, failure error) (running *turn, done bool) {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	if t := r.unattendedLocked(); t != nil {
		return t, false
	}
	expected, _ := r.expectedLocked()
	unbounded, waited := !r.session.Limited(), time.Since(began)
	switch {
	case r.hasNewsLocked(), conversation.Lasting(failure):
		return nil, true
	case failure != nil:
		return nil, unbounded && waited >= conversation.DownLimit // the node may be restarting
	case expected == Nothing, expected == OtherMessage:
		return nil, true
	case expected == Approval:
		return nil, waited >= approvalWait
	}
	return nil, unbounded && waited >= conversation.LongWait
}

// hasNewsLocked reports whether there is something worth ending a wait for.
func (r *record) hasNewsLocked() bool {
	activity := r.activityLocked()
	switch {
	case r.history == nil:
		return false
	case r.unseenLocked() != nil:
		return true
	case slices.ContainsFunc(r.untoldEndsLocked(activity), isFailure):
		return true
	case len(r.untoldApprovalsLocked(activity)) > 0:
		return true
	}
	// A receipt is handed over together with what follows it.
	expected, _ := r.expectedLocked()
	moreFollows := expected == CarryingOn || activity.Changing
	return slices.ContainsFunc(r.newsLocked(nil).given, func(e conversation.Entry) bool {
		return e.Kind != conversation.FromHost || !moreFollows
	})
}

func (r *record) expectedLocked() (_ Expected, since time.Time) {
	log := r.conversation.Log()
	if t := r.runningLocked(); t != nil {
		return OwnTurn, t.Began
	}
	if open := log.CarryingOn(); len(open) > 0 {
		return CarryingOn, r.conversation.LocalTime(open[0].At)
	}
	if i := slices.IndexFunc(r.turns, func(t *turn) bool { return t.Status().AwaitsReply() }); i >= 0 {
		return SharedReply, r.turns[i].Began
	}
	activity := r.activityLocked()
	if running := activity.Running(); len(running) > 0 {
		return WorkResult, r.conversation.LocalTime(running[len(running)-1].Started)
	}
	switch {
	case activity.Unconfirmed:
		return UnconfirmedResult, time.Time{}
	case len(activity.Approvals) > 0:
		return Approval, time.Time{}
	case activity.Changing:
		return NextStep, time.Time{}
	case slices.ContainsFunc(log.Open(), func(e conversation.Entry) bool { return !r.ours.has(e.Position) }):
		return OtherMessage, time.Time{}
	}
	return Nothing, time.Time{}
}
