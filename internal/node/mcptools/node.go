// Package mcptools reaches a node through its MCP tools. It is the conversation.Node
// of assist and of the call command.
package mcptools

import (
	"cmp"
	"context"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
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

// Origin is what the node records on the messages that its tools take.
const Origin = "mcp"

// IDPrefix begins the ids of our own requests.
const IDPrefix = "clarkcant-"

// Node is one node's tools. It is safe for concurrent use.
type Node struct {
	// OnTurn, if set, gets the result of each tool that starts a turn.
	OnTurn func(result []byte)

	handler    rpc.Handler
	transport  *transport.Client
	lastID     atomic.Int64
	lastStatus atomic.Int64
}

// New returns a Node whose calls go through handler, which uses client.
func New(handler rpc.Handler, client *transport.Client) *Node {
	return &Node{handler: handler, transport: client}
}

// NewID never matches an id of the client's, so a cancellation that the client meant for its own wait cannot end a turn.
func (n *Node) NewID() jsontext.Value {
	return rawjson.Quote(IDPrefix + strconv.FormatInt(n.lastID.Add(1), 10))
}

// LastStatus returns the HTTP status of the latest answer, for logging.
func (n *Node) LastStatus() int { return int(n.lastStatus.Load()) }

// Call calls a tool. The node's own no is a *Refusal.
func (n *Node) Call(ctx context.Context, tool string, arguments rawjson.Object) (result Result, _ error) {
	call := rpc.Call{Message: rpc.ToolCall(n.NewID(), rpc.ToolParams(tool, arguments.JSON()).JSON(), tool, ""), MaySend: ctx}
	err := n.exchange(ctx, &call, func(line []byte) (err error) {
		result, err = ReadAnswer(slices.Clone(line))
		return err
	})
	return result, err
}

// exchange holds a large answer's slot only while read copies what it needs, so no caller can leak one.
func (n *Node) exchange(ctx context.Context, call *rpc.Call, read func(line []byte) error) error {
	answer, err := n.handler.Handle(ctx, call)
	if err != nil {
		answer.Close()
		return err
	}
	defer answer.Close()
	n.lastStatus.Store(int64(answer.Status))
	return read(answer.Line)
}

// About returns the arguments that name a conversation.
func About(id string) rawjson.Object {
	return rawjson.Object{{Key: "conversationId", Value: rawjson.Quote(id)}}
}

// Create starts an empty conversation.
func (n *Node) Create(ctx context.Context, title string) (string, error) {
	created, err := n.Call(ctx, tools.CreateConversation, rawjson.Object{}.With("title", rawjson.Quote(title)))
	id := created.Field("conversationId")
	if err == nil && id == "" {
		err = rpc.UnusableAnswer("create_conversation gave no conversationId")
	}
	return id, err
}

// Message reads a call of ask_clark or answer_question, and returns the title for a new conversation.
func Message(params rawjson.Object) (_ conversation.Message, title string) {
	arguments := rawjson.ObjectOf(params.Get("arguments"))
	message := conversation.Message{ToolParams: params}
	if rawjson.String(params.Get("name")) == tools.AskClark {
		message.Text = tools.Trim(rawjson.String(arguments.Get("text")))
		if more := arguments.Without("text", "conversationId", "title"); len(more) > 0 {
			message.MoreArguments = canonical(more)
		}
		return message, cmp.Or(rawjson.String(arguments.Get("title")), tools.TitleFor(message.Text))
	}
	message.Question = rawjson.String(arguments.Get("questionId"))
	message.Text = canonical(arguments.Without("conversationId", "questionId"))
	return message, ""
}

// canonical spells an object in one way, so that a repeat is the same text.
func canonical(object rawjson.Object) string {
	text := object.JSON()
	_ = text.Canonicalize() // it stays as it was if this fails
	return string(text)
}

// Send implements conversation.Sender.
func (n *Node) Send(ctx context.Context, id string, message conversation.Message) (response conversation.Response, _ error) {
	params := message.ToolParams
	params = params.With("arguments", rawjson.ObjectOf(params.Get("arguments")).With("conversationId", rawjson.Quote(id)).JSON())
	call := rpc.Call{
		Message: rpc.ToolCall(n.NewID(), params.JSON(), rawjson.String(params.Get("name")), id),
		MaySend: message.MaySend, Listener: listener{&message},
	}
	if message.MayResend != nil {
		ctx = transport.WithResendCheck(ctx, message.MayResend)
	}
	err := n.exchange(ctx, &call, func(line []byte) error {
		result, err := ReadAnswer(line)
		if n.OnTurn != nil && result.Raw != nil {
			n.OnTurn(result.Raw.Clone())
		}
		if err == nil && message.Question == "" { // an answer's follow-up is only in the log
			response = responseOf(result)
		}
		return err
	})
	return response, err
}

// cardLine begins the line of any block that the node's text gives only in part.
// It is compiled at its first use, which keeps it out of the launch.
var cardLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\[[a-z][a-z0-9-]*[ \]]`)
})

// responseOf reads the result of ask_clark. Only the log has a failure's cause, a host
// command's answer and the fields of a card, so the text is complete only without those.
func responseOf(result Result) conversation.Response {
	response := conversation.Response{Resolution: result.Field("resolution"), TaskID: result.Field("taskId")}
	for _, member := range result.Structured {
		if !slices.Contains([]string{"conversationId", "resolution", "taskId", "reply"}, member.Key) {
			response.Others = response.Others.With(member.Key, member.Value.Clone())
		}
	}
	if timeline.Unstored(response.Resolution) || response.Resolution == timeline.Steered {
		response.Complete = timeline.Deferred(response.Resolution)
		return response // the text is a placeholder
	}
	text := result.Field("reply")
	if text == "" {
		text = result.Text()
	}
	lastLine := strings.LastIndexByte(text, '\n') + 1
	title, closes := strings.CutPrefix(text[lastLine:], "[system-card] ")
	endedWell := response.Resolution == timeline.Model && !slices.Contains(timeline.StoppedTitles, title)
	if closes && endedWell {
		text = text[:lastLine]
	}
	response.Complete = !timeline.Failed(response.Resolution)
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "[") && cardLine().MatchString(line) {
			response.Complete = false
		}
	}
	response.Reply = []timeline.Message{{Role: timeline.Assistant, Blocks: []timeline.Block{{Type: timeline.TextBlock, Content: text}}}}
	return response
}

// listener passes on what happens to a turn's request.
type listener struct{ message *conversation.Message }

func (l listener) Sent() { l.message.OnSent() }

func (l listener) Emit(line []byte) {
	l.message.OnEvent(conversation.Event{Kind: conversation.Notification, Text: string(line)})
}

// Read implements conversation.Node.
func (n *Node) Read(ctx context.Context, id string, query conversation.Query) (conversation.Page, error) {
	arguments := About(id)
	if query.After != conversation.Newest {
		arguments = arguments.With("after", rawjson.Int(query.After))
	}
	result, err := n.Call(ctx, tools.ReadConversation, arguments)
	messages, hasNewer := result.Structured.Get("messages"), result.Structured.Get("hasNewer")
	if lacksTool(err) || (err == nil && messages.Kind() != '[') {
		err = conversation.ErrNoLog
	}
	page := conversation.Page{Raw: rawjson.Items(messages, math.MaxInt)}
	// An older node has no hasNewer, and its cursor counts events, not messages.
	if end, bad := strconv.Atoi(string(result.Structured.Get("cursor"))); bad == nil && hasNewer != nil {
		page.Cursor = &conversation.Cursor{End: end, HasNewer: hasNewer.Kind() == 't'}
	}
	return page, err
}

func lacksTool(err error) bool {
	refused, isRefusal := errors.AsType[*Refusal](err)
	return isRefusal && (refused.RPCCode == jsonrpc2.CodeMethodNotFound || refused.RPCCode == jsonrpc2.CodeInvalidParams)
}

// Stop implements conversation.Node.
func (n *Node) Stop(ctx context.Context, id string) (bool, error) {
	result, err := n.Call(ctx, tools.StopReply, About(id))
	return result.StoppedTurn(), err
}

// Origin implements conversation.Node.
func (n *Node) Origin() string { return Origin }

// LastRefused implements conversation.Node.
func (n *Node) LastRefused() (time.Time, bool) { return n.transport.LastRefused() }

// Redact implements conversation.Node.
func (n *Node) Redact(text string) string { return n.transport.RedactText(text) }

// Now implements conversation.Node.
func (n *Node) Now() time.Time { return n.transport.Now() }
