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

// fail makes r report err.
func (r *result) fail(err error) {
	refused, isRefusal := errors.AsType[*mcptools.Refusal](err)
	if !isRefusal {
		fault := rpc.AsFault(err)
		r.cause, r.next, r.fault = fault.Cause, fault.Advice(), fault
		return
	}
	r.cause, r.next = refused.Error(), "Correct the call and try again"
	switch refused.Fault.NodeCode {
	case "PERSON_ONLY":
		r.next = "Leave this to the person, in ClarkCant's own app"
	case "QUESTION_CLOSED":
		r.next = "Do not answer it again. read_conversation shows what followed; send an ordinary message if Clark still needs to know"
	case rpc.NotFound:
		r.next = "Check the id; list_conversations and read_inbox show the current ones"
	}
}

// notSent makes r report a message that did not run.
func (r *result) notSent(err error) {
	const unqueued = "If that message is yours, " + collect + ". Otherwise send this one later. " + aboutStop
	for _, held := range []struct {
		why  error
		next string
	}{
		{session.ErrOwnTurnRunning, "First " + collect + ". " + aboutStop},
		{session.ErrOwnTurnQueued, "First " + collect + ". stop_reply would end that other turn too"},
		{session.ErrCannotQueue, unqueued},
		{session.ErrNoQueue, unqueued},
		{session.ErrOnlyTextQueues, "Send it with only text and conversationId, or once Clark is free"},
		{session.ErrAlreadySent, "To get its reply, " + collect + ". " + aboutStop},
		{session.ErrTooManyTurns, "Wait for some of those replies"},
	} {
		if errors.Is(err, held.why) {
			r.cause, r.next = "not sent: "+held.why.Error(), held.next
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
	fault, ok := errors.AsType[*rpc.Fault](err)
	if _, refused := errors.AsType[*mcptools.Refusal](err); !ok || refused || fault.Earlier || fault.Code == rpc.NotSent || fault.Code == rpc.BadToken {
		return err
	}
	reworded := *fault
	reworded.Earlier = true
	reworded.Code, reworded.Cause = rpc.Refused, "not sent: "+fault.Cause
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
