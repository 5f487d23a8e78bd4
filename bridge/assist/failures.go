package assist

import (
	"errors"
	"fmt"
	"time"

	"clarkcant/internal/node/mcptools"
	"clarkcant/internal/node/session"
	"clarkcant/internal/wire/rpc"
)

// limitPassed is the cause of a context that a call's limit ended.
type limitPassed struct{ after time.Duration }

func (l limitPassed) Error() string { return fmt.Sprintf("the node did not answer within %v", l.after) }

// failWith makes r an error, and says what to do about it.
func (r *result) failWith(cause, next string) {
	r.cause = cause
	r.next = next
}

// fail makes r report err.
func (r *result) fail(err error) {
	refused, isRefusal := errors.AsType[*mcptools.Refusal](err)
	if !isRefusal {
		fault := rpc.AsFault(err)
		r.failWith(fault.Cause, fault.Advice())
		r.fault = fault
		return
	}
	r.failWith(refused.Error(), "Correct the call and try again")
	switch refused.Fault.NodeCode {
	case "PERSON_ONLY":
		r.next = "Leave this to the person, in ClarkCant's own app"
	case "QUESTION_CLOSED":
		r.next = "Do not answer it again. read_conversation shows what followed; send an ordinary message if Clark still needs to know"
	case rpc.NotFound:
		r.next = "Check the id; list_conversations and read_inbox show the current ones"
	}
}

const whenUnqueued = "If that message is yours, " + collect + ". Otherwise send this one later. " + aboutStop

// heldBack has what to do about each reason for which the session does not send a message.
var heldBack = map[error]string{
	session.ErrOwnTurnRunning: "First " + collect + ". " + aboutStop,
	session.ErrOwnTurnQueued:  "First " + collect + ". stop_reply would end that other turn too",
	session.ErrCannotQueue:    whenUnqueued,
	session.ErrNoQueue:        whenUnqueued,
	session.ErrOnlyTextQueues: "Send it with only text and conversationId, or once Clark is free",
	session.ErrAlreadySent:    "To get its reply, " + collect + ". " + aboutStop,
	session.ErrTooManyTurns:   "Wait for some of those replies",
}

// notSent makes r report a message that did not run.
func (r *result) notSent(err error) {
	for reason, next := range heldBack {
		if errors.Is(err, reason) {
			r.failWith("not sent: "+reason.Error(), next)
			return
		}
	}
	r.fail(beforeSending(err))
}

// beforeSending rewords a failure after which the client's own call had certainly not been sent.
func beforeSending(err error) error {
	if limit, ok := errors.AsType[limitPassed](err); ok {
		return &rpc.Fault{Code: rpc.NotSent, Next: "Check that the node is running, then try again",
			Cause: fmt.Sprintf("not sent: the node could not be reached, or was busy with earlier calls, for all of %v", limit.after)}
	}
	if _, cancelled := errors.AsType[*rpc.Cancellation](err); cancelled {
		return &rpc.Fault{Code: rpc.NotSent, Cause: "not sent: the call was cancelled before its message left", Next: "Send it again only if the person still wants that"}
	}
	fault, isFault := errors.AsType[*rpc.Fault](err)
	_, refused := errors.AsType[*mcptools.Refusal](err)
	if !isFault || refused {
		return err
	}
	if saysSoAlready := fault.Earlier || rpc.IsFault(err, rpc.NotSent, rpc.BadToken); saysSoAlready {
		return err
	}
	reworded := *fault
	reworded.Earlier = true
	reworded.Code = rpc.Refused
	reworded.Cause = "not sent: " + fault.Cause
	if fault.Code != rpc.Refused {
		reworded.Cause = "not sent, because a call that had to come first failed: " + fault.Cause
		reworded.Next = "Try again; if it keeps failing, the person can run `clarkcant doctor`"
	}
	return &reworded
}

// afterSending rewords the limit's passing for a call that the node has.
func afterSending(err error, reads bool) error {
	switch _, late := errors.AsType[limitPassed](err); {
	case !late:
		return err
	case reads:
		return &rpc.Fault{Code: rpc.OutcomeUnknown, Cause: err.Error(), Next: "Try again"}
	}
	return &rpc.Fault{Code: rpc.OutcomeUnknown, Cause: "sent, but " + err.Error(), Next: "It may have run, so check before sending it again"}
}
