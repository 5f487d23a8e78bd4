package rest

import (
	"cmp"
	"context"
	"slices"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

// stream sends words, passes on the events of the turn that follows, and returns the data of its end.
func (t Turns) stream(ctx context.Context, request transport.Request, onEvent func(conversation.Event)) ([]byte, error) {
	response, err := t.Node.open(ctx, request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()

	client := t.Node.Client
	text := transport.PieceRedactor{Client: client}
	release := func(held string) {
		if held != "" {
			onEvent(conversation.Event{Kind: conversation.Delta, Text: held})
		}
	}
	defer func() { release(text.End()) }()
	for event, err := range transport.Events(response.Body) {
		if err != nil {
			return nil, brokenOff(client.Redact(err.Error()))
		}
		data := client.RedactData([]byte(event.Data))
		field := func(key string) string { return rawjson.String(rawjson.ObjectOf(data).Get(key)) }
		tool := func(kind conversation.EventKind) {
			use, _ := decode[conversation.Tool](data, nil) // a field of another shape stays empty
			onEvent(conversation.Event{Kind: kind, Tool: use.Value})
		}
		switch event.Type {
		case "delta":
			onEvent(conversation.Event{Kind: conversation.Delta, Text: text.Next(field("text"))})
		case "reasoning":
			onEvent(conversation.Event{Kind: conversation.Reasoning})
		case "tool-start":
			release(text.Pause())
			tool(conversation.ToolStarted)
		case "tool-end":
			tool(conversation.ToolEnded)
		case "error":
			cause := cmp.Or(client.Redact(field("message")), "the turn failed, and the node did not say why")
			return nil, &rpc.Fault{Code: rpc.OutcomeUnknown, NodeCode: "TURN_FAILED", Cause: cause}
		case "done":
			return data, nil
		}
	}
	return nil, brokenOff("the stream ended early")
}

// readDone picks the turn's messages from the page that comes with its end. An older node sends
// its oldest page, which may lack them; the engine then reads the log.
func readDone(data []byte) (conversation.Response, error) {
	done, err := decode[struct {
		Resolution, TaskID, SessionID string
		AppIntent                     struct{ Kind string }
		MessageIDs                    []string
		Timeline                      struct{ Messages []timeline.Message }
	}](data, nil)
	end := done.Value
	response := conversation.Response{Resolution: end.Resolution, TaskID: end.TaskID, WorkID: end.SessionID, AppIntent: end.AppIntent.Kind}
	for _, message := range end.Timeline.Messages {
		if message.Role != timeline.User && slices.Contains(end.MessageIDs, message.MessageID) {
			response.Reply = append(response.Reply, message)
		}
	}
	response.Complete = response.Reply != nil || timeline.Deferred(end.Resolution)
	return response, err
}
