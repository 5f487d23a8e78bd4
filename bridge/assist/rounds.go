package assist

import (
	"context"
	"slices"
	"strings"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/mcptools"
	"clarkcant/internal/node/session"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// round is a reply that ended in a question, and the person's answer.
type round struct {
	// turn is nil if the question came as Clark carried on, which only a first round's can.
	turn   *session.Turn
	answer string
}

// putQuestionsToPerson has the person answer the question that a reply ends in, for
// as long as there is one. It leaves the last report in *report. leftOpen says that
// the last form came back without an answer.
func (c *toolCall) putQuestionsToPerson(ctx context.Context, report *session.Report) (rounds []round, leftOpen bool) {
	for {
		question, asked := closingQuestion(report)
		if !asked || !c.mayAskPerson(ctx) {
			return rounds, false
		}
		arguments, words := readForm(question, c.showForm(ctx, question))
		if arguments == nil {
			return rounds, true
		}
		arguments = slices.Concat(mcptools.About(report.Conversation).With("questionId", rawjson.Quote(question.QuestionID)), arguments)
		answer := c.message(ctx, rpc.ToolParams(tools.AnswerQuestion, arguments.JSON()))
		answer.ForPerson = report.Turn != nil
		next := c.session.Send(ctx, report.Conversation, answer)
		c.remembered.keep(next.Receipt)
		rounds = append(rounds, round{turn: report.Turn, answer: words})
		next.Absorb(*report)
		*report = next
	}
}

func closingQuestion(report *session.Report) (_ timeline.Block, asked bool) {
	var last []timeline.Message
	if turn := report.Turn; turn != nil && turn.State == conversation.Replied {
		last = turn.Reply
	} else if turn == nil && len(report.Stored) > 0 {
		last = append(last, report.Stored[len(report.Stored)-1].Message) // as when Clark carries on
	}
	for _, card := range slices.Backward(report.Open) {
		if card.Type == timeline.QuestionCard && timeline.HasCard(last, card) {
			return card, true
		}
	}
	return timeline.Block{}, false
}

// addRounds gives the first reply, the person's answer and all that followed. last is nil if the last answer was not taken.
func (r *result) addRounds(ctx context.Context, rounds []round, last *session.Turn) {
	const answered = "The person answered"
	if first := rounds[0].turn; first != nil {
		r.addText("reply", "Clark's reply", r.fitReply(ctx, first))
	}
	r.addText("answer", answered, rounds[0].answer)
	var following []string
	for _, later := range rounds[1:] {
		following = append(following, r.fitReply(ctx, later.turn), answered+": "+later.answer)
	}
	if last != nil {
		following = append(following, r.fitReply(ctx, last))
	}
	r.setReply("followUp", "Clark's follow-up", strings.TrimSpace(strings.Join(following, "\n\n")))
	r.note("The question was put to the person, so do not ask them again.")
}
