package rest

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

// Origin is what the node records on the messages that these routes take.
const Origin = "cli-api"

// Turns is the conversation engine's way to a node over REST.
type Turns struct {
	Node Node
	// OnAnswer, if set, gets the node's JSON at the end of a turn. The engine does not keep a large one.
	OnAnswer func(body []byte)
}

// Words returns the engine's message for text, with files that were uploaded before.
func Words(text string, attachments []string) conversation.Message {
	body := rawjson.Object{}.With("text", rawjson.Quote(text))
	if len(attachments) > 0 {
		ids, _ := json.Marshal(attachments) // strings cannot fail
		body = body.With("attachmentIds", ids)
	}
	return conversation.Message{Text: text, Body: body.JSON()}
}

// AnswerTo returns the engine's message for the answer to a question.
func AnswerTo(question string, answer timeline.Answer) conversation.Message {
	body, _ := json.Marshal(answer) // strings and a boolean cannot fail
	return conversation.Message{Text: string(body), Question: question, Body: body}
}

func (t Turns) Create(ctx context.Context, title string) (string, error) {
	created, err := t.Node.NewConversation(ctx, title)
	return created.Value.ConversationID, err
}

func (t Turns) Stop(ctx context.Context, id string) (bool, error) {
	reply, err := t.Node.StopReply(ctx, id)
	return reply.Value.Stopped, err
}

func (t Turns) LastDown() time.Time { return t.Node.Client.LastDown() }

// Now implements conversation.Node.
func (t Turns) Now() time.Time { return t.Node.Client.Now() }

// Send posts words to the route that streams, or an answer to its question.
func (t Turns) Send(ctx context.Context, request conversation.Request) (response conversation.Response, err error) {
	ctx, withdraw := context.WithCancelCause(ctx)
	defer withdraw(nil)
	keep := context.AfterFunc(request.MaySend, func() { withdraw(context.Cause(request.MaySend)) })
	defer keep()
	var left atomic.Bool
	ctx = transport.WithTraffic(ctx, func(sent int64) {
		keep()
		if left.Store(true); sent == int64(len(request.Message.Body)) {
			request.Sent()
		}
	})

	if request.Message.Question == "" {
		response, err = t.stream(ctx, request)
	} else {
		response.Body, err = t.answer(ctx, request)
	}
	if _, isFault := errors.AsType[*rpc.Fault](err); err != nil && !isFault && left.Load() {
		err = brokenOff(err.Error()) // withdrawn just too late
	}
	if err == nil && t.OnAnswer != nil {
		t.OnAnswer(response.Body)
	}
	if rpc.IsFault(err, rpc.OutcomeUnknown) && ctx.Err() == nil && rpc.AsFault(err).NodeCode == "" && request.Message.OnEvent != nil {
		request.Message.OnEvent(conversation.Event{Kind: Cut})
	}
	return response, err
}

func (t Turns) answer(ctx context.Context, request conversation.Request) ([]byte, error) {
	path, err := pathTo("/conversations/%s/questions/%s/answer", request.Conversation, request.Message.Question)
	if err != nil {
		return nil, err
	}
	return t.Node.exchange(ctx, transport.Request{Method: http.MethodPost, Path: path, Body: request.Message.Body})
}

func brokenOff(cause string) error {
	return &rpc.Fault{Code: rpc.OutcomeUnknown, Cause: "the reply broke off: " + cause}
}
