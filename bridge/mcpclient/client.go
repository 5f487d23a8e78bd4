// Package mcpclient is an MCP client joined to the real bridge inside this
// process, so that a command meets exactly what an MCP client would.
package mcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/sourcegraph/jsonrpc2"

	"clarkcant/bridge"
	"clarkcant/internal/node/mcptools"
	"clarkcant/internal/node/silence"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

// Client is one session with a node. It makes one request at a time.
type Client struct {
	// ProtocolVersion is from the node's answer to initialize.
	ProtocolVersion string

	// Turns reaches the node in the same session, for a call that starts a turn.
	Turns *mcptools.Node

	conn *jsonrpc2.Conn
	stop func()
}

// Open starts the bridge and shakes hands, giving version as ours. The caller closes the client, and then node.
func Open(ctx context.Context, node *transport.Client, version string) (*Client, error) {
	ours, theirs := net.Pipe()
	relayCtx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	mcp := transport.NewMCP(node, tools.TraitsOf)
	handler := silenceLimit{mcp, cmp.Or(node.Socket, node.URL.String())}
	c := &Client{Turns: mcptools.New(handler, node)}
	c.stop = func() {
		cancel()
		<-stopped
	}
	go func() {
		defer close(stopped)
		defer theirs.Close()
		defer mcp.Close(ctx)
		// Every fault also reaches the caller, as the answer to its request.
		relay := bridge.Bridge{Handler: handler, Log: func(string) {}, EndOfInput: cancel}
		_ = relay.Run(relayCtx, theirs, theirs)
	}()
	c.conn = jsonrpc2.NewConn(relayCtx, jsonrpc2.NewPlainObjectStream(ours), jsonrpc2.HandlerWithError(declineRequests),
		jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))

	clientInfo := rawjson.Object{{Key: "name", Value: rawjson.Quote("clarkcant")}, {Key: "version", Value: rawjson.Quote(version)}}
	result, err := c.request(ctx, rpc.Initialize, rawjson.Object{
		{Key: "protocolVersion", Value: rawjson.Quote(tools.ProtocolVersions[0])},
		{Key: "capabilities", Value: []byte("{}")},
		{Key: "clientInfo", Value: clientInfo.JSON()},
	})
	if err == nil {
		err = c.conn.Notify(ctx, rpc.Initialized, struct{}{})
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	c.ProtocolVersion = rawjson.String(rawjson.ObjectOf(result).Get("protocolVersion"))
	return c, nil
}

// silenceLimit gives up on a node that goes silent, unless the message starts a turn.
type silenceLimit struct {
	node    rpc.Handler
	address string
}

func (s silenceLimit) Handle(ctx context.Context, call *rpc.Call) (rpc.Answer, error) {
	if silence.IsExpected(&call.Message) {
		return s.node.Handle(ctx, call)
	}
	ctx, watch := silence.Start(ctx, s.address, tools.EffectOfMessage(&call.Message) == tools.Reads)
	defer watch.Stop()
	return s.node.Handle(ctx, call)
}

func declineRequests(context.Context, *jsonrpc2.Conn, *jsonrpc2.Request) (any, error) {
	return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "this client takes no requests"}
}

// Ping makes the smallest round trip.
func (c *Client) Ping(ctx context.Context) error {
	_, err := c.request(ctx, rpc.Ping, nil)
	return err
}

// request returns a result byte for byte. An error answer becomes a *rpc.Fault.
func (c *Client) request(ctx context.Context, method string, params rawjson.Object) (jsontext.Value, error) {
	var result json.RawMessage
	err := c.conn.Call(ctx, method, json.RawMessage(params.JSON()), &result)
	if answered, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		cause, next, _ := strings.Cut(answered.Message, "\n")
		return nil, &rpc.Fault{Code: answered.Code, Cause: cause, Next: next}
	}
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return jsontext.Value(result), err
}

// Close ends the session.
func (c *Client) Close() {
	c.conn.Close()
	c.stop()
}
