package assist

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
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

// relay takes a call that starts no turn to the node, and adds to its result only what the model would otherwise lack.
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
	r := &result{node: node, conversation: c.Conversation}

	_, known := tools.Find(c.Name)
	_, refused := errors.AsType[*refusal](err)
	switch {
	case err != nil && !refused && c.sent.Load():
		r.fail(afterSending(err, c.Effect() == tools.Reads))
	case err != nil && !refused:
		r.fail(beforeSending(err))
	case len(node.Line) > maxAnswer:
	case node.failure != nil || !known:
		return unchanged(node.Answer), nil
	case refused:
		r.fail(err)
	case c.Name == tools.ReadConversation:
		c.addReading(r)
	default:
		if noteStop != nil {
			noteStop(ctx, node.stoppedTurn())
		}
		if c.Conversation == "" || node.structuredEnd == 0 {
			return unchanged(node.Answer), nil
		}
	}
	return r.answer(c.ID)
}

func unchanged(answer rpc.Answer) rpc.Answer {
	answer.Line = rawjson.WellFormed(answer.Line)
	return answer
}

// addReading marks what read_conversation shows as seen, and says how to read on.
func (c *toolCall) addReading(r *result) {
	page, isPage := r.node.page()
	if !isPage {
		return
	}
	after, err := strconv.ParseFloat(string(rawjson.ObjectOf(c.Arguments).Get("after")), 64)
	if err != nil {
		after = conversation.Newest
	}
	page.Place(int(after))
	c.delivery.onTakeBack(c.engine.MarkShown(c.Conversation, page))
	if len(page.Raw) == 0 && page.Cursor != nil {
		page.End = page.Cursor.End
	}
	var open []timeline.Block
	if mentionsCard(r.node.content) {
		messages, _ := page.Messages() // without them, only the list of open questions is missing
		open = timeline.OpenCards(messages, c.node.Now())
	}

	if c.client.structuredOnly {
		// The messages as JSON cost a model five times their text.
		text := r.node.text()
		r.node = toolResult{Answer: r.node.Answer}
		r.addText("transcript", "", text)
	}
	r.add("cursor", rawjson.Int(page.End), fmt.Sprintf("cursor: %d", page.End))
	r.add("hasNewer", rawjson.Bool(!page.Last), fmt.Sprintf("hasNewer: %t", !page.Last))
	r.addCards(open, c.bridge.Filter.Allows(tools.AnswerQuestion))
}
