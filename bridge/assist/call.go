package assist

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"clarkcant/bridge"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/problem"
	"clarkcant/internal/wire/rpc"
)

// toolCall is the rpc.Handler of one tools/call.
type toolCall struct {
	*Assist
	*rpc.Call
	client client
	origin bridge.Origin
	// invalid says why the arguments could not be repaired.
	invalid error
	// deadline is when it must be answered, or zero.
	deadline   time.Time
	remembered *recentCall

	sent, askingPerson atomic.Bool
}

// newToolCall repairs the call's arguments in place.
func (a *Assist) newToolCall(call *rpc.Call, origin bridge.Origin) *toolCall {
	c := &toolCall{Assist: a, Call: call, client: a.client, origin: origin, remembered: a.recent.add(call)}
	if schema, known := a.schemas.find(call.Name); known {
		var repaired []byte
		repaired, c.invalid = schema.Repair(call.Arguments)
		if repaired != nil {
			call.Message = call.WithParams(call.AllParams().With("arguments", repaired))
		}
	}
	return c
}

func (c *toolCall) Handle(ctx context.Context, _ *rpc.Call) (rpc.Answer, error) {
	if c.Refuses() {
		return c.refuseArguments()
	}
	defer c.enforceLimit()()

	answer, err := c.run(ctx)
	answer.Undelivered = c.remembered.takeBack
	return answer, err
}

func (c *toolCall) run(ctx context.Context) (rpc.Answer, error) {
	switch c.Name {
	case tools.AskClark, tools.AnswerQuestion, tools.WaitForReply:
		return c.converse(ctx)
	case tools.ListConversations:
		return c.answerList(c.listConversations(ctx))
	case tools.ReadConversation:
		return c.answerText(c.readConversation(ctx))
	case tools.ReadInbox:
		return c.answerList(c.readInbox(ctx))
	case tools.SearchConversations:
		return c.answerList(c.search(ctx))
	case tools.ListWork:
		return c.answerList(c.listWork(ctx))
	case tools.StopWork:
		return c.answerText(c.stopWork(ctx))
	}
	return c.relay(ctx)
}

// Refuses implements bridge.Refuser.
func (c *toolCall) Refuses() bool { return c.invalid != nil }

func (c *toolCall) refuseArguments() (rpc.Answer, error) {
	cause, hint := problem.Explain(c.invalid)
	next := cmp.Or(hint, "Correct the arguments") + ", and try again"
	switch c.Name {
	case tools.AskClark:
		next += ". Clark gets only text, and the bridge reads no file: to give Clark one, put its path or its contents in text"
	case tools.StopAllWork:
		next = "Without arguments this stops everything. stop_reply ends one reply, and stop_work one job"
	}
	r := c.newResult(c.Conversation)
	r.failWith("not sent: "+cause, next)
	return r.answer(c.ID)
}

// enforceLimit interrupts the call when it must be answered. Once the input has ended,
// nobody could collect a reply later, so no limit applies.
func (c *toolCall) enforceLimit() (stop func() bool) {
	limit := time.Duration(c.limit.Load())
	if limit == 0 {
		return func() bool { return false }
	}
	c.deadline = c.ReadAt.Add(limit)
	// A read that used up its time waiting behind a turn still gets a moment to pass.
	if grace := limit / 20; tools.EffectOfMessage(&c.Message) == tools.Reads && time.Until(c.deadline) < grace {
		c.deadline = c.deadline.Add(grace)
	}
	expire := func() {
		if !c.transport.InputEnded() {
			c.origin.Interrupt(limitPassed{limit})
		}
	}
	left := time.Until(c.deadline)
	if left <= 0 {
		expire()
	}
	return time.AfterFunc(left, expire).Stop
}

// Describe implements bridge.Describer.
func (c *toolCall) Describe() string {
	if c.askingPerson.Load() {
		return "Waiting for the person to answer Clark's question"
	}
	if began, running := c.session.RunningSince(c.Conversation); running {
		return bridge.Working(began)
	}
	return ""
}
