package bridge

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// gather reads on until the value that first leaves unfinished is whole. It
// returns all the text that it took, also when it fails.
func (f *framer) gather(first line) ([]byte, error) {
	g := &gatherer{framer: f, indent: first.indent(), text: trimStart(first.text)}
	g.decoder = jsontext.NewDecoder(g, rawjson.Lenient...)
	if err := g.decoder.SkipValue(); err != nil {
		return g.text, err
	}
	if g.decoder.InputOffset() > rpc.MaxMessage {
		return g.text, errTooLong
	}
	return g.text, nil
}

// gatherer feeds a decoder a line at a time, so that each byte is checked once.
type gatherer struct {
	framer  *framer
	decoder *jsontext.Decoder
	indent  int
	text    []byte
	fed     int
}

func (g *gatherer) Read(p []byte) (int, error) {
	if g.fed == len(g.text) {
		if len(g.text) > rpc.MaxMessage {
			return 0, errTooLong
		}
		l, ok := g.framer.nextLine()
		if !ok {
			return 0, errCutShort
		}
		betweenItems := g.text[0] == '[' && g.decoder.StackDepth() == 1
		beginsNextValue := !betweenItems && opens(l.text) && l.indent() <= g.indent
		if l.long || beginsNextValue {
			g.framer.hold(l)
			if l.long && !opens(l.text) {
				return 0, errTooLong
			}
			return 0, errCutShort
		}
		if len(g.text)+len(l.text) > cap(g.text) {
			g.text = slices.Grow(g.text, max(len(l.text), len(g.text)))
		}
		g.text = append(g.text, l.text...)
	}
	n := copy(p, g.text[g.fed:])
	g.fed += n
	return n, nil
}

// malformedValue follows a malformed value to its end, so that its remaining lines
// neither run nor each draw an error of their own. Broken JSON has no grammar,
// so it goes by brackets and layout.
type malformedValue struct {
	line, indent int
	open, close  byte
	depth        int
	// bracketAlone marks a batch whose "[" has a line to itself. It lasts until its "]", whatever lies between.
	bracketAlone bool
	afterComma   bool
}

func newMalformedValue(first line, text []byte) *malformedValue {
	m := &malformedValue{line: first.number, indent: first.indent(), open: '{', close: '}'}
	if text[0] == '[' {
		m.open = '['
		m.close = ']'
		m.bracketAlone = len(trimEnd(trimStart(first.text))) == 1
	}
	m.follow(text)
	return m
}

// includes reports whether l, which is not blank, is more of the malformed value.
func (m *malformedValue) includes(l line) bool {
	if m.depth <= 0 {
		return false
	}
	atMargin := l.indent() <= m.indent
	looksLikeItem := m.bracketAlone || m.afterComma || endsInComma(l.text)
	inBatch := m.open == '[' && looksLikeItem
	if atMargin && opens(l.text) && !inBatch {
		return false
	}
	m.follow(l.text)
	if atMargin && bytes.HasPrefix(trimStart(l.text), []byte{m.close}) {
		m.depth = 0
	}
	return true
}

// follow counts the brackets outside strings. A string never outlasts its line.
func (m *malformedValue) follow(text []byte) {
	inString := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n' || c == '\r':
			inString = false
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case !inString && c == m.open:
			m.depth++
		case !inString && c == m.close:
			m.depth--
		}
	}
	m.afterComma = endsInComma(text)
}

func endsInComma(text []byte) bool { return bytes.HasSuffix(trimEnd(text), []byte(",")) }
