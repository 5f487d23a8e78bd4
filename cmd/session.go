package cmd

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"

	"github.com/sourcegraph/jsonrpc2"

	"clarkcant/bridge"
	"clarkcant/discovery"
	"clarkcant/internal/rawjson"
	"clarkcant/internal/rpc"
	"clarkcant/internal/tools"
)

// session is an MCP client joined to the real bridge inside this process, so
// that a command meets exactly what an MCP client would.
type session struct {
	conn *jsonrpc2.Conn
	stop func()
	// protocolVersion is from the node's answer to initialize.
	protocolVersion string
}

// openSession starts the bridge and shakes hands. The caller closes the session.
func (a *app) openSession(ctx context.Context, settings *discovery.Settings) (*session, error) {
	ours, theirs := net.Pipe()
	relayCtx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		defer theirs.Close()
		// Every fault also reaches the caller, as the answer to its call.
		_ = a.relay(relayCtx, a.client(settings), relayOptions{
			in: theirs, out: theirs, assist: discovery.AssistOff, bridge: bridge.Bridge{EndOfInput: cancel},
		})
	}()
	s := &session{stop: func() { cancel(); <-stopped }}
	s.conn = jsonrpc2.NewConn(relayCtx, jsonrpc2.NewPlainObjectStream(ours), jsonrpc2.HandlerWithError(declineRequests),
		jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))

	hello := rawjson.Object{}.With("protocolVersion", rawjson.Quote(tools.ProtocolVersions[0])).With("capabilities", []byte("{}")).
		With("clientInfo", rawjson.Object{}.With("name", rawjson.Quote("clarkcant")).With("version", rawjson.Quote(currentVersion())).JSON())
	result, err := s.call(ctx, rpc.Initialize, json.RawMessage(hello.JSON()))
	if err == nil {
		err = s.conn.Notify(ctx, rpc.Initialized, struct{}{})
	}
	if err != nil {
		s.close()
		return nil, err
	}
	s.protocolVersion = rawjson.String(rawjson.ObjectOf([]byte(result)).Get("protocolVersion"))
	return s, nil
}

func declineRequests(context.Context, *jsonrpc2.Conn, *jsonrpc2.Request) (any, error) {
	return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "this client takes no requests"}
}

// call returns a request's result byte for byte. An error answer becomes a *rpc.Fault.
func (s *session) call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	if params == nil {
		params = json.RawMessage("{}")
	}
	var result json.RawMessage
	err := s.conn.Call(ctx, method, params, &result)
	if answered, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return nil, &rpc.Fault{Code: answered.Code, Cause: answered.Message}
	}
	return result, err
}

func (s *session) close() {
	s.conn.Close()
	s.stop()
}
