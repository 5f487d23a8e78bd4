package mcptools

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// Result is what a tool answered.
type Result struct {
	// Raw is the result as the node wrote it. The other fields point into it.
	Raw        jsontext.Value
	IsError    bool
	Structured rawjson.Object
	content    jsontext.Value
}

// ReadResult reads the result member of an answer.
func ReadResult(raw jsontext.Value) Result {
	fields := rawjson.ObjectOf(raw)
	return Result{Raw: raw, IsError: fields.Get("isError").Kind() == 't', Structured: rawjson.ObjectOf(fields.Get("structuredContent")), content: fields.Get("content")}
}

// ReadAnswer reads a whole answer. It returns the node's own no as a *Refusal, beside any result.
func ReadAnswer(line []byte) (Result, error) {
	answer := rawjson.ObjectOf(line)
	if failure := answer.Get("error"); failure.Kind() == '{' {
		return Result{}, ProtocolRefusal(failure)
	}
	if answer.Get("result").Kind() != '{' {
		return Result{}, rpc.UnusableAnswer("the node's answer is not a tool's result")
	}
	result := ReadResult(answer.Get("result"))
	if !result.IsError {
		return result, nil
	}
	text := cmp.Or(result.Text(), "the node refused the call")
	code, _, _ := strings.Cut(text, ":")
	return result, &Refusal{Fault: rpc.Fault{Code: rpc.Refused, NodeCode: code, Cause: text}}
}

// Field returns a string of structuredContent, or "".
func (r Result) Field(name string) string { return rawjson.String(r.Structured.Get(name)) }

// Content returns the text items joined, and the type of each other item.
func (r Result) Content() (text string, otherTypes []string) {
	var texts []string
	for _, raw := range rawjson.Items(r.content, math.MaxInt) {
		item := rawjson.ObjectOf(raw)
		if kind := rawjson.String(item.Get("type")); kind == "text" {
			texts = append(texts, rawjson.String(item.Get("text")))
		} else {
			otherTypes = append(otherTypes, kind)
		}
	}
	return strings.Join(texts, "\n"), otherTypes
}

// Text returns the text items joined.
func (r Result) Text() string {
	text, _ := r.Content()
	return text
}

// StoppedTurn reads the result of stop_reply or stop_all_work.
func (r Result) StoppedTurn() bool {
	stopped := r.Structured.Get("stopped")
	return stopped.Kind() != 'f' && string(rawjson.ObjectOf(stopped).Get("turns")) != "0"
}

// Refusal is the node's own no: an isError result or a JSON-RPC error. It is no fault of the bridge's.
type Refusal struct {
	Fault rpc.Fault
	// RPCCode is 0 for an isError result.
	RPCCode int64
}

func (r *Refusal) Error() string { return r.Fault.Cause }
func (r *Refusal) Unwrap() error { return &r.Fault }

// ProtocolRefusal reads a JSON-RPC error.
func ProtocolRefusal(failure jsontext.Value) *Refusal {
	fields := rawjson.ObjectOf(failure)
	code, _ := strconv.ParseInt(string(fields.Get("code")), 10, 64)
	cause := fmt.Sprintf("the node answered with error %d: %s", code, rawjson.String(fields.Get("message")))
	return &Refusal{Fault: rpc.Fault{Code: rpc.Refused, Cause: cause}, RPCCode: code}
}
