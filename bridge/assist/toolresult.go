package assist

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// toolResult is the node's answer to a tool call, read in one pass. Its values point into Line.
type toolResult struct {
	rpc.Answer
	failure    jsontext.Value // a JSON-RPC error
	content    jsontext.Value
	structured rawjson.Object
	isError    bool

	// Where each value ends in Line, or 0 if it is absent.
	id                                          jsontext.Value
	idEnd, resultEnd, contentEnd, structuredEnd int
}

// readToolResult returns the node's own refusal as a *refusal, beside the result.
func readToolResult(answer rpc.Answer, err error) (toolResult, error) {
	r := toolResult{Answer: answer}
	if err != nil {
		return r, err
	}
	s := rawjson.Scan(answer.Line)
	defer s.Close()
	err = s.Object(func(key []byte) error { return r.readMember(s, key) })
	switch {
	case r.failure.Kind() == '{':
		return r, protocolRefusal(r.failure)
	case err != nil || r.resultEnd == 0:
		return r, &rpc.Fault{Code: rpc.Unusable, Status: answer.Status, Cause: "the node's answer is not a tool's result", Next: "The person can run `clarkcant doctor`"}
	case r.isError:
		text := cmp.Or(r.text(), "the node refused the call")
		code, _, _ := strings.Cut(text, ":")
		return r, &refusal{fault: rpc.Fault{Code: rpc.Refused, NodeCode: code, Cause: text}}
	}
	return r, nil
}

// replyResult gives a reply from the log the form in which ask_clark would have brought it.
func replyResult(reply string) toolResult {
	const spare = 4 << 10 // for what is added to it
	quoted := rawjson.Quote(reply)
	line := rpc.Grow(nil, 2*len(quoted)+spare)
	line = append(append(line, `{"jsonrpc":"2.0","id":0,"result":{"content":[{"type":"text","text":`...), quoted...)
	line = append(append(line, `}],"structuredContent":{"reply":`...), quoted...)
	result, _ := readToolResult(rpc.Answer{Line: append(line, "}}}"...)}, nil)
	return result
}

func (r *toolResult) readMember(s *rawjson.Scanner, key []byte) (err error) {
	switch string(key) {
	case "id":
		err = s.Read(&r.id)
		r.idEnd = s.Offset()
	case "error":
		err = s.Read(&r.failure)
	case "result":
		var result jsontext.Value
		if err = s.ReadObject(&result, func(key []byte) error { return r.readField(s, key) }); result.Kind() == '{' {
			r.resultEnd = s.Offset()
		}
	default:
		err = s.Skip()
	}
	return err
}

func (r *toolResult) readField(s *rawjson.Scanner, key []byte) (err error) {
	var value jsontext.Value
	switch string(key) {
	case "content":
		if err = s.Read(&r.content); r.content.Kind() == '[' {
			r.contentEnd = s.Offset()
		}
	case "structuredContent":
		r.structured = make(rawjson.Object, 0, 4)
		if err = s.ReadObject(&value, func(key []byte) error { return r.structured.ReadMember(s, key) }); value.Kind() == '{' {
			r.structuredEnd = s.Offset()
		}
	case "isError":
		err = s.Read(&value)
		r.isError = value.Kind() == 't'
	default:
		err = s.Skip()
	}
	return err
}

// Release implements conversation.Source.
func (r *toolResult) Release() { r.Close() }

func (r *toolResult) field(name string) string { return rawjson.String(r.structured.Get(name)) }

func (r *toolResult) text() string {
	var texts []string
	for _, item := range rawjson.Items(r.content, math.MaxInt) {
		texts = append(texts, rawjson.String(rawjson.ObjectOf(item).Get("text")))
	}
	return strings.Join(texts, "\n")
}

// page reads the result of read_conversation.
func (r *toolResult) page() (_ conversation.Page, isPage bool) {
	messages, hasNewer := r.structured.Get("messages"), r.structured.Get("hasNewer")
	page := conversation.Page{Raw: rawjson.Items(messages, math.MaxInt), Status: r.Status}
	// An older node has no hasNewer, and its cursor counts events, not messages.
	if end, err := strconv.Atoi(string(r.structured.Get("cursor"))); err == nil && hasNewer != nil {
		page.Cursor = &conversation.Cursor{End: end, HasNewer: hasNewer.Kind() == 't'}
	}
	return page, messages.Kind() == '['
}

// stoppedTurn reads the result of stop_reply or stop_all_work.
func (r *toolResult) stoppedTurn() bool {
	stopped := r.structured.Get("stopped")
	return stopped.Kind() != 'f' && string(rawjson.ObjectOf(stopped).Get("turns")) != "0"
}

// mentionsCard reports whether a reply, as a JSON string, may hold a question or an
// approval. Clark's own words can look the same, so only the log can say for sure.
func mentionsCard(reply jsontext.Value) bool {
	return bytes.Contains(reply, []byte("[question ")) || bytes.Contains(reply, []byte("[approval "))
}

// endsStopped reports whether a reply, as a JSON string, closes with a stopped turn's card.
func endsStopped(reply jsontext.Value) bool {
	const card, longestTitle = "[system-card] ", 200
	tail := reply[max(0, len(reply)-longestTitle):]
	i := bytes.LastIndex(tail, []byte(card))
	return i >= 0 && slices.Contains(timeline.StoppedTitles, rawjson.String(append([]byte{'"'}, tail[i+len(card):]...)))
}

// refusal is the node's own no: an isError result or a JSON-RPC error. It is no fault of the bridge's.
type refusal struct {
	fault   rpc.Fault
	rpcCode int64
}

func (r *refusal) Error() string { return r.fault.Cause }
func (r *refusal) Unwrap() error { return &r.fault }

func protocolRefusal(failure jsontext.Value) *refusal {
	fields := rawjson.ObjectOf(failure)
	code, _ := strconv.ParseInt(string(fields.Get("code")), 10, 64)
	cause := fmt.Sprintf("the node answered with error %d: %s", code, rawjson.String(fields.Get("message")))
	return &refusal{fault: rpc.Fault{Code: rpc.Refused, Cause: cause}, rpcCode: code}
}
