package rpc

import (
	"encoding/json"
	"slices"

	"clarkcant/internal/wire/rawjson"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/sourcegraph/jsonrpc2"
)

var envelope = rawjson.Object{{Key: "jsonrpc", Value: jsontext.Value(`"2.0"`)}}

// Request composes a request of our own.
func Request(id jsontext.Value, method string, params rawjson.Object) Message {
	return compose(envelope.With("id", id), method, params)
}

// Notification composes a notification of our own.
func Notification(method string, params rawjson.Object) Message {
	return compose(envelope, method, params)
}

func compose(head rawjson.Object, method string, params rawjson.Object) Message {
	// Every part is valid JSON already, so this cannot fail.
	m, _ := Parse(head.With("method", rawjson.Quote(method)).With("params", params.JSON()).JSON())
	return m
}

// ToolCall composes a tools/call. The caller gives the tool and the conversation that params
// name, so that they need not be parsed again. The other fields of Params stay empty.
func ToolCall(id, params jsontext.Value, tool, conversation string) Message {
	raw := slices.Concat([]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"method":"tools/call","params":`), params, []byte("}"))
	return Message{Raw: raw, ID: id, Method: ToolsCall, Params: Params{Name: tool, Conversation: conversation}}
}

// WithParams returns m with other parameters.
func (m *Message) WithParams(params rawjson.Object) Message {
	changed, _ := Parse(rawjson.ObjectOf(m.Raw).With("params", params.JSON()).JSON())
	return changed
}

// Success composes the answer that gives result to the request with that id.
func Success(id, result jsontext.Value) []byte {
	return envelope.With("id", id).With("result", result).JSON()
}

// Failure composes an error answer. The id is null only when the request's was unusable.
func Failure(id jsontext.Value, failure *jsonrpc2.Error) []byte {
	if !IsID(id) {
		id = jsontext.Value("null")
	}
	// jsonrpc2's own envelope would rewrite the id, so only its error object is used.
	body, _ := json.Marshal(failure)
	return envelope.With("id", id).With("error", body).JSON()
}

// EditTools returns an answer to tools/list with its tools replaced by what
// edit makes of them. Any other answer is returned as it is.
func EditTools(answer []byte, edit func(tools []jsontext.Value, lastPage bool) []jsontext.Value) []byte {
	message := rawjson.ObjectOf(answer)
	result := rawjson.ObjectOf(message.Get("result"))
	if result.Get("tools").Kind() != '[' {
		return answer
	}
	edited := edit(rawjson.Items(result.Get("tools"), MaxAnswer), rawjson.String(result.Get("nextCursor")) == "")
	return message.With("result", result.With("tools", rawjson.Array(edited)).JSON()).JSON()
}

// ToolName returns the name in one entry of tools/list.
func ToolName(tool jsontext.Value) string { return rawjson.String(rawjson.ObjectOf(tool).Get("name")) }

// ToolParams returns the params of a tools/call.
func ToolParams(tool string, arguments jsontext.Value) rawjson.Object {
	return rawjson.Object{{Key: "name", Value: rawjson.Quote(tool)}, {Key: "arguments", Value: arguments}}
}
