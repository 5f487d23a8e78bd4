package mcpclient

import (
	"context"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/bridge/assist"
	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// Origin is what the node records on the message of a Turn.
const Origin = assist.Origin

// Turn is the engine's way to the node for one call of ask_clark or answer_question. It keeps the tool's result.
type Turn struct {
	conversation.Node
	tried  atomic.Bool
	result atomic.Pointer[Result]
}

// NewTurn returns a Turn in this session.
func (c *Client) NewTurn() *Turn { return &Turn{Node: c.turns} }

// Message returns the engine's message for a call that names its conversation.
func Message(tool string, arguments rawjson.Object) conversation.Message {
	message := conversation.Message{Text: tools.Trim(rawjson.String(arguments.Get("text"))), Body: rpc.ToolParams(tool, arguments.JSON()).JSON()}
	if tool == tools.AnswerQuestion {
		message.Question = rawjson.String(arguments.Get("questionId"))
	}
	return message
}

// Send implements conversation.Node.
func (t *Turn) Send(ctx context.Context, request conversation.Request) (conversation.Response, error) {
	t.tried.Store(true)
	response, err := t.Node.Send(ctx, request)
	if raw := rawjson.ObjectOf(response.Body).Get("result"); raw != nil {
		result := resultOf(raw.Clone()) // the engine reuses the memory
		t.result.Store(&result)
	}
	return response, err
}

// Tried reports whether the engine got as far as the call.
func (t *Turn) Tried() bool { return t.tried.Load() }

// Result returns what the tool answered. If its request was lost, that is made from the reply that the engine found.
func (t *Turn) Result(id string, end conversation.Turn) (_ Result, found bool) {
	if result := t.result.Load(); result != nil {
		return *result, true
	}
	reply, task := rawjson.Quote(timeline.Reply(end.Reply)), jsontext.Value("null")
	if end.TaskID != "" {
		task = rawjson.Quote(end.TaskID)
	}
	text := rawjson.Object{}.With("type", rawjson.Quote("text")).With("text", reply)
	structured := rawjson.Object{}.With("conversationId", rawjson.Quote(id)).With("resolution", rawjson.Quote(end.Resolution)).With("taskId", task).With("reply", reply)
	return resultOf(rawjson.Object{}.With("content", rawjson.Array([]jsontext.Value{text.JSON()})).With("structuredContent", structured.JSON()).JSON()), len(end.Reply) > 0
}
