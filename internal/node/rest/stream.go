package rest

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

// The kinds of event that there is something to show for.
const (
	// Delta has a piece of the reply's text.
	Delta = "delta"
	// ToolStart has a tool's label.
	ToolStart = "tool-start"
	// Cut is ours: the connection was lost, and the turn may go on.
	Cut = "cut"
)

// stream sends words, and passes on the events of the turn that follows.
func (t Turns) stream(ctx context.Context, request conversation.Request) (conversation.Response, error) {
	path, err := pathTo("/conversations/%s/messages/stream", request.Conversation)
	if err != nil {
		return conversation.Response{}, err
	}
	response, err := t.Node.open(ctx, transport.Request{
		Method: http.MethodPost, Path: path, Header: http.Header{"Accept": {"text/event-stream"}}, Body: request.Message.Body,
	})
	if err != nil {
		return conversation.Response{}, err
	}
	defer response.Body.Close()

	client := t.Node.Client
	text := transport.PieceRedactor{Client: client}
	release := func(held string) {
		if held != "" {
			request.Event(conversation.Event{Kind: Delta, Text: held})
		}
	}
	defer func() { release(text.End()) }()
	for event, err := range transport.Events(response.Body) {
		if err != nil {
			return conversation.Response{}, brokenOff(client.Redact(err.Error()))
		}
		data := client.RedactData([]byte(event.Data))
		field := func(key string) string { return rawjson.String(rawjson.ObjectOf(data).Get(key)) }
		switch event.Type {
		case Delta:
			request.Event(conversation.Event{Kind: Delta, Text: text.Next(field("text"))})
		case ToolStart:
			release(text.Pause())
			request.Event(conversation.Event{Kind: ToolStart, Text: cmp.Or(field("label"), field("name"))})
		case "tool-end", "reasoning":
			request.Event(conversation.Event{Kind: event.Type})
		case "error":
			cause := cmp.Or(client.Redact(field("message")), "the turn failed, and the node did not say why")
			return conversation.Response{}, &rpc.Fault{Code: rpc.OutcomeUnknown, NodeCode: "TURN_FAILED", Cause: cause}
		case "done":
			return readDone(data)
		}
	}
	return conversation.Response{}, brokenOff("the stream ended early")
}

// readDone picks the turn's messages from the page that comes with its end. An older node sends
// its oldest page, which may lack them; the engine then reads the log.
func readDone(data []byte) (conversation.Response, error) {
	done, err := decode[struct {
		Resolution, TaskID string
		MessageIDs         []string
		Timeline           struct{ Messages []timeline.Message }
	}](data, nil)
	end := done.Value
	response := conversation.Response{Resolution: end.Resolution, TaskID: end.TaskID, Body: data}
	for _, message := range end.Timeline.Messages {
		if message.Role != timeline.User && slices.Contains(end.MessageIDs, message.MessageID) {
			response.Reply = append(response.Reply, message)
		}
	}
	return response, err
}
