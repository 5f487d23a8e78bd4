package assist

import (
	"cmp"
	"errors"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// Our own resolutions, beside the node's.
const (
	stillWorking = "still-working"
	noReply      = "no-reply"
	lostTurn     = "lost"
	// newMessages is that of a wait which brings stored messages, and no reply.
	newMessages = "new-messages"
)

const (
	collect      = "call wait_for_reply with this conversationId"
	keepWaiting  = "Do not send the message again; " + collect + ", as many times as it takes"
	afterFailure = "Tell the person the cause; sending the message again helps only once that is fixed"
)

// describe words a report for the model. rounds are the questions that the person answered on the way to it.
func (c *toolCall) describe(report *conversation.Report, rounds []round) *result {
	r := &result{conversation: report.Conversation}
	if report.Joined {
		r.note("This repeats an earlier call, so the message was sent only once.")
	}
	var resolution string
	switch turn := report.Turn; {
	case turn == nil:
		resolution = r.describeWait(report)
	case len(rounds) > 0:
		r.addRounds(rounds, timeline.Reply(turn.Reply))
		if resolution = timeline.Model; turn.Outcome == conversation.NotSent {
			// The client's own message did run, so this is no error of its call.
			r.note("Their answer was not taken: %v.", rpc.AsFault(turn.Err).Cause)
			r.next = "Do not send your message again. Call read_conversation, and answer_question if the question is still open"
		} else {
			resolution = r.describeTurn(turn, report.Err)
		}
	default:
		r.addReply(turn)
		resolution = r.describeTurn(turn, report.Err)
	}
	if resolution != "" {
		r.add("resolution", rawjson.Quote(resolution), "")
	}
	r.addStored(report)
	if r.cause == "" && resolution != stillWorking {
		r.addCards(cardsIn(report), c.bridge.Filter.Allows(tools.AnswerQuestion))
	}
	return r
}

// addReply starts from the node's own result, if the request brought one, and adds the reply that it lacks.
func (r *result) addReply(turn *conversation.Turn) {
	// The node words a refused background request as if Clark were at work on it.
	if node, brought := turn.Source.(*toolResult); brought && turn.Resolution != timeline.BackgroundRefused {
		r.node, node.Line = *node, nil // whoever writes the line recycles it
	}
	switch {
	case r.node.Line == nil && len(turn.Reply) > 0:
		r.node = replyResult(timeline.Reply(turn.Reply))
	case r.node.structured.Get("reply") == nil:
		r.addText("reply", "", timeline.Reply(turn.Reply))
	case turn.Resolution == timeline.Accepted:
		r.addText("storedReply", "", timeline.Reply(turn.Reply)) // the node's own is a placeholder
	}
	if turn.Resolution != "" && turn.State != conversation.Running {
		taskID := jsontext.Value("null")
		if turn.TaskID != "" {
			taskID = rawjson.Quote(turn.TaskID)
		}
		r.add("taskId", taskID, "")
	}
}

// describeTurn says where our turn stands, and returns the resolution.
func (r *result) describeTurn(turn *conversation.Turn, unreadable error) string {
	if turn.Adopted {
		r.note("This concerns the conversation's newest message from an AI client, %q (%s). If you sent a later one, it did not arrive.",
			turn.Quote, turn.Began.UTC().Format(time.RFC3339))
	}
	if turn.Inferred {
		r.note("That this reply answers that message is inferred from their order.")
	}
	switch {
	case turn.State == conversation.Running:
		return r.describeWork("Clark is still working on the reply", turn.Began, unreadable)
	case turn.State == conversation.Deferred:
		r.note("Clark has the message (%s), and the result comes later.", turn.Resolution)
		r.next = "Do not send the message again; " + collect
	case turn.Outcome == conversation.NotSent:
		r.notSent(turn.Err)
	case turn.Outcome == conversation.Lost:
		r.fail(&rpc.Fault{Code: rpc.OutcomeUnknown, Cause: turn.Err.Error(), Next: afterLoss(turn.Err)})
		return lostTurn
	case turn.Outcome == conversation.Failed && turn.Err != nil:
		r.fail(turn.Err)
	case turn.Outcome == conversation.Failed:
		r.note("Clark did not reply (%s).", turn.Resolution)
		r.cause, r.next = cmp.Or(turn.Cause, r.node.text(), turn.Resolution), afterFailure
	case turn.Outcome == conversation.Stopped:
		r.add("incomplete", rawjson.Bool(true), "")
		r.note("This reply was stopped, so it is incomplete.")
	case turn.Resolution == timeline.Accepted:
		r.note("The node took this as a command of its own, so Clark's model did not see it.")
	case turn.Body == nil && turn.Reply == nil:
		r.cause, r.next = "Clark replied, but the reply could not be read", "Do not send the message again; call read_conversation"
	}
	return turn.Resolution
}

func afterLoss(evidence error) string {
	if errors.Is(evidence, conversation.ErrNeverArrived) {
		return "Send the message again, unless it was a command or background work, which the node runs without storing: then tell the person"
	}
	return "Clark may have done part of the work, so tell the person before sending the message again"
}

// describeWork says that something is under way, and for how long.
func (r *result) describeWork(what string, since time.Time, unreadable error) string {
	age := max(time.Since(since), 0).Round(time.Second)
	r.note("%s, after %v.", what, age)
	r.add("elapsedSeconds", rawjson.Int(int(age.Seconds())), "")
	r.next = keepWaiting
	if age >= conversation.LongWait {
		r.next += ". This is taking long, so tell the person; stop_reply ends it, and shows whether anything was still running"
	}
	if fault, failed := errors.AsType[*rpc.Fault](unreadable); failed {
		r.note("The conversation cannot be read just now: %s.", fault.Cause)
		if r.fault = fault; conversation.Lasting(unreadable) {
			r.cause, r.next = fault.Cause, fault.Next+". Do not send the message again"
		}
	}
	return stillWorking
}

// describeWait serves a wait in which no turn of ours ended, and returns the resolution.
func (r *result) describeWait(report *conversation.Report) string {
	switch {
	case len(report.Stored) > 0 || len(report.Unanswered) > 0:
		if report.Expected == conversation.CarryingOn || report.Expected == conversation.DeferredResult {
			r.next = "More is to come: " + collect
		}
		return newMessages
	case errors.Is(report.Err, conversation.ErrNoTurn):
		r.cause, r.next = report.Err.Error(), "Give the conversationId from the result that said Clark is still working"
		return noReply
	case report.Err != nil:
		r.fail(afterSending(report.Err, true))
		return ""
	case report.Expected == conversation.OwnTurn:
		return r.describeWork("Clark is still working on the reply", report.Since, nil)
	case report.Expected == conversation.CarryingOn:
		return r.describeWork("Clark is still carrying on", report.Since, nil)
	case report.Expected == conversation.DeferredResult:
		return r.describeWork("Clark is still working, and no result is stored yet", report.Since, nil)
	case report.Expected == conversation.Approval:
		r.note("The person has not decided on the approval yet.")
		r.next = "Tell the person that it waits in the ClarkCant app; once they have decided, " + collect
	case report.Expected == conversation.OtherTurn:
		r.note("Clark is replying to someone else.")
	}
	r.note("There is no new reply.")
	if report.Delivered != nil {
		r.addText("alreadyDelivered", "The last reply, which was already delivered:\n", report.Delivered.Message.Text())
	}
	return noReply
}
