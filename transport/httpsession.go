package transport

import (
	"context"
	"net/http"
	"time"

	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// httpSession is the Streamable HTTP session that a handshake opened. Today's node keeps none and
// ignores its headers, but proxies and other Streamable HTTP servers rely on them.
type httpSession struct {
	id        string
	header    headerSet
	handshake rpc.Message // the client's initialize, for replaying
}

func newHTTPSession(id, version string, handshake rpc.Message) *httpSession {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if id != "" {
		header.Set("Mcp-Session-Id", id)
	}
	if version != "" {
		header.Set("MCP-Protocol-Version", version)
	}
	return &httpSession{id: id, header: headerSet{own: header}, handshake: handshake}
}

// initialize posts an initialize, and returns the session that it opened, if any.
func (m *MCP) initialize(ctx context.Context, call *rpc.Call) (rpc.Answer, *httpSession, error) {
	got, err := m.post(ctx, call, m.noSession)
	result := rawjson.ObjectOf(got.answer.Line).Get("result")
	if err != nil || result == nil {
		return got.answer, nil, err
	}
	version := rawjson.String(rawjson.ObjectOf(result).Get("protocolVersion"))
	return got.answer, newHTTPSession(got.sessionID, version, call.Message), nil
}

// renew replays the handshake, once for all the calls that found the session gone.
func (m *MCP) renew(ctx, maySend context.Context, expired *httpSession) (*httpSession, error) {
	if err := m.renewing.Take(ctx); err != nil {
		return nil, err
	}
	defer m.renewing.Release()
	if current := m.session.Load(); current != expired {
		return current, nil
	}
	call := rpc.Call{Message: expired.handshake, MaySend: maySend}
	answer, renewed, err := m.initialize(ctx, &call)
	answer.Close()
	if renewed != nil {
		call.Message = rpc.Notification(rpc.Initialized, nil)
		_, err = m.post(ctx, &call, renewed)
	}
	if err := cancelCause(ctx, maySend); err != nil {
		return nil, err
	}
	if err == nil && renewed != nil {
		m.session.Store(renewed)
		return renewed, nil
	}
	if rpc.IsFault(err, rpc.NotSent, rpc.BadToken) {
		return nil, err
	}
	return nil, &rpc.Fault{Code: rpc.Refused, Status: http.StatusNotFound,
		Cause: "the server has ended this session (HTTP 404), and a new handshake failed",
		Next:  "Nothing was changed; try again, or restart the client"}
}

// deleteLimit keeps a server that ignores the DELETE from delaying our exit.
const deleteLimit = 500 * time.Millisecond

// Close tells the server that its session, if it gave one, is over.
func (m *MCP) Close(ctx context.Context) {
	current := m.session.Load()
	if current.id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, deleteLimit)
	defer cancel()
	response, err := m.client.roundTrip(ctx, &exchange{method: http.MethodDelete, target: m.target, header: &current.header, maySend: ctx})
	if err == nil {
		response.Body.Close()
	}
}
