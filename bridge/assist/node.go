package assist

import (
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/mcptools"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/large"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

// node is the way to the node's /mcp, for the client's messages and our own.
type node struct {
	*mcptools.Node
	handler rpc.Handler

	owed         atomic.Pointer[owedHandshake]
	shakingHands rpc.Lock
	largeResults large.Results
}

func newNode(handler rpc.Handler, client *transport.Client) *node {
	n := &node{handler: handler, shakingHands: rpc.NewLock(), largeResults: large.NewResults()}
	n.Node = mcptools.New(n, client)
	return n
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
	answer, err := n.handler.Handle(ctx, call)
	n.largeResults.Wait(ctx, answer.Slot)
	return answer, err
}

// activitySource reads the inbox through /mcp, which works behind a gateway that passes on nothing else.
type activitySource struct {
	rest.Turns
	node *node
}

func (s activitySource) Inbox(ctx context.Context, id string) (conversation.Inbox, error) {
	result, err := s.node.Call(ctx, tools.ReadInbox, nil)
	if _, refused := errors.AsType[*mcptools.Refusal](err); refused {
		return conversation.Inbox{}, nil // an older node has no inbox
	}
	var box rest.Inbox
	_ = json.Unmarshal(result.Structured.JSON(), &box) // an inbox of another shape has nothing for us
	return box.About(id), err
}
