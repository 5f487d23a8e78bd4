package assist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/session"
	"clarkcant/internal/node/timeline"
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
	// aboutStop is the only way in which our advice names stop_reply.
	aboutStop = "stop_reply shows whether anything is really running, but it ends that and drops every message that waits, " +
		"even someone else's, so call it only if the person wants that"
)

// describe words a report for the model. rounds are the questions that the person answered on the way to it.
func (c *toolCall) describe(ctx context.Context, report *session.Report, rounds []round) *result {
	r := c.newResult(report.Conversation)
	if report.Joined {
		r.note("This repeats an earlier call, so the message was sent only once.")
	}
	switch turn := report.Turn; {
	case turn == nil:
		r.resolution = r.describeWait(report)
	case len(rounds) == 0:
		r.addReply(ctx, turn)
		r.resolution = r.describeTurn(turn, report.Err)
	case turn.State == conversation.NotSent:
		// The client's own message did run, so this is no error of its call.
		r.addRounds(ctx, rounds, nil)
		r.note("Their answer was not taken: %v.", rpc.AsFault(turn.Err).Cause)
		r.resolution = timeline.Model
		r.next = "Do not send your message again. Call read_conversation, and answer_question if the question is still open"
	default:
		r.addRounds(ctx, rounds, turn)
		r.resolution = r.describeTurn(turn, report.Err)
	}
	for _, caveat := range report.Caveats {
		r.note("The node says this about an earlier reply: %q.", caveat)
	}
	r.addStored(report)
	cards := cardsIn(report)
	if r.cause != "" || r.resolution == stillWorking {
		cards = nil
	}
	steps := slices.Concat(c.stepsFor(cards), c.approvalSteps(report, cards), c.artifactStep(report.Messages()))
	switch {
	case r.next != "":
		steps = append(steps, r.next)
	case moreIsToCome(report.Expected):
		steps = append(steps, "More is to come: "+collect)
	}
	r.next = strings.Join(steps, ". ")
	return r
}

func moreIsToCome(expected session.Expected) bool {
	switch expected {
	case session.CarryingOn, session.SharedReply, session.WorkResult, session.UnconfirmedResult:
		return true
	}
	return false
}

func (r *result) addReply(ctx context.Context, turn *session.Turn) {
	if turn.Resolution != "" && turn.State != conversation.Running {
		taskID := jsontext.Value("null")
		if turn.TaskID != "" {
			taskID = rawjson.Quote(turn.TaskID)
		}
		r.add("taskId", taskID)
	}
	r.others = turn.Others
	switch {
	case timeline.HostCommand(turn.Resolution):
		r.addText("storedReply", "The node's answer", r.fitReply(ctx, turn))
	case turn.State != conversation.Failed, turn.Resolution == timeline.TaskParked:
		r.setReply("reply", "Clark's reply", r.fitReply(ctx, turn))
	}
}

// describeTurn says where our turn stands, and returns the resolution.
func (r *result) describeTurn(turn *session.Turn, unreadable error) string {
	if turn.Adopted {
		r.note("This concerns the conversation's newest message from an AI client, %q (%s). If you sent a later one, it did not arrive, or it was a command or background work, which the node does not store.",
			turn.Quote, turn.Began.UTC().Format(time.RFC3339))
	}
	if turn.Earlier {
		r.note("This concerns your earlier message %q, and not your latest.", turn.Quote)
	}
	switch {
	case turn.Steered:
		r.note("The node added the message to a reply that Clark was already writing for an AI client, so that reply answers both.")
	case turn.Queued:
		r.note("The node queued the message behind another turn.")
	}
	if turn.Inferred {
		r.note("That this reply answers that message is inferred from their order.")
	}
	if turn.MayHaveRestarted {
		r.note("A connection was refused meanwhile, so the node may have restarted, or a tunnel to it dropped. %s.", aboutStop)
	}
	switch turn.State {
	case conversation.Running:
		return r.describeWork("Clark is still working on the reply", turn.Began, unreadable)
	case conversation.Deferred:
		r.note("Clark has the message (%s%s), and the result comes later.", turn.Resolution, optional(" as ", turn.TaskID))
		r.next = "Do not send the message again; " + collect
	case conversation.NotSent:
		r.notSent(turn.Err)
	case conversation.Lost:
		r.fail(&rpc.Fault{Code: rpc.OutcomeUnknown, Cause: turn.Err.Error(), Next: afterLoss(turn.Err)})
		return lostTurn
	case conversation.Failed:
		if turn.Err != nil {
			r.fail(turn.Err)
			break
		}
		r.note("Clark did not reply (%s).", turn.Resolution)
		r.failWith(cmp.Or(conversation.Cause(turn.Reply), turn.Resolution), afterFailure)
	case conversation.Stopped:
		r.add("incomplete", rawjson.Bool(true))
		r.note("This reply was stopped, so it is incomplete.")
	case conversation.Replied:
		if timeline.HostCommand(turn.Resolution) {
			r.describeCommand(turn)
			return timeline.Accepted // whichever route it took
		}
		if turn.Reply == nil {
			r.failWith("Clark replied, but the reply could not be read", "Do not send the message again; call read_conversation")
		}
	}
	return turn.Resolution
}

func (r *result) describeCommand(turn *session.Turn) {
	switch advice, refused := conversation.CommandAdvice(turn.Quote, turn.Status); {
	case advice == nil && strings.HasPrefix(strings.ToLower(turn.Quote), "/background"):
	case advice == nil:
		r.note("The node answered this command itself, so Clark's model did not see it. A command that only the ClarkCant app can carry out was just announced, and nothing was done.")
	case refused:
		r.failWith(advice.Cause, advice.Fix)
	default:
		r.note("%s%s.", strings.ToUpper(advice.Cause[:1]), advice.Cause[1:])
		r.next = advice.Fix
	}
}

func afterLoss(evidence error) string {
	if errors.Is(evidence, conversation.ErrNeverArrived) {
		return "Send the message again, unless it was a command or background work, which the node runs without storing: then tell the person"
	}
	return "Clark may have done part of the work, so tell the person before sending the message again"
}

// describeWork says that something is under way, and for how long.
func (r *result) describeWork(what string, since time.Time, unreadable error) string {
	var age time.Duration
	if since.IsZero() {
		r.note("%s.", what)
	} else {
		age = max(time.Since(since), 0).Round(time.Second)
		r.note("%s, after %v.", what, age)
		r.add("elapsedSeconds", rawjson.Int(int(age.Seconds())))
	}
	r.next = keepWaiting
	if age >= conversation.LongWait {
		r.next += ". This is taking long, so tell the person. " + aboutStop
	}
	if fault, failed := errors.AsType[*rpc.Fault](unreadable); failed {
		r.note("The conversation cannot be read just now: %s.", fault.Cause)
		r.fault = fault
		if conversation.Lasting(unreadable) {
			r.failWith(fault.Cause, fault.Advice()+". Do not send the message again")
		}
	}
	return stillWorking
}

func whatRuns(running []conversation.Work) string {
	switch {
	case len(running) > 1:
		return fmt.Sprintf("Clark is still working: %d pieces of work are running or queued here", len(running))
	case running[0].IsCommand:
		return "Clark is still working: a command is running"
	}
	return "Clark is still working, and no result is stored yet"
}

// describeWait serves a wait in which no turn of ours ended, and returns the resolution.
func (r *result) describeWait(report *session.Report) string {
	switch {
	case report.HasNews():
		return newMessages
	case errors.Is(report.Err, session.ErrNoTurn):
		r.failWith(report.Err.Error(), "Give the conversationId from the result that said Clark is still working")
		return noReply
	case report.Err != nil:
		r.fail(afterSending(report.Err, true))
		return ""
	}
	switch report.Expected {
	case session.OwnTurn:
		return r.describeWork("Clark is still working on the reply", report.Since, nil)
	case session.CarryingOn:
		return r.describeWork("Clark is still carrying on", report.Since, nil)
	case session.SharedReply:
		return r.describeWork("Clark is still working on the reply that the message joined", report.Since, nil)
	case session.WorkResult:
		return r.describeWork(whatRuns(report.Activity.Running()), report.Since, nil)
	case session.NextStep:
		return r.describeWork("An approval or some work has just ended, and Clark may be about to carry on", report.Since, nil)
	case session.UnconfirmedResult:
		resolution := r.describeWork("The node does not show whether the work is running, and no result is stored yet", report.Since, nil)
		r.next = "If the node refused the work or has restarted since, no result will come: tell the person. If not, " + collect + " again, and do not resend the message"
		return resolution
	case session.Approval:
		r.note("The person has not decided on the approval yet.")
	case session.OtherMessage:
		r.note("Clark may be replying to someone else.")
	}
	switch {
	case len(report.Activity.Decided) > 0:
		r.note("The approval no longer waits, and nothing is running or stored for it, so the node may have refused the command or restarted.")
	case len(report.Ended) > 0:
		r.note("The work has ended, and stored nothing more.")
	}
	r.note("There is no new reply.")
	if report.Delivered != nil {
		text := r.fitMessage(report.Delivered.Message, func() int { return report.Delivered.Position })
		r.addText("alreadyDelivered", "The last reply, which was already delivered", text)
	} else {
		r.note("read_conversation shows what was stored earlier, such as a background result.")
	}
	return noReply
}
