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

// TextResult returns a result that holds one text. The caller may add other members.
func TextResult(text string) rawjson.Object {
	item := rawjson.Object{}.With("type", rawjson.Quote("text")).With("text", rawjson.Quote(text))
	return rawjson.Object{}.With("content", rawjson.Array([]jsontext.Value{item.JSON()}))
}

// ReadResult reads the result member of an answer.
func ReadResult(raw jsontext.Value) (r Result) {
	s := rawjson.Scan(raw)
	defer s.Close()
	_ = r.read(s) // what is no result has no fields
	return r
}

// read takes one pass, since a result may be many megabytes.
func (r *Result) read(s *rawjson.Scanner) error {
	return s.ReadObject(&r.Raw, func(key []byte) (err error) {
		var value jsontext.Value
		switch string(key) {
		case "structuredContent":
			return s.Object(func(key []byte) error { return r.Structured.ReadMember(s, key) })
		case "content":
			return s.Read(&r.content)
		case "isError":
			err = s.Read(&value)
			r.IsError = value.Kind() == 't'
			return err
		}
		return s.Skip()
	})
}

// ReadAnswer reads a whole answer. It returns the node's own no as a *Refusal, beside any result.
func ReadAnswer(line []byte) (result Result, _ error) {
	var failure jsontext.Value
	s := rawjson.Scan(line)
	defer s.Close()
	err := s.Object(func(key []byte) error {
		switch string(key) {
		case "result":
			return result.read(s)
		case "error":
			return s.Read(&failure)
		}
		return s.Skip()
	})
	if failure.Kind() == '{' {
		return Result{}, ProtocolRefusal(failure)
	}
	if err != nil || result.Raw.Kind() != '{' {
		return Result{}, rpc.UnusableAnswer("the node's answer is not a tool's result")
	}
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
