package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"sync/atomic"
	"time"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

// Origin is what the node records on the shell's messages.
const Origin = "cli-api"

// Turns is the conversation.Node made of the REST routes.
type Turns struct {
	Node Node
	// OnAnswer, if set, gets the node's JSON at the end of a turn.
	OnAnswer func(body []byte)
}

// Words returns the engine's message for text, with files that were uploaded before.
func Words(text string, attachments []string) conversation.Message {
	return conversation.Message{Text: text, Attachments: attachments}
}

// AnswerTo returns the engine's message for the answer to a question.
func AnswerTo(question string, answer timeline.Answer) conversation.Message {
	body, _ := json.Marshal(answer) // strings and a boolean cannot fail
	return conversation.Message{Text: string(body), Question: question}
}

// Create starts an empty conversation.
func (t Turns) Create(ctx context.Context, title string) (string, error) {
	created, err := t.Node.NewConversation(ctx, title)
	return created.Value.ConversationID, err
}

// Stop implements conversation.Node.
func (t Turns) Stop(ctx context.Context, id string) (bool, error) {
	reply, err := t.Node.StopReply(ctx, id)
	return reply.Value.Stopped, err
}

// Origin implements conversation.Node.
func (t Turns) Origin() string { return cmp.Or(t.Node.Surface, Origin) }

// LastRefused implements conversation.Node.
func (t Turns) LastRefused() (time.Time, bool) { return t.Node.Client.LastRefused() }

// Redact implements conversation.Node.
func (t Turns) Redact(text string) string { return t.Node.Client.RedactText(text) }

// Now implements conversation.Node.
func (t Turns) Now() time.Time { return t.Node.Client.Now() }

// Send posts words to the route that streams, or an answer to its question. Neither cuts off a running turn.
func (t Turns) Send(ctx context.Context, id string, message conversation.Message) (response conversation.Response, err error) {
	request, err := requestFor(id, message)
	if err != nil {
		return response, err
	}
	request.MaySend = message.MaySend
	var written atomic.Bool
	ctx = transport.WithTraffic(ctx, func(sent int64) {
		// The count starts again at each try, and its total is repeated while the answer comes.
		whole := sent == int64(len(request.Body))
		if wasWhole := written.Swap(whole); whole && !wasWhole {
			message.OnSent()
		}
	})

	var body []byte
	if message.Question != "" {
		body, err = t.Node.exchange(ctx, request)
	} else {
		body, err = t.stream(ctx, request, message.OnEvent)
		if err == nil {
			response, err = readDone(body)
		}
	}
	if err == nil && t.OnAnswer != nil {
		t.OnAnswer(body)
	}
	if rpc.IsFault(err, rpc.OutcomeUnknown) && ctx.Err() == nil && rpc.AsFault(err).NodeCode == "" {
		message.OnEvent(conversation.Event{Kind: conversation.ConnectionLost})
	}
	return response, err
}

func requestFor(id string, message conversation.Message) (transport.Request, error) {
	if message.Question != "" {
		path, err := pathTo("/conversations/%s/questions/%s/answer", id, message.Question)
		return transport.Request{Method: http.MethodPost, Path: path, Body: []byte(message.Text)}, err
	}
	body := rawjson.Object{}.With("text", rawjson.Quote(message.Text))
	if len(message.Attachments) > 0 {
		ids, _ := json.Marshal(message.Attachments) // strings cannot fail
		body = body.With("attachmentIds", ids)
	}
	path, err := pathTo("/conversations/%s/messages/stream", id)
	return transport.Request{Method: http.MethodPost, Path: path, Header: http.Header{"Accept": {"text/event-stream"}}, Body: body.JSON()}, err
}

func brokenOff(cause string) error {
	return &rpc.Fault{Code: rpc.OutcomeUnknown, Cause: "the reply broke off: " + cause}
}
