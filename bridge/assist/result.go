package assist

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/rawjson"
	"clarkcant/internal/rpc"
)

// result is a tool's result: the node's own, if it gave one, and what we add.
// Some models are shown only the text and others only structuredContent, so
// each addition goes into both.
type result struct {
	node, structured rawjson.Object

	conversation string
	resolution   string
	reply        string // found in the timeline
	note         string
	cause        string // makes the result an error
	next         string
	fault        error // the bridge's own failure, if that is the cause
}

// nodeError is a refusal in the node's own words: an isError result or a JSON-RPC error.
type nodeError string

func (e nodeError) Error() string { return string(e) }

// resultOf reads the node's answer to a tool call. A refusal comes back as a nodeError, beside the result.
func resultOf(answer rpc.Message, err error) (result, error) {
	if err != nil {
		return result{}, err
	}
	if answer.Failed() {
		failure := rawjson.ObjectOf(answer.Error)
		return result{}, nodeError(fmt.Sprintf("the node answered with error %s: %s", failure.Get("code"), rawjson.String(failure.Get("message"))))
	}
	r := result{node: rawjson.ObjectOf(answer.Result)}
	r.structured = rawjson.ObjectOf(r.node.Get("structuredContent"))
	if r.node.Get("isError").Kind() == 't' {
		return r, nodeError(cmp.Or(r.nodeText(), "the node refused the call"))
	}
	return r, nil
}

func (r result) nodeText() string {
	var texts []string
	for _, item := range rawjson.Items(r.node.Get("content"), maxAnswer) {
		texts = append(texts, rawjson.String(rawjson.ObjectOf(item).Get("text")))
	}
	return strings.Join(texts, "\n")
}

// text is what the client was told that Clark said.
func (r result) text() string { return r.nodeText() + "\n\n" + r.reply }

func (r result) field(name string) string { return rawjson.String(r.structured.Get(name)) }

// failing makes r report err.
func (r result) failing(err error) result {
	if refusal, ok := errors.AsType[nodeError](err); ok {
		r.cause, r.next = string(refusal), "Correct the call and try again"
		if strings.HasPrefix(r.cause, "PERSON_ONLY") {
			r.next = "Leave this to the person, in ClarkCant's own app"
		} else if strings.HasPrefix(r.cause, "RESOURCE_NOT_FOUND") {
			r.next = "Check the id; list_conversations and read_inbox show the current ones"
		}
		return r
	}
	fault := rpc.AsFault(err)
	r.cause, r.next, r.fault = fault.Cause, fault.Next, err
	return r
}

// beforeSending rewords the fault of a preparing call, after which the client's own was certainly not sent.
func beforeSending(err error) error {
	fault, ok := errors.AsType[*rpc.Fault](err)
	if !ok || fault.Code == rpc.NotSent || fault.Code == rpc.BadToken {
		return err
	}
	reworded := *fault
	reworded.Code, reworded.Cause = rpc.Refused, "not sent, because a call that had to come first failed: "+fault.Cause
	reworded.Next = "Try again; if it keeps failing, the person can run `clarkcant doctor`"
	return &reworded
}

// answer encodes r for the request with that id, with its fault if it has one.
func (r result) answer(id jsontext.Value) ([]byte, error) {
	answer := rpc.Success(id, r.encode())
	if len(answer) <= maxAnswer {
		return answer, r.fault
	}
	return rpc.Success(id, r.oversize(len(answer)).encode()), r.fault
}

// oversize stands in for r, whose answer would take that many bytes.
func (r result) oversize(size int) result {
	next := "Read less at a time: read_conversation takes `after`, a message number, and returns only later messages"
	if cursor := r.structured.Get("cursor"); cursor.Kind() == '0' {
		next += fmt.Sprintf(" (this page ends at %.20s)", cursor)
	}
	next += ". Do not send a message again. The person can see everything with `clarkcant read`"
	return result{conversation: r.conversation, cause: tooLarge(size), next: next}
}

func tooLarge(size int) string {
	return fmt.Sprintf("the answer is %.1f MiB, and more than %d MiB would end this client's session", float64(size)/(1<<20), maxAnswer>>20)
}

func (r result) encode() jsontext.Value {
	structured := r.structured
	var lines []string
	add := func(key, label, value string) {
		if value != "" {
			structured = structured.WithDefault(key, rawjson.Quote(value))
			lines = append(lines, label+value)
		}
	}
	// The node's reply stays, even when it is only a placeholder.
	if structured.Get("reply") == nil {
		add("reply", "", r.reply)
	} else {
		add("storedReply", "", r.reply)
	}
	add("note", "", r.note)
	add("cause", "Cause: ", r.cause)
	add("nextStep", "Next step: ", r.next)
	add("conversationId", "conversationId: ", r.conversation)
	if r.resolution != "" {
		structured = structured.WithDefault("resolution", rawjson.Quote(r.resolution))
	}

	content, text := rawjson.Items(r.node.Get("content"), maxAnswer), strings.Join(lines, "\n")
	if len(content) > 0 {
		text = "\n" + text // some clients join items with nothing between them
	}
	content = append(content, rawjson.Object{}.With("type", rawjson.Quote("text")).With("text", rawjson.Quote(text)).JSON())
	fields := r.node.With("content", rawjson.Array(content)).With("structuredContent", structured.JSON())
	if r.cause != "" {
		fields = fields.With("isError", boolean(true))
	}
	return fields.JSON()
}
