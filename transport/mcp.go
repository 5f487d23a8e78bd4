package transport

import (
	"context"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"clarkcant/internal/wire/large"
	"clarkcant/internal/wire/rpc"
)

// MCP posts JSON-RPC messages to a node's /mcp. It is an rpc.Handler.
type MCP struct {
	client       *Client
	traitsOf     func(*rpc.Message) rpc.Traits
	target       *url.URL
	noSession    *httpSession // what initialize is sent under
	session      atomic.Pointer[httpSession]
	renewing     rpc.Lock
	largeAnswers large.Limit
}

// NewMCP returns a handler that uses client. traitsOf knows what each message does to the node.
func NewMCP(client *Client, traitsOf func(*rpc.Message) rpc.Traits) *MCP {
	m := &MCP{
		client: client, traitsOf: traitsOf, target: client.target("/mcp"), noSession: newHTTPSession("", "", rpc.Message{}),
		renewing: rpc.NewLock(), largeAnswers: large.NewLimit(),
	}
	m.session.Store(m.noSession)
	return m
}

// rereadPause gives a node that dropped a read a moment to go down or recover.
const rereadPause = 50 * time.Millisecond

// Handle posts one message. One that may have arrived goes again, once, only if it merely reads.
func (m *MCP) Handle(ctx context.Context, call *rpc.Call) (rpc.Answer, error) {
	answer, err := m.postInSession(ctx, call)
	if err == nil || !m.traitsOf(&call.Message).Reads || !interrupted(err) {
		return answer, err
	}
	select {
	case <-time.After(rereadPause):
	case <-ctx.Done():
	}
	return m.postInSession(ctx, call)
}

// interrupted reports whether another try might succeed.
func interrupted(err error) bool {
	fault := rpc.AsFault(err)
	if fault.Gateway && fault.Status == http.StatusServiceUnavailable {
		return false // it was tried again already, as a rate limit
	}
	return fault.CutOff || fault.Code == rpc.OutcomeUnknown || fault.Status >= http.StatusInternalServerError
}

// postInSession posts call under the current session, which an initialize replaces.
func (m *MCP) postInSession(ctx context.Context, call *rpc.Call) (rpc.Answer, error) {
	if call.Method == rpc.Initialize && call.IsRequest() {
		answer, opened, err := m.initialize(ctx, call)
		if opened != nil {
			m.session.Store(opened)
		}
		return answer, err
	}
	current := m.session.Load()
	got, err := m.post(ctx, call, current)
	if got.answer.Status == http.StatusNotFound && current.id != "" && call.IsRequest() {
		// The server has forgotten the session, and ran nothing.
		current, err = m.renew(ctx, call.MaySend, current)
		if err != nil {
			return rpc.Answer{}, err
		}
		got, err = m.post(ctx, call, current)
	}
	return got.answer, err
}

// posted is what came of one POST.
type posted struct {
	answer    rpc.Answer
	sessionID string
}

func (m *MCP) post(ctx context.Context, call *rpc.Call, under *httpSession) (posted, error) {
	traits := m.traitsOf(&call.Message)
	response, err := m.client.roundTrip(ctx, &exchange{
		method: http.MethodPost, target: m.target, header: &under.header, body: call.Raw,
		reads: traits.Reads, creates: traits.Creates, maySend: call.MaySend, listener: call.Listener,
	})
	if err != nil {
		return posted{}, err
	}
	defer response.Body.Close()
	reader := answerReader{client: m.client, call: call, response: response, reads: traits.Reads, body: m.largeAnswers.Reader(ctx, response.Body)}
	line, err := reader.read()
	answer := rpc.Answer{Line: line, Status: response.StatusCode}
	if err == nil {
		answer.Slot = reader.body.Slot.Move()
	} else {
		reader.body.Slot.Release()
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return posted{answer, first(response.Header["Mcp-Session-Id"])}, err
}

// first is Header.Get for a name that is already canonical.
func first(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}
