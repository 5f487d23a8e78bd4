package conversation

import (
	"context"
	"errors"
	"time"

	"clarkcant/internal/node/timeline"
)

// Node is all that the engine needs from a node. Assist implements it with the
// MCP tools, and the shell with the REST routes.
//
// Errors are *rpc.Fault. A Send that fails with OutcomeUnknown or Unusable may
// have arrived, and the engine then goes on by the log; any other error means
// that it did not run. A turn that broke down on the node is OutcomeUnknown with
// the node's own NodeCode, such as TURN_FAILED.
type Node interface {
	Create(ctx context.Context, title string) (conversation string, err error)
	// Send returns when the node has answered. It runs on a goroutine of its own.
	Send(ctx context.Context, request Request) (Response, error)
	// Read returns one page. It sets only the fields of Page that say so.
	Read(ctx context.Context, conversation string, query Query) (Page, error)
	// Stop ends whichever turn is running, and reports whether there was one.
	Stop(ctx context.Context, conversation string) (stopped bool, err error)
	// LastDown returns when the node was last seen to be off, or the zero time.
	LastDown() time.Time
	// Now returns the time by the node's clock.
	Now() time.Time
}

// ErrNoLog is Read's error on a server that takes messages and cannot list them.
var ErrNoLog = errors.New("the server does not show its conversations")

// Message is what starts a turn: words for Clark, or the answer to a question.
type Message struct {
	// Text is the words, trimmed. For an answer it is whatever tells it from another answer.
	Text string
	// Question is the id of the question that is answered.
	Question string
	// Title names the conversation, if one has to be created.
	Title string
	// Body is for the Node: the message in the form that its route takes.
	Body []byte

	// ForPerson marks an answer that the person gave within the call of our last message. A repeat of that call joins this turn.
	ForPerson bool

	// MaySend, if set, withdraws the message when it ends, unless it has been sent. It must end when Send's context does.
	MaySend context.Context
	// WrittenAt, if set, is when the client wrote it, which may be before it could see an earlier reply.
	WrittenAt time.Time
	// OnSent and OnJoined, if set, hear that the message was written to the node, or that it repeats one that was.
	OnSent, OnJoined func()
	// OnEvent, if set, hears the turn at work. It is called on the request's goroutine,
	// which may outlive Engine.Send.
	OnEvent func(Event)

	unnamed bool
}

// Event is one sign of a turn at work, on a route that streams.
type Event struct {
	Kind, Text string
}

// Request is a message on its way to the node.
type Request struct {
	Conversation string
	// Unnamed says that the caller named no conversation, so the engine supplied it.
	Unnamed bool
	Message Message
	// MaySend ends any wait to send, and never a request already sent.
	MaySend context.Context
	// Sent is to be called once the request is written, or at the latest when its response begins.
	Sent func()
	// Event is to be called for each sign that this message's own turn is at work.
	Event func(Event)
}

// Response is the node's answer to a message.
type Response struct {
	// Resolution is the node's, or "" where the route gives none.
	Resolution string
	TaskID     string
	// Status is the HTTP status, for logging.
	Status int
	// Body is the answer as the node wrote it. The engine only passes it on.
	Body []byte
	// Reply holds the turn's messages, if the answer names them.
	Reply []timeline.Message
	// Whole says that Body tells all that Reply would. With neither, the engine reads the log.
	Whole bool
	// Stopped says that the reply in a Whole Body was cut off.
	Stopped bool
	// Source, if set, is what the Node read Body into.
	Source Source
}

// Source holds the memory of a Response's Body. The engine releases it, or passes it on in a Turn.
type Source interface {
	Release()
}

func (r *Response) dropBody() {
	if r.Source != nil {
		r.Source.Release()
	}
	r.Body, r.Source, r.Whole = nil, nil, false
}
