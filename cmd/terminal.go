package cmd

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// style is the parameter of an ANSI colour sequence.
type style string

const (
	styleBold   style = "1"
	styleDim    style = "2"
	styleRed    style = "31"
	styleGreen  style = "32"
	styleYellow style = "33"
	styleCyan   style = "36"
)

// screen writes text that may come from the node. On a terminal it makes control
// characters harmless; a pipe or file gets the text unchanged.
type screen struct {
	out      io.Writer
	terminal bool
	animate  bool // the terminal can redraw a line
	colour   bool
}

func newScreen(out io.Writer, getenv func(string) string) screen {
	terminal := isTerminal(out)
	animate := terminal && getenv("TERM") != "dumb" && acceptsEscapes(out.(*os.File))
	return screen{out: out, terminal: terminal, animate: animate, colour: animate && getenv("NO_COLOR") == ""}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Write takes whole characters: half of one is shown as U+FFFD on a terminal.
func (s screen) Write(text []byte) (int, error) {
	if !s.terminal {
		return s.out.Write(text)
	}
	if _, err := io.WriteString(s.out, harmless(string(text))); err != nil {
		return 0, err
	}
	return len(text), nil
}

func (s screen) printf(format string, args ...any) {
	fmt.Fprintf(s, format, args...)
}

// paintf is printf in a style, where colour is wanted.
func (s screen) paintf(look style, format string, args ...any) {
	if !s.colour {
		s.printf(format, args...)
		return
	}
	fmt.Fprintf(s.out, "\x1b[%sm%s\x1b[0m", look, harmless(fmt.Sprintf(format, args...)))
}

// harmless spells out the characters that would move the cursor, start an escape
// sequence or reorder text. It spells them as JSON does, so JSON stays valid.
func harmless(text string) string {
	var shown strings.Builder
	shown.Grow(len(text))
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		reorders := (r >= '\u202A' && r <= '\u202E') || (r >= '\u2066' && r <= '\u2069')
		if reorders || (unicode.IsControl(r) && r != '\n' && r != '\t') {
			fmt.Fprintf(&shown, `\u%04x`, r)
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// oneLine keeps a title or label from passing for further lines of a list.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' || r == '\t' }), " ")
}
