package ui

import (
	"fmt"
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
				word += w.screen.paint(span.style, part)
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

// printSpans writes spans as one line. A terminal wraps it at words, with indent before each further row.
func (s Screen) printSpans(indent string, spans ...span) {
	plain := ""
	for i := range spans {
		spans[i].text = OneLine(spans[i].text)
		plain += spans[i].text
	}
	if !s.Terminal {
		fmt.Fprintln(s.Out, plain)
		return
	}
	w := s.newWrapper()
	w.hang(indent)
	w.write(spans...)
	fmt.Fprintln(s.Out, w.take())
}

// command matches what a person may copy from a note: an indented line, or a command of ours.
var command = lazyRegexp("^  .*|[\"`]clarkcant [^\"`]*|(?:^|: )(clarkcant .*)")

// Notef writes a note of ours and ends the line. A terminal gets it wrapped at words, with its commands whole.
func (s Screen) Notef(style Style, format string, args ...any) {
	if !s.Terminal {
		fmt.Fprintln(s.Out, EscapeControls(fmt.Sprintf(format, args...)))
		return
	}
	w := s.newWrapper()
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		var spans []span
		end := 0
		for _, match := range command().FindAllStringSubmatchIndex(line, -1) {
			start := max(match[0], match[2])
			spans = append(spans, span{text: line[end:start], style: style}, span{text: line[start:match[1]], style: style, whole: true})
			end = match[1]
		}
		w.write(append(spans, span{text: line[end:], style: style})...)
		w.endRow()
	}
	fmt.Fprint(s.Out, w.take())
}

// lazyRegexp compiles pattern at its first use, which keeps it out of the launch of "clarkcant mcp".
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
