package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"clarkcant/internal/node/tools"
)

const maxBatch = 32

// JSON-RPC's error codes.
const (
	parseError     = -32700
	invalidRequest = -32600
	methodNotFound = -32601
	invalidParams  = -32602
)

type rpcAnswer struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  any             `json:"result,omitempty"`
	Error   *rpcError       `json:"error,omitempty"`
}

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *rpcError) Error() string { return e.Message }

func errorAnswer(id json.RawMessage, code int, message string) *rpcAnswer {
	return &rpcAnswer{JSONRPC: "2.0", ID: id, Error: &rpcError{code, message}}
}

// serveMCP answers one message, or a batch whose items run one after another.
func (n *Node) serveMCP(w http.ResponseWriter, r *http.Request) error {
	if r.Method != http.MethodPost {
		return wrongMethod()
	}
	body, err := readBody(r)
	if err != nil {
		return err
	}
	if !json.Valid(body) {
		writeJSON(w, http.StatusBadRequest, errorAnswer(nil, parseError, "the body is not JSON"))
		return nil
	}
	items, isBatch := splitBatch(body)
	if len(items) == 0 || len(items) > maxBatch {
		writeJSON(w, http.StatusBadRequest, errorAnswer(nil, invalidRequest, "a batch must have 1 to 32 items"))
		return nil
	}

	var answers []*rpcAnswer
	for _, item := range items {
		answer, err := n.answerMessage(r.Context(), item)
		if err != nil {
			return err
		}
		if answer != nil {
			answers = append(answers, answer)
		}
	}
	switch {
	case len(answers) == 0:
		w.WriteHeader(http.StatusAccepted)
	case isBatch:
		writeJSON(w, http.StatusOK, answers)
	default:
		writeJSON(w, http.StatusOK, answers[0])
	}
	return nil
}

// splitBatch returns the messages in a body of valid JSON.
func splitBatch(body []byte) (items []json.RawMessage, isBatch bool) {
	if body[0] != '[' {
		return []json.RawMessage{body}, false
	}
	_ = json.Unmarshal(body, &items) // It is a valid array.
	return items, true
}

// answerMessage returns nil for a notification or a response. An error stands
// for an exception, which loses the whole request.
func (n *Node) answerMessage(ctx context.Context, item json.RawMessage) (*rpcAnswer, error) {
	var message fields
	if json.Unmarshal(item, &message) != nil || message == nil {
		return errorAnswer(nil, invalidRequest, "a message must be an object"), nil //nolint:nilerr // The answer reports it.
	}
	id := echoedID(message)
	method, hasMethod := field[string](message, "method")
	isResponse := !hasMethod && (message.has("result") || message.has("error"))
	switch {
	case message.text("jsonrpc") != "2.0":
		return errorAnswer(id, invalidRequest, `jsonrpc must be "2.0"`), nil
	case isResponse, hasMethod && !message.set("id"):
		return nil, nil
	case !hasMethod:
		return errorAnswer(id, invalidRequest, "a request needs a method"), nil
	case id == nil:
		return errorAnswer(nil, invalidRequest, "id must be a string or a number"), nil
	}
	params, _ := field[fields](message, "params")
	result, err := n.callMethod(ctx, method, params)
	if failure, ok := errors.AsType[*rpcError](err); ok {
		return errorAnswer(id, failure.Code, failure.Message), nil
	}
	return &rpcAnswer{JSONRPC: "2.0", ID: id, Result: result}, err
}

// echoedID returns a string or numeric id, else nil. Like JavaScript it reads a
// number as a double, so a large one comes back rounded.
func echoedID(message fields) json.RawMessage {
	if number, ok := field[float64](message, "id"); ok {
		id, _ := json.Marshal(number) // A number read from JSON is finite.
		return id
	}
	if _, ok := field[string](message, "id"); ok {
		return message["id"]
	}
	return nil
}

func (n *Node) callMethod(ctx context.Context, method string, params fields) (any, error) {
	switch method {
	case "initialize":
		return n.initialize(params.text("protocolVersion")), nil
	case "ping":
		return struct{}{}, nil
	case "tools/list":
		return map[string][]tools.Tool{"tools": tools.Node}, nil
	case "tools/call":
		return n.callTool(ctx, params)
	}
	return nil, &rpcError{methodNotFound, "unknown method: " + method}
}

const initializeResult = `{
	"protocolVersion": %q,
	"capabilities": {"tools": {"listChanged": false}},
	"serverInfo": {"name": "clarkcant", "title": "ClarkCant", "version": %q},
	"instructions": "This is a practice node, and its Clark is scripted. Talk to Clark with ask_clark. Start a message with 'slow 5s', 'question' or 'fail' to see those cases."
}`

func (n *Node) initialize(protocol string) json.RawMessage {
	if known := tools.ProtocolVersions; !slices.Contains(known, protocol) {
		protocol = known[0]
	}
	if n.options.Older {
		return fmt.Appendf(nil, initializeResult, protocol, "1.0.0")
	}
	return fmt.Appendf(nil, initializeResult, protocol, version)
}
