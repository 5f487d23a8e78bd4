package ui

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const (
	tabStop = 8
	// longestHeldWord is how many bytes of a word may wait for its end.
	longestHeldWord = 600
)

// span is text in one style.
type span struct {
	text  string
	style Style
	// whole text is not broken at its spaces, so that it can be copied.
	whole bool
}

// wrapper breaks text into rows between words. It takes text in any pieces, and never takes back
// what it wrote. A word that is wider than a row is left for the terminal to wrap, so an address stays one.
type wrapper struct {
	screen Screen
	width  int
	indent string // starts each row that the wrapper begins
	column int
	out    strings.Builder

	// What is not yet written, because it may belong on the next row.
	gap      []byte // the spaces before word, which are dropped at the end of a row
	word     []byte // with the codes for its styles
	style    Style  // of the end of word
	mayBreak bool   // a row may end before word
}

func (s Screen) newWrapper() *wrapper { return &wrapper{screen: s, width: s.columns()} }

// write adds spans that end with a whole word, and spells out their control characters.
func (w *wrapper) write(spans ...span) {
	for _, span := range spans {
		span.text = EscapeControls(span.text)
		w.feed(span)
	}
	w.placeWord()
}

// feed adds text that is safe for a terminal. Its last word may go on in the next span.
func (w *wrapper) feed(s span) {
	for _, r := range s.text {
		switch {
		case r == '\n':
			w.placeWord()
			w.wrapRow()
		case s.whole:
			w.addToWord(r, s.style)
		case isSpace(r):
			w.placeWord()
			w.gap = append(w.gap, byte(r))
			w.mayBreak = true
		case isUnspaced(r):
			w.placeWord()
			w.mayBreak = true
			w.addToWord(r, s.style)
		default:
			w.addToWord(r, s.style)
		}
	}
}

func isSpace(r rune) bool { return r == ' ' || r == '\t' }

// isUnspaced reports whether r is Chinese or Japanese, which have no spaces between words.
func isUnspaced(r rune) bool {
	return r >= '\u2E80' && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

func (w *wrapper) addToWord(r rune, style Style) {
	if len(w.word) > longestHeldWord {
		w.placeWord()
	}
	w.setStyle(style)
	w.word = utf8.AppendRune(w.word, r)
}

func (w *wrapper) setStyle(style Style) {
	if style == w.style || !w.screen.colour {
		return
	}
	if w.style != Plain {
		w.word = append(w.word, endStyle...)
	}
	if style != Plain {
		w.word = append(w.word, style.start()...)
	}
	w.style = style
}

// placeWord writes the word that is held, on a new row if it does not fit on this one.
func (w *wrapper) placeWord() {
	if len(w.word) == 0 {
		return
	}
	w.setStyle(Plain)
	text := string(w.gap) + string(w.word)
	end := columnAfter(w.column, text)
	rowHasWords := w.column > len(w.indent)
	if end > w.width && w.mayBreak && rowHasWords {
		w.wrapRow()
		w.put(string(w.word))
	} else {
		w.putUpTo(end, text)
	}
	w.gap = w.gap[:0]
	w.word = w.word[:0]
	w.mayBreak = false
}

// put adds text that is safe for a terminal, as it is.
func (w *wrapper) put(text string) { w.putUpTo(columnAfter(w.column, text), text) }

// putUpTo is put for text that is known to end at a column.
func (w *wrapper) putUpTo(end int, text string) {
	w.out.WriteString(text)
	w.column = end
	if w.width > 0 && end > w.width { // the terminal has wrapped it
		w.column = (end-1)%w.width + 1
	}
}

// columnAfter returns where text ends if it starts at column.
func columnAfter(column int, text string) int {
	for {
		before, after, hasTab := strings.Cut(text, "\t")
		column += ansi.StringWidth(before)
		if !hasTab {
			return column
		}
		column += tabStop - column%tabStop
		text = after
	}
}

func (w *wrapper) endRow() {
	w.out.WriteByte('\n')
	w.column = 0
	w.gap = w.gap[:0]
}

// wrapRow ends the row, and indents the next.
func (w *wrapper) wrapRow() {
	w.endRow()
	w.put(w.indent)
}

// startRow ends a row that has been begun, as by a transcript's "clark:".
func (w *wrapper) startRow() {
	if w.column > 0 {
		w.endRow()
	}
}

// hangUnder makes further rows start below the end of text, or halfway along if that is sooner.
func (w *wrapper) hangUnder(text string) {
	w.indent = strings.Repeat(" ", min(columnAfter(0, text), w.width/2))
}

// take returns what has been written since the last call.
func (w *wrapper) take() string {
	defer w.out.Reset()
	return w.out.String()
}

// writeLines adds plain text, and ends its last row. A line that wraps goes on under its own first word.
func (w *wrapper) writeLines(style Style, text string) {
	for line := range strings.SplitSeq(EscapeControls(text), "\n") {
		w.hangUnder(lineMarks().FindString(line))
		w.feed(span{text: line, style: style})
		w.placeWord()
		w.endRow()
	}
}

// lazyRegexp compiles pattern at its first use, which keeps it out of the launch of "clarkcant mcp".
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
