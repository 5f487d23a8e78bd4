package assist

import (
	"context"
	"fmt"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/mcptools"
	"clarkcant/internal/node/session"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// converse handles ask_clark, answer_question and wait_for_reply.
func (c *toolCall) converse(ctx context.Context) (rpc.Answer, error) {
	var report session.Report
	if c.Name == tools.WaitForReply {
		report = c.session.Collect(ctx, c.Conversation)
	} else {
		report = c.session.Send(ctx, c.Conversation, c.message(ctx, c.AllParams()))
	}
	c.remembered.keep(report.Receipt)
	rounds, leftOpen := c.putQuestionsToPerson(ctx, &report)
	if report.Turn != nil && report.Turn.State == conversation.Running && c.cancelledByPerson(ctx) {
		c.remembered.takeBack() // the stop may take seconds, in which another call can give the same news
		if err := c.session.StopOwn(report.Conversation); err != nil {
			c.bridge.Log(fmt.Sprintf("the cancelled reply in %s goes on until it can be stopped: %v", report.Conversation, err))
		}
	}

	described := c.describe(ctx, &report, rounds)
	if leftOpen {
		described.note("The client brought no answer to the question, and the person may not have seen it.")
	}
	answer, err := described.answer(c.ID)
	if err == nil {
		answer.Status = c.node.LastStatus()
	}
	answer.Slot = c.node.largeResults.SlotFor(ctx, answer.Line)
	return answer, err
}

// message reads the parameters of ask_clark or answer_question.
func (c *toolCall) message(ctx context.Context, params rawjson.Object) session.Message {
	message, title := mcptools.Message(params)
	message.MaySend = c.MaySend
	message.OnSent = c.origin.Sent
	if c.Name == tools.WaitForReply {
		message.MaySend = ctx // a wait has none of its own
	}
	message.OnEvent = func(event conversation.Event) {
		if event.Kind == conversation.Notification {
			c.origin.Emit([]byte(event.Text))
		}
	}
	return session.Message{Message: message, Title: title, WrittenAt: c.ReadAt, OnJoined: c.origin.Joined}
}
