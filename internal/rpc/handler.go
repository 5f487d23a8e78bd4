package rpc

import (
	"context"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/rawjson"
	"clarkcant/internal/tools"
)

// Handler takes one message to the node.
//
// It returns a request's answer as one line that the caller then owns, nil for
// any other message, or an error. With both, the answer presents that error to
// the client. Handle is called concurrently, and returns soon after ctx ends.
type Handler interface {
	Handle(ctx context.Context, call *Call) (answer []byte, err error)
}

// Call is one message on its way to the node; never a batch.
type Call struct {
	Message
	// ReadAt is when the client's patience began to run.
	ReadAt time.Time
	// MaySend ends waiting to send, never a request already sent. Its cause is
	// then the call's error. It is apart from ctx because a request can outlive its caller.
	MaySend context.Context
	Caller  Caller
	// Status is set to the HTTP status that the node answered with, for the log.
	Status int
}

// Caller is what a Handler can tell whoever made a Call.
type Caller interface {
	// Sent says that the message was written to the node.
	Sent()
	// Emit passes the client a notification or a request. It works for the whole session.
	Emit(line []byte)
	// AwaitRoom blocks until there is room in memory for a large answer.
	AwaitRoom(ctx context.Context) error
}

// Unattended is the Caller of a call that the bridge makes for itself.
type Unattended struct{}

func (Unattended) Sent()                           {}
func (Unattended) Emit([]byte)                     {}
func (Unattended) AwaitRoom(context.Context) error { return nil }

// HeadStart is how long a message just sent is given to arrive before anything
// that must not overtake it follows on another connection.
const HeadStart = 100 * time.Millisecond

// Effect returns what m does to the node.
func (m *Message) Effect() tools.Effect {
	switch {
	case !m.IsRequest():
		return tools.Writes
	case m.Method == ToolsCall:
		return tools.EffectOf(m.Name)
	case m.Method == Initialize, m.Method == Ping, m.Method == "resources/read", m.Method == "prompts/get",
		m.Method == ToolsList, m.Method == "prompts/list", m.Method == "resources/list", m.Method == "resources/templates/list":
		return tools.Reads
	}
	return tools.Writes
}

// Creates reports whether m makes the node create a conversation.
func (m *Message) Creates() bool {
	tool := m.Tool()
	return tool == tools.CreateConversation || (tool == tools.AskClark && m.Conversation == "")
}

// Cancellation is the cause of a context that notifications/cancelled ended.
type Cancellation struct {
	ID     jsontext.Value // of the request
	Reason string
}

// CancellationOf reads a notifications/cancelled.
func CancellationOf(m *Message) *Cancellation {
	params := m.AllParams()
	return &Cancellation{ID: params.Get("requestId"), Reason: rawjson.String(params.Get("reason"))}
}

func (c *Cancellation) Error() string { return "cancelled by the client" }

// TimedOut reports whether the reason shows that the client ran out of patience.
func (c *Cancellation) TimedOut() bool {
	return c.mentions("timeout", "timed out", "time out", "time-out", "timed-out", "deadline")
}

// ByPerson reports whether the reason shows that a person cancelled. A
// time-out's reason can mention an abort too, so that is ruled out first.
func (c *Cancellation) ByPerson() bool {
	return !c.TimedOut() && !c.mentions("clos", "shut", "disconnect") && c.mentions("user", "abort", "interrupt")
}

func (c *Cancellation) mentions(words ...string) bool {
	reason := strings.ToLower(c.Reason)
	for _, word := range words {
		if strings.Contains(reason, word) {
			return true
		}
	}
	return false
}
