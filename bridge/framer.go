package bridge

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/sourcegraph/jsonrpc2"

	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// frame is one JSON value from the client, or the reason why some input was not one.
type frame struct {
	rpc.Message    // a bad frame has only its id, if that could be read
	line           int
	afterHandshake bool
	bad            *jsonrpc2.Error
}

// framer cuts input into frames. It uses no timers: only a valid but unfinished
// value waits for another line.
type framer struct {
	lines     *lineReader
	held      *line           // a line that was read ahead, and begins the next frame
	long      *line           // a line over the limit, whose rest is still to be skipped
	ready     []frame         // refusals that next has yet to return
	malformed *malformedValue // the malformed value whose remaining lines are being skipped
}

func newFramer(in io.Reader, handshakeAnswered *atomic.Bool) *framer {
	return &framer{lines: newLineReader(in, handshakeAnswered)}
}

// next returns the next frame, or false at the end of input.
func (f *framer) next() (frame, bool) {
	for len(f.ready) == 0 {
		l, ok := f.nextLine()
		if !ok {
			return frame{}, false
		}
		if len(trimStart(l.text)) == 0 && !l.long {
			continue
		}
		if f.malformed != nil && f.malformed.includes(l) {
			f.skip(l)
			continue
		}
		f.malformed = nil
		if found, ok := f.parse(l); ok {
			return found, true
		}
	}
	found := f.ready[0]
	f.ready[0] = frame{} // so that its memory can be freed
	f.ready = f.ready[1:]
	return found, true
}

func (f *framer) nextLine() (line, bool) {
	if held := f.held; held != nil {
		f.held = nil
		return *held, true
	}
	if f.long != nil {
		tail := f.lines.skipRest(*f.long)
		if f.malformed != nil {
			f.malformed.afterComma = endsInComma(tail)
		}
		f.long = nil
	}
	return f.lines.next()
}

func (f *framer) hold(l line) { f.held = &l }

// parse reads the value that begins on l. If it is bad, its refusals are left in ready.
func (f *framer) parse(l line) (frame, bool) {
	text := trimStart(l.text)
	message, err := rpc.Parse(text)
	if l.long || len(trimEnd(text)) > rpc.MaxMessage {
		f.refuseLong(l, message, err)
		return frame{}, false
	}
	if rawjson.Unfinished(err) && opens(text) {
		var gatherErr error
		text, gatherErr = f.gather(l)
		message, err = rpc.Parse(text)
		err = cmp.Or(gatherErr, err)
	}
	if errors.Is(err, rawjson.ErrTrailing) && opens(text) && opens(text[len(message.Raw):]) {
		// Joining files that lack a final newline puts two messages on one line.
		f.hold(line{text: trimStart(text[len(message.Raw):]), number: f.lines.number, afterHandshake: l.afterHandshake})
		err = nil
	}
	if err != nil {
		f.refuse(l, text, message, err)
		return frame{}, false
	}
	return frame{Message: message, line: l.number, afterHandshake: l.afterHandshake}, true
}

// refuse answers a malformed value, which began on first and was read as far as text.
func (f *framer) refuse(first line, text []byte, readable rpc.Message, err error) {
	f.ready = append(f.ready, badFrame(first.number, readable, err))
	if !opens(text) {
		return
	}
	f.malformed = newMalformedValue(first, text)
	swallowed := text[len(trimStart(first.text)):]
	for rest := range bytes.FieldsFuncSeq(swallowed, func(r rune) bool { return r == '\n' || r == '\r' }) {
		f.answerIfRequest(rest)
	}
}

func (f *framer) skip(l line) {
	if l.long {
		f.long = &l
	}
	f.answerIfRequest(l.text)
}

// answerIfRequest answers a line of a malformed value that could be a request by itself.
// It may be part of a batch, so it is not run; its sender may be waiting, so it is not dropped.
func (f *framer) answerIfRequest(text []byte) {
	if message, err := rpc.Parse(trimStart(text)); err == nil && message.IsRequest() {
		f.ready = append(f.ready, badFrame(f.malformed.line, message, errInsideMalformed))
	}
}

// refuseLong answers at once, unless the id is still to come: TypeScript clients write it last.
func (f *framer) refuseLong(l line, readable rpc.Message, err error) {
	if text := trimStart(l.text); opens(text) && text[0] == '[' {
		f.malformed = newMalformedValue(l, text)
	}
	unfinishedObject := f.malformed == nil && opens(l.text) && rawjson.Unfinished(err)
	if readable.ID == nil && unfinishedObject {
		readable.ID = idAtEnd(f.lines.skipRest(l))
	} else {
		f.long = &l
	}
	f.ready = append(f.ready, badFrame(l.number, readable, errTooLong))
}

// idAtEnd returns the id in the end of a message's text, or nil.
func idAtEnd(tail []byte) jsontext.Value {
	found := lastID().FindSubmatch(tail)
	if found == nil || !jsontext.Value(found[1]).IsValid() {
		return nil
	}
	return found[1]
}

// lastID matches an id that only plain members separate from the end of the outermost object.
var lastID = sync.OnceValue(func() *regexp.Regexp {
	const scalar = `"(?:[^"\\]|\\.)*"|-?[0-9][0-9.eE+-]*`
	return regexp.MustCompile(`,\s*"id"\s*:\s*(` + scalar + `)\s*(?:,\s*"\w+"\s*:\s*(?:` + scalar + `)\s*)*}\s*$`)
})

var (
	errTooLong         = fmt.Errorf("the message is over the limit of %d MiB; send less", rpc.MaxMessage>>20)
	errCutShort        = errors.New("the JSON is cut short; close its brackets and send it again")
	errInsideMalformed = errors.New("this request stands inside the malformed value that begins there; close that value and send the request again")
)

func badFrame(number int, readable rpc.Message, err error) frame {
	var code int64 = jsonrpc2.CodeParseError
	words := err.Error()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		words = fmt.Sprintf("not valid JSON at byte %d of the message (%v); correct it and send it again", syntax.ByteOffset+1, syntax.Err)
	}
	switch {
	case errors.Is(err, errTooLong):
		code = jsonrpc2.CodeInvalidRequest
		words = errTooLong.Error()
	case errors.Is(err, errCutShort) || rawjson.Unfinished(err):
		words = errCutShort.Error()
	case errors.Is(err, rawjson.ErrTrailing):
		words += "; write one message a line, with nothing after it"
	}
	// Only the id is kept, so that the rest can be freed.
	return frame{Message: rpc.Message{ID: refusalID(&readable).Clone()}, line: number, bad: &jsonrpc2.Error{Code: code, Message: words}}
}
