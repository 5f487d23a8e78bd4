package bridge

import (
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/sourcegraph/jsonrpc2"

	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// ownAnswer is the bridge's own answer to a message that it will not send.
type ownAnswer struct {
	line  []byte // nil for a notification
	fault error  // nil when nothing went wrong
}

// accept turns a frame into flights and puts them in their queues.
func (s *stdioSession) accept(in frame) {
	now := time.Now()
	if in.bad == nil && jsontext.Value(in.Raw).Kind() == '[' {
		items := rawjson.Items(in.Raw, maxBatch+1)
		in.bad = batchProblem(len(items))
		if in.bad == nil {
			s.acceptBatch(items, in, now)
			return
		}
	}
	f := s.examine(in, now)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.admit(f)
}

// admit reports whether f was enqueued; a cancellation that finds its request is not. The caller holds the lock.
func (s *stdioSession) admit(f *flight) bool {
	if s.abandoned {
		return false
	}
	isCancellation := f.own == nil && f.Method == rpc.Cancelled && !f.IsRequest()
	if isCancellation && s.cancel(&f.Call) {
		return false
	}
	if f.own == nil && f.IsRequest() && rpc.IsID(f.ProgressToken) {
		f.progress = startProgress(&s.out, f.ProgressToken, f.describeWait)
	}
	s.enqueue(f)
	return true
}

// examine makes a frame's flight, with an answer of our own if it is not to be sent.
func (s *stdioSession) examine(in frame, now time.Time) *flight {
	f := s.newFlight(in.Message, now)
	f.afterHandshake = in.afterHandshake
	refusal := in.bad
	if refusal == nil {
		refusal = malformed(&f.Message)
	}
	if refusal == nil {
		s.route(f)
		refusal = s.refusal(&f.Message, f.handler)
	}
	switch {
	case refusal != nil:
		refusal.Message = fmt.Sprintf("line %d: %s", in.line, refusal.Message)
		s.Log(refusal.Message)
		f.own = &ownAnswer{fault: &rpc.Fault{Code: refusal.Code, Cause: refusal.Message}}
		// A well-formed notification is never answered.
		if refusal.Code != jsonrpc2.CodeInvalidParams || f.IsRequest() {
			f.own.line = rpc.Failure(refusalID(&f.Message), refusal)
		}
	case f.Method == rpc.Discover && f.IsRequest():
		// Newer clients probe with this, and fall back to initialize on any plain error.
		f.own = &ownAnswer{line: rpc.Failure(f.ID, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound,
			Message: "this server opens with initialize, not server/discover"})}
	case f.Method == rpc.ToolsCall && !f.IsRequest():
		s.Log(fmt.Sprintf(`line %d: this tools/call has no id, so the node will accept it and not run it; add "id":1`, in.line))
	}
	return f
}

// refusalID returns the id for an error that answers m. A response gets none, since its id is that of the server's request.
func refusalID(m *rpc.Message) jsontext.Value {
	if m.IsResponse() {
		return nil
	}
	return m.ID
}

func (s *stdioSession) route(f *flight) {
	if f.Method == rpc.Initialize {
		s.handshakeRead = true
	}
	if s.Route != nil {
		f.handler = s.Route(&f.Call, f)
	}
}

// malformed says why m is not a message, or returns nil.
func malformed(m *rpc.Message) *jsonrpc2.Error {
	// The node would silently turn such bytes into U+FFFD.
	if !utf8.Valid(m.Raw) {
		return &jsonrpc2.Error{Code: jsonrpc2.CodeParseError, Message: "the message is not UTF-8 text; save it as UTF-8"}
	}
	if problem := m.Problem(); problem != "" {
		return &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest,
			Message: "not a JSON-RPC message: " + problem + `; write it like {"jsonrpc":"2.0","id":1,"method":"ping"}`}
	}
	return nil
}

// unsupportedVersion is the code with which revision 2026-07-28 refuses a request's version.
const unsupportedVersion = -32022

// needsUnknownRevision reports whether a request names a revision of MCP that the node does not speak.
func needsUnknownRevision(m *rpc.Message) bool {
	if m.Revision == "" || !m.IsRequest() || m.Method == rpc.Discover {
		return false
	}
	return !slices.Contains(tools.ProtocolVersions, m.Revision)
}

// refusal says why a message must not be sent, or returns nil.
func (s *stdioSession) refusal(m *rpc.Message, handler rpc.Handler) *jsonrpc2.Error {
	// The node would run it, and the client would then reject the result.
	if !s.handshakeRead && needsUnknownRevision(m) {
		refusal := &jsonrpc2.Error{Code: unsupportedVersion,
			Message: fmt.Sprintf("not sent: the node does not speak protocol version %.40q; open with initialize and version %s", m.Revision, tools.ProtocolVersions[0])}
		refusal.SetError(struct {
			Supported []string `json:"supported"`
			Requested string   `json:"requested"`
		}{tools.ProtocolVersions, m.Revision})
		return refusal
	}
	if m.Method == rpc.ToolsCall && !s.Filter.Allows(m.Name) {
		return &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams,
			Message: fmt.Sprintf("the tool %.80q is turned off here by --read-only, --allow-tool or --deny-tool; use one from tools/list", m.Name)}
	}
	// A UTF-16 unit takes at least a byte, so short text needs no counting.
	if m.Tool() == tools.AskClark && len(m.Text) > tools.MaxText && !refuses(handler) {
		if length := tools.Length(rawjson.String(m.Text)); length > tools.MaxText {
			return &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams,
				Message: fmt.Sprintf("not sent: text has %d characters, and the node would silently cut it at %d; shorten it or send it in parts", length, tools.MaxText)}
		}
	}
	return nil
}
