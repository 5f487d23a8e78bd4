package rest

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"clarkcant/internal/rawjson"
	"clarkcant/internal/rpc"
	"clarkcant/internal/timeline"
	"clarkcant/transport"
)

// The stream events that show a turn at work.
const (
	Delta     = "delta"
	ToolStart = "tool-start"
	toolEnd   = "tool-end"
	reasoning = "reasoning"
)

// Step is one sign of a turn at work: a Delta's text, a ToolStart's label, or neither.
type Step struct {
	Kind, Text string
}

// Outcome is how a turn ended.
type Outcome struct {
	// Body is the node's JSON.
	Body       []byte
	Resolution string
	// Reply holds the turn's messages, and Recent the end of the conversation.
	Reply, Recent []timeline.Message
}

// TurnError is the node's report that a turn broke down.
type TurnError struct {
	Message string
}

func (e *TurnError) Error() string { return e.Message }

type turnBody struct {
	Resolution string
	MessageIDs []string
	Timeline   struct {
		Messages []timeline.Message
		Window   *window
	}
}

// Ask sends a message and calls show with each step of the turn that follows.
func (n Node) Ask(ctx context.Context, conversation, text string, show func(Step) error) (Outcome, error) {
	path, err := pathTo("/conversations/%s/messages/stream", conversation)
	if err != nil {
		return Outcome{}, err
	}
	response, err := n.open(ctx, transport.Request{
		Method: http.MethodPost, Path: path,
		Header: http.Header{"Accept": {"text/event-stream"}},
		Body:   rawjson.Object{}.With("text", rawjson.Quote(text)).JSON(),
	})
	if err != nil {
		return Outcome{}, err
	}
	defer response.Body.Close()

	for event, err := range transport.Events(response.Body) {
		if err != nil {
			return Outcome{}, brokenOff(conversation, "the reply broke off: "+err.Error())
		}
		data := n.Client.RedactData([]byte(event.Data))
		field := func(key string) string { return rawjson.String(rawjson.ObjectOf(data).Get(key)) }
		switch event.Type {
		case Delta:
			err = show(Step{Delta, field("text")})
		case ToolStart:
			err = show(Step{ToolStart, cmp.Or(field("label"), field("name"))})
		case toolEnd, reasoning:
			err = show(Step{Kind: event.Type})
		case "error":
			err = &TurnError{cmp.Or(n.Client.Redact(field("message")), "the turn failed, and the node did not say why")}
		case "done":
			return n.done(ctx, conversation, data)
		}
		if err != nil {
			return Outcome{}, err
		}
	}
	return Outcome{}, brokenOff(conversation, "the stream ended before the reply did")
}

func brokenOff(conversation, cause string) error {
	return &rpc.Fault{Code: rpc.OutcomeUnknown, Cause: cause, Next: `The turn may still be running; "clarkcant read ` + conversation + `" shows what was stored`}
}

func (n Node) done(ctx context.Context, conversation string, data []byte) (Outcome, error) {
	reply, err := decode[turnBody](data, nil)
	if err != nil {
		return Outcome{}, err
	}
	ids := reply.Value.MessageIDs
	if len(ids) == 0 {
		return Outcome{Body: data, Resolution: reply.Value.Resolution}, nil
	}
	return n.outcome(ctx, conversation, reply, func(messages []timeline.Message) []timeline.Message {
		return slices.DeleteFunc(slices.Clone(messages), func(m timeline.Message) bool { return !slices.Contains(ids, m.MessageID) })
	})
}

// outcome picks the turn's messages from the page that came with its end. An
// older node sends the oldest page, so the conversation's end is then fetched.
func (n Node) outcome(ctx context.Context, conversation string, end Reply[turnBody], pick func([]timeline.Message) []timeline.Message) (Outcome, error) {
	outcome := Outcome{Body: end.Body, Resolution: end.Value.Resolution, Recent: end.Value.Timeline.Messages}
	var err error
	if end.Value.Timeline.Window == nil && len(outcome.Recent) >= olderPageSize {
		outcome.Recent, err = n.Recent(ctx, conversation)
	}
	outcome.Reply = pick(outcome.Recent)
	return outcome, err
}
