package assist

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// maxAnswer is under the line length that ends a TypeScript client's session.
const maxAnswer = 9 << 20

// result is what a tool call is answered with: the node's own result, if it gave
// one, and what we add. Some models are shown only the text and others only
// structuredContent, so each addition goes into both.
type result struct {
	node      toolResult
	additions []addition

	conversation string
	notes        []string
	cause        string // makes the result an error
	next         string
	fault        error // the bridge's own failure, if that is the cause
}

// addition is one field of structuredContent, and the same in words. Either may be empty.
type addition struct {
	rawjson.Member
	words string
}

func (r *result) add(key string, value jsontext.Value, words string) {
	if r.additions == nil {
		r.additions = make([]addition, 0, 4)
	}
	r.additions = append(r.additions, addition{rawjson.Member{Key: key, Value: value}, words})
}

// addText adds a field that the text shows after a label.
func (r *result) addText(key, label, text string) {
	if text != "" {
		r.add(key, rawjson.Quote(text), label+text)
	}
}

func (r *result) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// answer encodes r for the request with that id. It takes over the node's answer.
func (r *result) answer(id jsontext.Value) (rpc.Answer, error) {
	answer, size := r.node.Answer, len(r.node.Line)
	if size <= maxAnswer {
		answer.Line = rawjson.WellFormed(r.encode(id))
		size = len(answer.Line)
	}
	if size > maxAnswer {
		answer.Line = r.oversize(size).encode(id)
	}
	return answer, r.fault
}

// oversize stands in for r, whose answer would take that many bytes.
func (r *result) oversize(size int) *result {
	next := "Read less at a time: read_conversation takes `after`, a message number, and returns only later messages"
	if cursor := r.node.structured.Get("cursor"); len(r.node.Line) > maxAnswer && cursor.Kind() == '0' {
		next += fmt.Sprintf(" (this page ends at %.20s)", cursor)
	}
	next += ". Do not send a message again. The person can see everything with `clarkcant read`"
	small := &result{conversation: r.conversation, notes: r.notes, cause: tooLarge(size), next: next}
	for _, added := range r.additions {
		if added.Key == "unread" {
			small.additions = append(small.additions, added)
		}
	}
	return small
}

func tooLarge(size int) string {
	return fmt.Sprintf("the answer is %.1f MiB, and more than %d MiB would end this client's session", float64(size)/(1<<20), maxAnswer>>20)
}

// encode writes the additions into the node's own line, so that a large reply is never copied.
func (r *result) encode(id jsontext.Value) []byte {
	node := r.node
	if node.resultEnd == 0 {
		node, _ = readToolResult(rpc.Answer{Line: rpc.Success(id, jsontext.Value(`{"content":[],"structuredContent":{}}`))}, nil)
	}
	r.addText("note", "", strings.Join(r.notes, " "))
	r.addText("cause", "Cause: ", r.cause)
	r.addText("nextStep", "Next step: ", r.next)
	r.addText("conversationId", "conversationId: ", r.conversation)
	fields, lines := make(rawjson.Object, 0, len(r.additions)), make([]string, 0, len(r.additions)+1)
	if node.contentEnd > 0 && !isEmptyUpTo(node.Line, node.contentEnd) {
		lines = append(lines, "") // some clients join items with nothing between them
	}
	for _, added := range r.additions {
		if added.Value != nil && node.structured.Get(added.Key) == nil {
			fields = append(fields, added.Member)
		}
		if added.words != "" {
			lines = append(lines, added.words)
		}
	}
	item := rawjson.Object{{Key: "type", Value: jsontext.Value(`"text"`)}, {Key: "text", Value: rawjson.Quote(strings.Join(lines, "\n"))}}.JSON()

	edits := append(make([]edit, 0, 4), edit{at: node.idEnd - len(node.id), remove: len(node.id), text: id})
	var absent rawjson.Object
	if node.contentEnd > 0 {
		edits = append(edits, appendInside(node.Line, node.contentEnd, item))
	} else {
		absent = absent.With("content", rawjson.Array([]jsontext.Value{item}))
	}
	if node.structuredEnd > 0 {
		edits = append(edits, appendInside(node.Line, node.structuredEnd, members(fields)))
	} else {
		absent = absent.With("structuredContent", fields.JSON())
	}
	if r.cause != "" && !node.isError {
		absent = absent.With("isError", rawjson.Bool(true))
	}
	edits = append(edits, appendInside(node.Line, node.resultEnd, members(absent)))

	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(b.at, a.at) })
	line := node.Line
	for _, e := range edits {
		line = slices.Replace(line, e.at, e.at+e.remove, e.text...)
	}
	return line
}

// edit replaces some bytes of a line.
type edit struct {
	at, remove int
	text       []byte
}

// appendInside adds items to the array or object that ends at end.
func appendInside(line []byte, end int, items []byte) edit {
	if len(items) > 0 && !isEmptyUpTo(line, end) {
		items = append([]byte{','}, items...)
	}
	return edit{at: end - 1, text: items}
}

func isEmptyUpTo(line []byte, end int) bool {
	before := bytes.TrimRight(line[:end-1], rawjson.Space)
	return before[len(before)-1] == '[' || before[len(before)-1] == '{'
}

func members(object rawjson.Object) []byte {
	if len(object) == 0 {
		return nil
	}
	text := object.JSON()
	return text[1 : len(text)-1]
}
