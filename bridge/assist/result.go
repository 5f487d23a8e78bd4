package assist

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// maxAnswer is under the line length that ends a TypeScript client's session.
const maxAnswer = 9 << 20

// result is the answer to a turn, or a tool's failure. Some models are shown only the text
// and others only structuredContent, so each part goes into both. A client may show only
// the start of either, so the short parts come first.
type result struct {
	conversation, resolution string
	// fields are the other short members of structuredContent. The notes say the same in words.
	fields rawjson.Object
	notes  []string
	cause  string // makes the result an error
	next   string
	long   []longPart

	fault error // the bridge's own failure, if that is the cause
}

// longPart is one member of structuredContent, and the same as a JSON string for the text.
type longPart struct {
	rawjson.Member
	words jsontext.Value
}

func (r *result) add(key string, value jsontext.Value) {
	r.fields = append(r.fields, rawjson.Member{Key: key, Value: value})
}

func (r *result) addLong(key string, value jsontext.Value, words string) {
	r.long = append(r.long, longPart{rawjson.Member{Key: key, Value: value}, rawjson.Quote(words)})
}

// addText adds a member that the text shows after a label.
func (r *result) addText(key, label, text string) {
	switch quoted := rawjson.Quote(text); {
	case text == "":
	case label == "":
		r.long = append(r.long, longPart{rawjson.Member{Key: key, Value: quoted}, quoted})
	default:
		r.addLong(key, quoted, label+text)
	}
}

func (r *result) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// answer encodes r for the request with that id.
func (r *result) answer(id jsontext.Value) (rpc.Answer, error) {
	answer := rpc.Answer{Line: r.line(id)}
	if size := len(answer.Line); size > maxAnswer {
		r.resolution, r.long = "", nil
		r.cause, r.next = tooLarge(size), "Do not send the message again. read_conversation gives it in a smaller form, and the person can see it with `clarkcant read`"
		answer.Line = r.line(id)
	}
	if r.fault != nil {
		answer.Status = rpc.AsFault(r.fault).Status
	}
	return answer, r.fault
}

func tooLarge(size int) string {
	return fmt.Sprintf("the answer is %.1f MiB, and more than %d MiB would end this client's session", float64(size)/(1<<20), maxAnswer>>20)
}

// line writes the answer in one piece, so that a large reply is copied only into that.
func (r *result) line(id jsontext.Value) []byte {
	var short rawjson.Object
	var head []string
	for _, part := range []struct{ key, label, text string }{
		{"conversationId", "conversationId: ", r.conversation}, {"resolution", "", r.resolution},
		{"note", "Note: ", strings.Join(r.notes, " ")}, {"cause", "Cause: ", r.cause}, {"nextStep", "Next step: ", r.next},
	} {
		if part.text != "" {
			short = append(short, rawjson.Member{Key: part.key, Value: rawjson.Quote(part.text)})
		}
		if part.text != "" && part.label != "" {
			head = append(head, part.label+part.text)
		}
	}
	for _, field := range r.fields {
		short = short.WithDefault(field.Key, field.Value)
	}
	inside := func(value jsontext.Value) []byte { return value[1 : len(value)-1] }

	pieces := [][]byte{[]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"result":{"content":[{"type":"text","text":"`), inside(rawjson.Quote(strings.Join(head, "\n")))}
	for _, part := range r.long {
		pieces = append(pieces, []byte(`\n\n`), inside(part.words))
	}
	pieces = append(pieces, []byte(`"}],"structuredContent":{`), inside(short.JSON()))
	for _, part := range r.long {
		pieces = append(pieces, []byte(`,"`+part.Key+`":`), part.Value)
	}
	end := `}}}`
	if r.cause != "" {
		end = `},"isError":true}}`
	}
	return slices.Concat(append(pieces, []byte(end))...)
}
