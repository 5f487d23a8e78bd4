// Package conversation sends a message to Clark and finds out what became of it,
// for assist and the shell alike.
//
// A conversation is an append-only log on the node, which other writers share.
// The log is the truth, and our request is only the quickest way to hear of it.
// Read the parts in this order:
//
//   - log.go and meaning.go: a window of stored messages, and what each means.
//   - status.go: where a message of ours stands, as a pure function of the facts.
//   - conversation.go, turn.go and request.go: gathering those facts from the node.
//   - activity.go and watch.go: the work and the approvals that outlast a turn.
//   - sequel.go: following those to their end, for one turn.
//
// Package session adds what an AI client needs on top of these.
package conversation

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/wire/rawjson"
)

// Node is one way to a node: its MCP tools or its REST routes. Errors are *rpc.Fault.
type Node interface {
	Sender
	// Read returns one page. It sets only the fields of Page that say so.
	Read(ctx context.Context, conversation string, query Query) (Page, error)
	// Stop ends the running turn and all that wait behind it, and reports whether there was one.
	Stop(ctx context.Context, conversation string) (stopped bool, err error)
	// Origin is what the node records on our messages, such as "mcp".
	Origin() string
	// LastRefused returns when a connection was last refused, and whether that shows
	// that the node was off. The port may instead be a tunnel's.
	LastRefused() (at time.Time, nodeWasOff bool)
	// Redact returns text as a read of it would, with our own credentials hidden.
	Redact(text string) string
	// Now returns the time by the node's clock.
	Now() time.Time
}

// Sender takes a message to the node, and returns when the node has answered.
//
// After a fault with OutcomeUnknown or Unusable the message may have arrived. Any
// other error means that it did not run.
type Sender interface {
	Send(ctx context.Context, conversation string, message Message) (Response, error)
}

// ErrNoLog is Read's error on a server that takes messages and cannot list them.
var ErrNoLog = errors.New("the server does not show its conversations")

// Message is what starts a turn: words for Clark, or the answer to a question.
type Message struct {
	// Text is the words, trimmed. For an answer it is the answer's JSON.
	Text string
	// Attachments are the ids of files that were uploaded before.
	Attachments []string
	// Question is the id of the question that is answered.
	Question string
	// MoreArguments is the JSON of the arguments of ask_clark that we do not know, or "". Only /mcp takes them.
	MoreArguments string
	// ToolParams are the parameters of the tools/call, for a message that goes to /mcp.
	ToolParams rawjson.Object

	// MaySend withdraws the message when it ends, unless the message has been sent.
	MaySend context.Context
	// MayResend, if set, is asked before a message that a rate limit turned back goes to /mcp again. Its error withdraws the message.
	MayResend func() error
	// OnSent hears each time that the request is written, and OnEvent hears the turn at work.
	// Both are called on the request's goroutine, and neither may be nil.
	OnSent  func()
	OnEvent func(Event)
}

// EventKind says what an Event is.
type EventKind int

// The first four come only on a stream, and show that our message's own turn is running.
const (
	// Delta has a piece of the reply in Text.
	Delta EventKind = iota
	Reasoning
	ToolStarted
	ToolEnded
	// Notification has a server's JSON-RPC message for the client in Text.
	Notification
	// ConnectionLost says that the request broke off. The turn may go on.
	ConnectionLost
)

// Event is something that happens to a request before it is answered.
type Event struct {
	Kind EventKind
	Text string
	Tool Tool
}

// Tool is one use of a tool by Clark. Its end has only the id, the status and the result.
type Tool struct {
	ToolCallID, Name, Label, Status, Result string
	Args                                    json.RawMessage
}

// Response is the node's answer to a message.
type Response struct {
	// Resolution is the node's, or "" where the route gives none.
	Resolution     string
	TaskID, WorkID string
	// AppIntent is what the node made of words that it took for a command, if it says.
	AppIntent string
	// Others holds the fields of a tool's result that we do not know.
	Others rawjson.Object
	// Reply holds the turn's messages, if the answer has them or their text.
	Reply []timeline.Message
	// Complete says that the log would add nothing to Reply.
	Complete bool
}
