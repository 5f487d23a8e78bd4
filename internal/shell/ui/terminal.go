// Package ui writes to the terminal: safe text, Markdown, the spinner, and views
// of what the node sends.
package ui

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// Style is the parameter of an ANSI colour sequence.
type Style string

const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"

	italic     Style = "3"
	underlined Style = "4"
	struck     Style = "9"
	magenta    Style = "35"
)

func (s Style) and(other Style) Style {
	if s == Plain || other == Plain {
		return s + other
	}
	return s + ";" + other
}

// start returns the code that starts the style, which lasts until endStyle.
func (s Style) start() string { return "\x1b[" + string(s) + "m" }

const endStyle = "\x1b[0m"

// unlimited is a width at which nothing wraps.
const unlimited = math.MaxInt32

// Screen writes text that may come from the node. On a terminal it spells out control
// characters; a pipe or file gets the text unchanged.
type Screen struct {
	Out      io.Writer
	Terminal bool
	window   func() int // asks for its width, which may change at any time
	animate  bool       // the terminal can redraw a line
	colour   bool
}

func NewScreen(out io.Writer, getenv func(string) string) Screen {
	if !IsTerminal(out) {
		return Screen{Out: out}
	}
	file := out.(*os.File)
	window := func() int {
		width, _, _ := term.GetSize(int(file.Fd()))
		return width
	}
	animate := getenv("TERM") != "dumb" && acceptsEscapes(file)
	return Screen{Out: out, Terminal: true, window: window, animate: animate, colour: animate && getenv("NO_COLOR") == ""}
}

// columns returns the window's width now, or unlimited if there is none to go by.
func (s Screen) columns() int {
	if s.window != nil {
		if width := s.window(); width > 0 {
			return width
		}
	}
	return unlimited
}

// Redraws reports whether the screen is a terminal on which a line can be drawn again.
func (s Screen) Redraws() bool { return s.animate }

func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Write takes whole characters: half of one is shown as U+FFFD on a terminal.
func (s Screen) Write(text []byte) (int, error) {
	if !s.Terminal {
		return s.Out.Write(text)
	}
	if _, err := io.WriteString(s.Out, EscapeControls(string(text))); err != nil {
		return 0, err
	}
	return len(text), nil
}

func (s Screen) Printf(format string, args ...any) {
	fmt.Fprintf(s, format, args...)
}

// Paintf is Printf in a style, where colour is wanted.
func (s Screen) Paintf(style Style, format string, args ...any) {
	fmt.Fprint(s.Out, s.Paint(style, EscapeControls(fmt.Sprintf(format, args...))))
}

// Copy asks a terminal to put text on the clipboard of the machine that it runs on. It does not say whether it has.
func (s Screen) Copy(text string) { fmt.Fprint(s.Out, ansi.SetSystemClipboard(text)) }

// Buffered runs print with a screen that writes in large pieces, and reports a failure to write.
func (s Screen) Buffered(print func(out Screen)) error {
	buffer := bufio.NewWriterSize(s.Out, 64<<10)
	s.Out = buffer
	print(s)
	return buffer.Flush()
}

// Paint styles text that is safe for a terminal.
func (s Screen) Paint(style Style, text string) string {
	if !s.colour || style == Plain || text == "" {
		return text
	}
	return style.start() + text + endStyle
}

// EscapeControls spells out the characters that would move the cursor, start an escape
// sequence or reorder text. It spells them as JSON does, so JSON stays valid.
func EscapeControls(text string) string {
	var shown strings.Builder
	shown.Grow(len(text))
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if isUnsafe(r) {
			fmt.Fprintf(&shown, `\u%04x`, r)
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

func isUnsafe(r rune) bool {
	switch r {
	case '\n', '\t':
		return false
	case '\u202A', '\u202B', '\u202C', '\u202D', '\u202E', '\u2066', '\u2067', '\u2068', '\u2069': // these reorder text
		return true
	}
	return unicode.IsControl(r)
}

// OneLine keeps a title or label from passing for further lines of a list.
func OneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' || r == '\t' }), " ")
}

// shorten makes text one safe line of at most that many columns.
func shorten(text string, columns int) string {
	return ansi.Truncate(EscapeControls(OneLine(text)), columns, "...")
}
