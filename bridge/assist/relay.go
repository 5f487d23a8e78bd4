package assist

import (
	"context"
	"errors"

	"clarkcant/internal/node/mcptools"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// Sent implements rpc.Listener for a relayed call.
func (c *toolCall) Sent() {
	c.sent.Store(true)
	c.origin.Sent()
}

// Emit implements rpc.Listener.
func (c *toolCall) Emit(line []byte) { c.origin.Emit(line) }

// relay takes a call to the node as it is. It rewords only a failure.
func (c *toolCall) relay(ctx context.Context) (rpc.Answer, error) {
	noteStop := func(bool) {}
	switch c.Name {
	case tools.StopReply:
		noteStop = c.session.Stopping(ctx, c.Conversation)
	case tools.StopAllWork:
		noteStop = c.session.Stopping(ctx, "")
	}
	call := *c.Call
	call.Listener = c
	answer, err := c.node.Handle(ctx, &call)
	var node mcptools.Result
	if err == nil {
		node, err = mcptools.ReadAnswer(answer.Line)
	}
	r := c.newResult(c.Conversation)

	_, known := tools.Find(c.Name)
	_, refused := errors.AsType[*mcptools.Refusal](err)
	switch {
	case err != nil && !refused && c.sent.Load():
		r.fail(afterSending(err, tools.EffectOfMessage(&c.Message) == tools.Reads))
	case err != nil && !refused:
		r.fail(beforeSending(err))
	case len(answer.Line) > maxAnswer:
		r.failWith(tooLarge(len(answer.Line)), "The call has run, so do not send it again")
	case node.IsError && known:
		r.fail(err)
	default:
		if !refused {
			noteStop(node.StoppedTurn())
		}
		if known && c.client.showsBoth && node.Structured != nil {
			// The node's text is the same JSON again, only indented.
			line := rpc.Success(c.ID, mcptools.TextResult(string(node.Structured.JSON())).JSON())
			answer.Close()
			answer = rpc.Answer{Line: line, Status: answer.Status}
		}
		answer.Line = rawjson.WellFormed(answer.Line)
		return answer, nil
	}
	answer.Close()
	return rpc.Answer{Line: r.line(c.ID), Status: answer.Status}, r.fault
}
