package bridge

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"sync/atomic"

	"clarkcant/internal/sys/decode"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// line is one line of input with its terminator, in memory of its own.
type line struct {
	text   []byte
	number int
	// long says that the line is over the limit, and text only its start.
	long bool
	// afterHandshake says that its first byte arrived after the answer to initialize went out.
	afterHandshake bool
}

// lineReader splits input at LF, CRLF or a lone CR.
type lineReader struct {
	source  *source
	reader  *bufio.Reader
	number  int
	afterCR bool
	err     error
}

// source notes whether the latest bytes came after the answer to initialize. That is
// decided as they arrive, so it does not depend on how soon they are parsed.
type source struct {
	in                io.Reader
	handshakeAnswered *atomic.Bool
	afterHandshake    bool
}

func (s *source) Read(p []byte) (int, error) {
	n, err := s.in.Read(p)
	s.afterHandshake = s.handshakeAnswered.Load()
	return n, err
}

func newLineReader(in io.Reader, handshakeAnswered *atomic.Bool) *lineReader {
	from := &source{in: in, handshakeAnswered: handshakeAnswered}
	text := decode.Text(bufio.NewReaderSize(from, 64<<10))
	return &lineReader{source: from, reader: bufio.NewReader(text)}
}

// next returns the next line, or false at the end of input. After a long line the caller calls skipRest.
func (r *lineReader) next() (line, bool) {
	var text []byte
	afterHandshake := true
	for ended := false; !ended; {
		var piece []byte
		piece, ended = r.piece()
		if len(text) == 0 && len(piece) == 0 {
			return line{}, false
		}
		afterHandshake = afterHandshake && r.source.afterHandshake
		if len(text)+len(piece) > cap(text) {
			// The buffer doubles, but not far past the limit.
			extra := min(len(text), rpc.MaxMessage+8<<10-len(text))
			text = slices.Grow(text, max(len(piece), extra))
		}
		text = append(text, piece...)
		if len(text) > rpc.MaxMessage && !ended {
			r.number++
			return line{text: text, number: r.number, long: true}, true
		}
	}
	// The LF of a CRLF can arrive in a later read than its CR.
	if !r.afterCR || string(text) != "\n" {
		r.number++
	}
	r.afterCR = text[len(text)-1] == '\r'
	return line{text: text, number: r.number, afterHandshake: afterHandshake}, true
}

// tailSize is how much of a long line's end is kept, to look for its id.
const tailSize = 512

// skipRest discards what is left of a long line, and returns the line's end.
func (r *lineReader) skipRest(long line) []byte {
	tail := bytes.Clone(long.text[max(0, len(long.text)-tailSize):])
	for ended := !long.long; !ended; {
		var piece []byte
		piece, ended = r.piece()
		tail = append(tail, piece...)
		tail = slices.Delete(tail, 0, max(0, len(tail)-tailSize))
	}
	r.afterCR = bytes.HasSuffix(tail, []byte("\r"))
	return tail
}

// piece returns what is buffered of the current line. It is valid until the next call.
func (r *lineReader) piece() (piece []byte, ended bool) {
	if r.err == nil {
		_, r.err = r.reader.Peek(1)
	}
	if r.err != nil {
		return nil, true
	}
	piece, _ = r.reader.Peek(r.reader.Buffered())
	if lf := bytes.IndexByte(piece, '\n'); lf >= 0 {
		piece = piece[:lf+1]
		ended = true
	}
	if cr := bytes.IndexByte(piece, '\r'); cr >= 0 && string(piece[cr:]) != "\r\n" {
		piece = piece[:cr+1]
		ended = true
	}
	_, _ = r.reader.Discard(len(piece))
	return piece, ended
}

// trimStart drops white space, and the byte-order mark that joining files leaves in mid-stream.
func trimStart(text []byte) []byte {
	return bytes.TrimLeft(bytes.TrimPrefix(text, []byte("\uFEFF")), rawjson.Space)
}

func trimEnd(text []byte) []byte { return bytes.TrimRight(text, rawjson.Space) }

// indent returns the column at which the line's text begins, counted from 0.
func (l line) indent() int {
	return len(bytes.TrimPrefix(l.text, []byte("\uFEFF"))) - len(trimStart(l.text))
}

// opens reports whether text begins an object or an array.
func opens(text []byte) bool {
	text = trimStart(text)
	return len(text) > 0 && (text[0] == '{' || text[0] == '[')
}
