package assist

import (
	"context"
	"errors"
	"runtime"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/sourcegraph/jsonrpc2"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

// node is the way to the node's /mcp. It is the conversation.Node made of MCP
// tools, and the rpc.Handler of what is relayed as it is.
type node struct {
	transport rpc.Handler
	link      *transport.Client
	lastID    atomic.Int64

	owed         atomic.Pointer[owedHandshake]
	shakingHands chan struct{}
	// creating keeps creations apart: the node makes an id from the time, and fails the second of two that collide.
	creating chan struct{}
}

func newNode(handler rpc.Handler, link *transport.Client) *node {
	return &node{transport: handler, link: link, shakingHands: make(chan struct{}, 1), creating: make(chan struct{}, 1)}
}

// acquire takes a lock that can be waited for under a context.
func acquire(ctx context.Context, lock chan struct{}) (release func(), err error) {
	select {
	case lock <- struct{}{}:
		return func() { <-lock }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Handle relays a message, after the real handshake if that is owed.
func (n *node) Handle(ctx context.Context, call *rpc.Call) (rpc.Answer, error) {
	if n.owed.Load() != nil {
		switch {
		case !call.IsRequest():
			return rpc.Answer{}, nil // the node has not met this client yet
		case call.Method == rpc.Ping:
			return rpc.Answer{Line: rpc.Success(call.ID, jsontext.Value("{}"))}, nil
		}
		if err := n.makeOwedHandshake(ctx); err != nil {
			return rpc.Answer{}, err
		}
	}
	return n.transport.Handle(ctx, call)
}

const ownIDPrefix = "clarkcant-"

// newID never matches an id of the client's, so a cancellation that the client meant for its own wait cannot end a turn.
func (n *node) newID() jsontext.Value {
	return append(strconv.AppendInt([]byte(`"`+ownIDPrefix), n.lastID.Add(1), 10), '"')
}

// callTool makes a call of our own. The caller closes the result.
func (n *node) callTool(ctx context.Context, tool string, arguments rawjson.Object) (toolResult, error) {
	return readToolResult(n.Handle(ctx, &rpc.Call{Message: rpc.ToolCall(n.newID(), rpc.ToolParams(tool, arguments.JSON()).JSON(), tool, ""), MaySend: ctx}))
}

func about(id string) rawjson.Object {
	return rawjson.Object{{Key: "conversationId", Value: rawjson.Quote(id)}}
}

// Create implements conversation.Node.
func (n *node) Create(ctx context.Context, title string) (string, error) {
	release, err := acquire(ctx, n.creating)
	if err != nil {
		return "", err
	}
	defer release()
	created, err := n.callTool(ctx, tools.CreateConversation, rawjson.Object{}.With("title", rawjson.Quote(title)))
	id := created.field("conversationId")
	created.Close()
	if err == nil && id == "" {
		err = &rpc.Fault{Code: rpc.Unusable, Cause: "create_conversation gave no conversationId"}
	}
	return id, err
}

// Send implements conversation.Node. The message's Body is the parameters of the client's call.
func (n *node) Send(ctx context.Context, request conversation.Request) (conversation.Response, error) {
	params, tool := request.Message.Body, tools.AskClark
	if request.Message.Question != "" {
		tool = tools.AnswerQuestion
	}
	if request.Unnamed {
		given := rawjson.ObjectOf(params)
		params = given.With("arguments", rawjson.ObjectOf(given.Get("arguments")).With("conversationId", rawjson.Quote(request.Conversation)).JSON()).JSON()
	}
	call := rpc.Call{Message: rpc.ToolCall(n.newID(), params, tool, request.Conversation), MaySend: request.MaySend, Listener: turnListener{&request}}
	result, err := readToolResult(n.Handle(ctx, &call))
	response := conversation.Response{
		Resolution: result.field("resolution"), TaskID: result.field("taskId"),
		Status: result.Status, Body: result.Line, Source: &result,
	}
	// Only the log has an answer's follow-up, a failure's cause, a host command's answer and the fields of a card.
	reply := result.structured.Get("reply")
	response.Whole = err == nil && request.Message.Question == "" && !timeline.Failed(response.Resolution) &&
		response.Resolution != timeline.Accepted && !mentionsCard(reply)
	response.Stopped = response.Whole && endsStopped(reply)
	return response, err
}

// turnListener passes on what happens to a turn's request.
type turnListener struct{ request *conversation.Request }

func (l turnListener) Sent() { l.request.Sent() }

func (l turnListener) Emit(line []byte) {
	l.request.Message.OnEvent(conversation.Event{Text: string(line)})
}

// Read implements conversation.Node.
func (n *node) Read(ctx context.Context, id string, query conversation.Query) (conversation.Page, error) {
	arguments := about(id)
	if query.After != conversation.Newest {
		arguments = arguments.With("after", rawjson.Int(query.After))
	}
	result, err := n.callTool(ctx, tools.ReadConversation, arguments)
	page, isPage := result.page()
	refused, _ := errors.AsType[*refusal](err)
	if (err == nil && !isPage) || (refused != nil && (refused.rpcCode == jsonrpc2.CodeMethodNotFound || refused.rpcCode == jsonrpc2.CodeInvalidParams)) {
		err = conversation.ErrNoLog
	}
	if err != nil {
		result.Close()
		return conversation.Page{}, err
	}
	page.Release = func() {
		if result.FreeRoom != nil {
			// Decoding a large page leaves several copies, which would pile up before the next collection.
			runtime.GC()
		}
		result.Close()
	}
	return page, nil
}

// Stop implements conversation.Node.
func (n *node) Stop(ctx context.Context, id string) (bool, error) {
	result, err := n.callTool(ctx, tools.StopReply, about(id))
	stopped := result.stoppedTurn()
	result.Close()
	return stopped, err
}

// LastDown implements conversation.Node.
func (n *node) LastDown() time.Time { return n.link.LastDown() }

// Now implements conversation.Node.
func (n *node) Now() time.Time { return n.link.Now() }
