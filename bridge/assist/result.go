package assist

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/fields"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// maxAnswer is under the line length that ends a TypeScript client's session.
const maxAnswer = 9 << 20

// result is the answer to a turn, or a tool's failure. Some models are shown only the text
// and others only structuredContent, so each part goes into both, unless the client shows both.
// A client may show only the start of either, so the short parts come first.
type result struct {
	client profile
	// mayRead says that the client has read_conversation, by which it gets what a result leaves out.
	mayRead bool
	// left is how much of the client's room is unused.
	left int

	conversation, resolution string
	// fields are the other short members of structuredContent. The notes say the same in words.
	fields rawjson.Object
	// others are members of the node's own result that we do not know.
	others rawjson.Object
	notes  []string
	cause  string // makes the result an error
	next   string
	// quoted has stored text that is marked off line by line. reply is Clark's own, which stands
	// unmarked so that it is easy to quote, and last so that it cannot pass for a line of ours.
	quoted []longPart
	reply  *longPart

	fault error // the bridge's own failure, if that is the cause
}

// longPart is one member of structuredContent, and how the text gives it: a label, and then a JSON string.
type longPart struct {
	rawjson.Member
	label string
	words jsontext.Value
}

func (c *toolCall) newResult(conversation string) *result {
	return &result{client: c.client.profile, mayRead: !c.session.OwnOnly, left: c.client.room, conversation: conversation}
}

func (r *result) add(key string, value jsontext.Value) {
	r.fields = append(r.fields, rawjson.Member{Key: key, Value: value})
}

// addQuoted adds a member whose words have their stored text marked off already.
func (r *result) addQuoted(key string, value jsontext.Value, words string) {
	r.quoted = append(r.quoted, longPart{Member: rawjson.Member{Key: key, Value: value}, words: rawjson.Quote(words)})
}

// addText adds stored text, which the result's text marks off under a label.
func (r *result) addText(key, label, text string) {
	if text != "" {
		r.addQuoted(key, rawjson.Quote(text), label+":\n"+blockQuote(text))
	}
}

// setReply adds Clark's newest words.
func (r *result) setReply(key, label, text string) {
	if text != "" {
		quoted := rawjson.Quote(text)
		r.reply = &longPart{Member: rawjson.Member{Key: key, Value: quoted}, label: label + ", to the end:\n", words: quoted}
	}
}

func (r *result) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// answer encodes r for the request with that id.
func (r *result) answer(id jsontext.Value) (rpc.Answer, error) {
	answer := rpc.Answer{Line: r.line(id)}
	if size := len(answer.Line); size > maxAnswer {
		r.resolution = ""
		r.quoted = nil
		r.reply = nil
		r.failWith(tooLarge(size), "Do not send the message again. read_conversation gives it in a smaller form, and the person can see it with `clarkcant read`")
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
	long := r.quoted
	if r.reply != nil {
		long = append(slices.Clip(long), *r.reply)
	}
	inside := func(value jsontext.Value) []byte { return value[1 : len(value)-1] }

	pieces := [][]byte{[]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"result":{"content":[{"type":"text","text":"`)}
	pieces = append(pieces, inside(rawjson.Quote(r.head())))
	for _, part := range long {
		pieces = append(pieces, inside(rawjson.Quote("\n\n"+part.label)), inside(part.words))
	}
	pieces = append(pieces, []byte(`"}]`))
	if !r.client.showsBoth {
		pieces = append(pieces, []byte(`,"structuredContent":{`), inside(r.shortFields().JSON()))
		for _, part := range long {
			pieces = append(pieces, []byte(`,"`+part.Key+`":`), part.Value)
		}
		pieces = append(pieces, []byte(`}`))
	}
	if r.cause != "" {
		pieces = append(pieces, []byte(`,"isError":true`))
	}
	return slices.Concat(append(pieces, []byte(`}}`))...)
}

// head returns the text's first lines. Each is one line, since a cause may hold the node's words.
func (r *result) head() string {
	var out lines
	add := func(label, text string) {
		if text != "" {
			out.add("%s: %s", label, oneLine(text))
		}
	}
	add("conversationId", r.conversation)
	add("Note", strings.Join(r.notes, " "))
	add("Cause", r.cause)
	add("Next step", r.next)
	if len(r.others) > 0 {
		out.addOthers(fields.Read(fields.Unknown, r.others.JSON()).Rest())
	}
	if len(r.quoted) > 0 {
		out.add(aboutQuotes)
	}
	return out.String()
}

func (r *result) shortFields() (short rawjson.Object) {
	add := func(key, text string) {
		if text != "" {
			short = append(short, rawjson.Member{Key: key, Value: rawjson.Quote(text)})
		}
	}
	add("conversationId", r.conversation)
	add("resolution", r.resolution)
	add("note", strings.Join(r.notes, " "))
	add("cause", r.cause)
	add("nextStep", r.next)
	for _, field := range slices.Concat(r.fields, r.others) {
		short = short.WithDefault(field.Key, field.Value)
	}
	return short
}

// oneLine puts a space for each line break.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(lineEnds, r) }), " ")
}
