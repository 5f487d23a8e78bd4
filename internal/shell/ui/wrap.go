package ui

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// span is text in one style.
type span struct {
	text  string
	style Style
	// whole text is not broken at its spaces, so that it can be copied.
	whole bool
}

// wrapper breaks text into rows between words. It can be fed a word at a time, and never takes back
// what it wrote. A word that is wider than a row is left for the terminal to wrap, so an address stays one.
type wrapper struct {
	screen Screen
	width  int
	indent string // starts each row that the wrapper begins
	column int
	gap    string // the spaces before the next word, which are dropped at the end of a row
	out    strings.Builder
}

// write adds spans, and spells out their control characters.
func (w *wrapper) write(spans ...span) {
	word, mayBreak := "", w.gap != ""
	for _, span := range spans {
		for text := EscapeControls(span.text); text != ""; {
			part := text
			if !span.whole {
				part = firstPart(text)
			}
			text = text[len(part):]
			first, _ := utf8.DecodeRuneInString(part)
			if breaksBefore(first) {
				w.place(word, mayBreak)
				word, mayBreak = "", true
			}
			switch part {
			case " ", "\t":
				w.gap += " "
			case "\n":
				w.endRow()
				w.put(w.indent)
			default:
				word += w.screen.Paint(span.style, part)
			}
		}
	}
	w.place(word, mayBreak)
}

// firstPart returns the space that text starts with, or else what comes before a row may next end.
func firstPart(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if isSpace(first) {
		return text[:size]
	}
	if end := strings.IndexFunc(text[size:], breaksBefore); end >= 0 {
		return text[:size+end]
	}
	return text
}

func isSpace(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }

// breaksBefore reports whether a row may end before r. Chinese and Japanese have no spaces between words.
func breaksBefore(r rune) bool {
	return isSpace(r) || (r >= '\u2E80' && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana))
}

func (w *wrapper) place(word string, mayBreak bool) {
	if word == "" {
		return
	}
	if mayBreak && w.column+len(w.gap)+ansi.StringWidth(word) > w.width && w.column > ansi.StringWidth(w.indent) {
		w.endRow()
		w.put(w.indent)
	}
	w.put(w.gap + word)
	w.gap = ""
	if w.width > 0 && w.column > w.width { // the terminal has wrapped it
		w.column = (w.column-1)%w.width + 1
	}
}

// put adds text that is safe for a terminal, as it is.
func (w *wrapper) put(text string) {
	w.out.WriteString(text)
	w.column += ansi.StringWidth(text)
}

func (w *wrapper) endRow() {
	w.out.WriteByte('\n')
	w.column, w.gap = 0, ""
}

// startRow ends a row that has been begun, as by a transcript's "clark:".
func (w *wrapper) startRow() {
	if w.column > 0 {
		w.endRow()
	}
}

// hang makes further rows start with indent, or with as much of it as leaves half a row for words.
func (w *wrapper) hang(indent string) { w.indent = ansi.Truncate(indent, w.width/2, "") }

// take returns what has been written since the last call.
func (w *wrapper) take() string {
	defer w.out.Reset()
	return w.out.String()
}

func (s Screen) newWrapper() *wrapper { return &wrapper{screen: s, width: s.columns()} }

// writeLines adds plain text, and ends its last row. A line that wraps goes on under its own first word.
func (w *wrapper) writeLines(style Style, text string) {
	for line := range strings.SplitSeq(EscapeControls(text), "\n") {
		w.hang(underMarks(lineMarks().FindString(line)))
		w.write(span{text: line, style: style, whole: w.column+len(w.gap)+ansi.StringWidth(line) <= w.width})
		w.endRow()
	}
}

// lazyRegexp compiles pattern at its first use, which keeps it out of the launch of "clarkcant mcp".
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
