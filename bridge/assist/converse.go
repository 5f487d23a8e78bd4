package assist

import (
	"context"
	"fmt"
	"time"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// converse handles ask_clark, answer_question and wait_for_reply.
func (c *toolCall) converse(ctx context.Context) (rpc.Answer, error) {
	var report conversation.Report
	if c.Name == tools.WaitForReply {
		report = c.engine.Collect(ctx, c.Conversation)
	} else {
		report = c.engine.Send(ctx, c.Conversation, c.message(c.Name, c.All, rawjson.ObjectOf(c.Arguments)))
	}
	c.delivery.onTakeBack(report.TakeBack)
	rounds := c.putQuestionsToPerson(ctx, &report)
	c.stopIfPersonCancelled(ctx, &report)

	r := c.describe(&report, rounds)
	r.node.Status, r.node.FreeRoom = report.Status, report.Close
	if fault := r.fault; fault != nil {
		r.node.Status = rpc.AsFault(fault).Status
	}
	return r.answer(c.ID)
}

// message reads a call of ask_clark or answer_question.
func (c *toolCall) message(tool string, params []byte, arguments rawjson.Object) conversation.Message {
	m := conversation.Message{
		Body: params, WrittenAt: c.ReadAt, OnSent: c.origin.Sent, OnJoined: c.origin.Joined,
		OnEvent: func(event conversation.Event) { c.origin.Emit([]byte(event.Text)) },
	}
	if c.Name != tools.WaitForReply {
		m.MaySend = c.MaySend
	}
	if tool == tools.AskClark {
		m.Text = tools.Trim(rawjson.String(arguments.Get("text")))
		if m.Title = rawjson.String(arguments.Get("title")); m.Title == "" {
			m.Title = tools.TitleFor(m.Text)
		}
		return m
	}
	var answer rawjson.Object
	for _, key := range []string{"text", "optionIds", "confirmed"} {
		if value := arguments.Get(key); value != nil {
			answer = answer.With(key, value)
		}
	}
	canonical := answer.JSON()
	_ = canonical.Canonicalize() // as it was, if that fails
	m.Question, m.Text = rawjson.String(arguments.Get("questionId")), string(canonical)
	return m
}

// stopLimit bounds the stop that follows a person's cancellation.
const stopLimit = 5 * time.Second

// stopIfPersonCancelled stops Clark if a person cancelled the call that waited for our turn.
func (c *toolCall) stopIfPersonCancelled(ctx context.Context, report *conversation.Report) {
	if report.Turn == nil || report.Turn.State != conversation.Running || !c.cancelledByPerson(ctx) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopLimit)
	defer cancel()
	if _, err := c.engine.StopOwn(ctx, report.Conversation); err != nil {
		c.bridge.Log(fmt.Sprintf("did not stop the cancelled reply in %s: %v", report.Conversation, err))
	}
}
