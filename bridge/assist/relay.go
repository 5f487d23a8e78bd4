package assist

import (
	"context"
	"errors"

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
	var noteStop func(context.Context, bool)
	switch c.Name {
	case tools.StopReply:
		noteStop = c.engine.Stopping(ctx, c.Conversation)
	case tools.StopAllWork:
		noteStop = c.engine.Stopping(ctx, "")
	}
	call := *c.Call
	call.Listener = c
	node, err := readToolResult(c.node.Handle(ctx, &call))
	r := &result{conversation: c.Conversation}

	_, known := tools.Find(c.Name)
	_, refused := errors.AsType[*refusal](err)
	switch {
	case err != nil && !refused && c.sent.Load():
		r.fail(afterSending(err, c.Effect() == tools.Reads))
	case err != nil && !refused:
		r.fail(beforeSending(err))
	case len(node.Line) > maxAnswer:
		r.cause, r.next = tooLarge(len(node.Line)), "The call has run, so do not send it again"
	case refused && known && node.failure == nil:
		r.fail(err)
	default:
		if noteStop != nil && !refused {
			noteStop(ctx, node.stoppedTurn())
		}
		node.Line = rawjson.WellFormed(node.Line)
		return node.Answer, nil
	}
	node.Close()
	answer, err := r.answer(c.ID)
	answer.Status = node.Status
	return answer, err
}
