package assist

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

const (
	// timeToAsk is how much of a call's limit must be left for a question to go to the person.
	timeToAsk = time.Minute
	// personLimit is how long the person has to answer.
	personLimit = 2 * time.Minute
)

// declaresForms reports whether a client takes form elicitation. An empty capability means that it does.
func declaresForms(capabilities rawjson.Object) bool {
	elicitation := capabilities.Get("elicitation")
	modes := rawjson.ObjectOf(elicitation)
	return elicitation.Kind() == '{' && (modes.Get("form") != nil || modes.Get("url") == nil)
}

// forms are our requests that the person has yet to answer.
type forms struct {
	waiting sync.Map // of chan rawjson.Object, by id
	// ignored is set once a form has met silence. The client may not be showing them at all.
	ignored atomic.Bool
}

// receive reports whether the response is to a request of ours, even one that we have given up on.
func (f *forms) receive(response *rpc.Message) bool {
	id := rawjson.String(response.ID)
	if answered, waits := f.waiting.LoadAndDelete(id); waits {
		answered.(chan rawjson.Object) <- rawjson.ObjectOf(response.Result)
	}
	return strings.HasPrefix(id, ownIDPrefix)
}

// round is a reply that ended in a question, and the person's answer.
type round struct{ reply, answer string }

// putQuestionsToPerson has the person answer the question that a reply ends in, for
// as long as there is one. It leaves the last report in *report.
func (c *toolCall) putQuestionsToPerson(ctx context.Context, report *conversation.Report) (rounds []round) {
	for {
		question, asked := closingQuestion(report)
		if !asked || !c.mayAskPerson(ctx) {
			return rounds
		}
		// The messages are copies, and the memory must not wait for a person.
		report.Close()
		arguments, words := readForm(question, c.showForm(ctx, question))
		if arguments == nil {
			return rounds
		}
		arguments = slices.Concat(about(report.Conversation).With("questionId", rawjson.Quote(question.QuestionID)), arguments)
		answer := c.message(tools.AnswerQuestion, rpc.ToolParams(tools.AnswerQuestion, arguments.JSON()).JSON(), arguments)
		answer.ForPerson = report.Turn != nil
		next := c.engine.Send(ctx, report.Conversation, answer)
		c.delivery.onTakeBack(next.TakeBack)
		done := round{answer: words}
		if report.Turn != nil {
			done.reply = timeline.Reply(report.Turn.Reply)
		}
		rounds = append(rounds, done)
		next.Absorb(report)
		*report = next
	}
}

func closingQuestion(report *conversation.Report) (_ timeline.Block, asked bool) {
	var last []timeline.Message
	if turn := report.Turn; turn != nil && turn.Outcome == conversation.Replied {
		last = turn.Reply
	} else if turn == nil && len(report.Stored) > 0 {
		last = append(last, report.Stored[len(report.Stored)-1].Message) // as when Clark carries on
	}
	for _, card := range slices.Backward(report.Open) {
		if card.Type == timeline.QuestionCard && holds(last, card) {
			return card, true
		}
	}
	return timeline.Block{}, false
}

func (c *toolCall) mayAskPerson(ctx context.Context) bool {
	return c.client.takesForms && !c.forms.ignored.Load() && c.bridge.Filter.Allows(tools.AnswerQuestion) &&
		ctx.Err() == nil && !c.link.InputEnded() && (c.deadline.IsZero() || time.Until(c.deadline) >= timeToAsk)
}

// showForm returns what the person filled in, or nil if they did not.
func (c *toolCall) showForm(ctx context.Context, question timeline.Block) rawjson.Object {
	id, answered := c.node.newID(), make(chan rawjson.Object, 1)
	c.forms.waiting.Store(rawjson.String(id), answered)
	defer c.forms.waiting.Delete(rawjson.String(id))
	c.askingPerson.Store(true)
	defer c.askingPerson.Store(false)
	c.origin.Emit(rpc.Request(id, "elicitation/create", formFor(question)).Raw)

	wait := personLimit
	if !c.deadline.IsZero() {
		const timeToSend = 5 * time.Second
		wait = min(wait, time.Until(c.deadline)-timeToSend)
	}
	select {
	case response := <-answered:
		return acceptedContent(response)
	case <-c.link.InputClosed:
		if len(answered) > 0 {
			return acceptedContent(<-answered)
		}
	case <-time.After(wait):
		c.forms.ignored.Store(true)
	case <-ctx.Done():
	case <-c.MaySend.Done():
	}
	c.origin.Emit(rpc.Notification(rpc.Cancelled, rawjson.Object{}.With("requestId", id).With("reason", rawjson.Quote("the question goes to the model instead"))).Raw)
	return nil
}

func acceptedContent(response rawjson.Object) rawjson.Object {
	if rawjson.String(response.Get("action")) != "accept" {
		return nil
	}
	return append(rawjson.Object{}, rawjson.ObjectOf(response.Get("content"))...)
}

// addRounds gives the first reply, the person's answer and all that followed.
func (r *result) addRounds(rounds []round, lastReply string) {
	const answered = "The person answered: "
	var following []string
	for _, later := range rounds[1:] {
		following = append(following, later.reply, answered+later.answer)
	}
	r.addText("reply", "", rounds[0].reply)
	r.addText("answer", "\n"+answered, rounds[0].answer)
	r.addText("followUp", "\nClark's follow-up:\n", strings.TrimSpace(strings.Join(append(following, lastReply), "\n\n")))
	r.note("The question was put to the person, so do not ask them again.")
}
