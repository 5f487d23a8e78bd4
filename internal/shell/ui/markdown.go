package ui

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// The most that is held back, in bytes. Past these, marks are shown as written,
// so the work for each piece is bounded and rendering is linear.
const (
	// longestOpenSpan is how long emphasis, a code span or a link may wait for its closing mark.
	longestOpenSpan = 600
	// longestHeldLine is how long a table's row, or another line that only its end decides, may be.
	longestHeldLine = 8 << 10
)

// heldLinePreview is how many columns of a table's row are previewed. A window that
// is made narrower than the preview moves part of it to a row that we cannot erase.
const heldLinePreview = 30

var (
	// lineMarks matches the indentation, quote marks and list marks that start a line.
	lineMarks   = lazyRegexp(`^(?:[ \t]*(?:>|[-*+][ \t]|\d{1,9}[.)][ \t]))*[ \t]*`)
	headingMark = lazyRegexp(`^#{1,6}[ \t]+`)
	ruleLine    = lazyRegexp(`^ *(?:[-*_=] *){3,}$`)
)

type lineKind int

const (
	undecided lineKind = iota
	prose
	code
)

// markdown renders Markdown for a terminal as it arrives. A line's first characters decide its form,
// and each word is final once no open mark precedes it. What is not yet final is previewed on the
// cursor's row. No earlier row is ever drawn again, so scrollback stays clean.
type markdown struct {
	*wrapper
	pending string // what is not yet rendered of the current line
	preview string // the start of pending, as it stands on the screen
	retryAt int    // how long pending must be before it is parsed again, so that an open mark costs little
	kind    lineKind
	style   Style // of the current line's prose

	fence       string // the marks that opened the current code block
	fenceIndent string // what its lines start with in a list or a quote
	table       markdownTable
	inList      bool
	started     bool
	blankLine   bool // one is due before the next text
}

// add takes the next piece of text.
func (m *markdown) add(piece string) {
	m.width = m.screen.columns()
	for line := range strings.Lines(piece) {
		text, ended := strings.CutSuffix(line, "\n")
		m.pending += text
		m.advance(ended)
	}
}

// flush renders all that is held back, and ends the row.
func (m *markdown) flush() {
	if m.kind != undecided || m.pending != "" {
		m.advance(true)
	}
	m.endTable()
}

func (m *markdown) midRow() bool { return m.column > 0 || m.preview != "" }

// update returns what to write to the terminal: the new output and preview.
// It erases the old preview only if they do not begin with it.
func (m *markdown) update() string {
	if !m.screen.animate {
		return m.take()
	}
	old, room := m.preview, min(max(m.width-m.column-1, 0), longestOpenSpan)
	if m.kind == undecided {
		room = min(room, heldLinePreview)
	}
	m.preview = m.gap + m.pending[:min(len(m.pending), room*utf8.UTFMax)]
	// Terminals disagree on the width of emoji and combining marks, so those could not be erased exactly.
	if end := strings.IndexFunc(m.preview, hasUncertainWidth); end >= 0 {
		m.preview = m.preview[:end]
	}
	m.preview = strings.TrimRight(ansi.Truncate(m.preview, room, ""), " ")
	out := m.take() + m.preview
	if added, continues := strings.CutPrefix(out, old); continues {
		return added
	}
	return fmt.Sprintf("\x1b[%dD\x1b[K%s", ansi.StringWidth(old), out)
}

func hasUncertainWidth(r rune) bool {
	return (r < ' ' || r > '~') && !unicode.In(r, unicode.Letter, unicode.Punct)
}

// advance renders as much of pending as is final.
func (m *markdown) advance(lineEnded bool) {
	if lineEnded {
		m.pending = strings.TrimSuffix(m.pending, "\r")
	}
	if m.kind == undecided {
		m.startLine(lineEnded)
	}
	switch m.kind {
	case undecided:
		return
	case prose:
		m.writeProse(lineEnded)
	case code:
		text := m.pending
		if !lineEnded {
			text = strings.TrimSuffix(text, "\r") // it may be half of a line end
		}
		m.put(EscapeControls(text))
		m.pending = m.pending[len(text):]
	}
	if lineEnded {
		m.endRow()
		m.kind, m.pending = undecided, ""
	}
}

// startLine decides what the current line is, if enough of it is here. It renders the line's marks
// and sets kind, or renders a line that has nothing but marks.
func (m *markdown) startLine(ended bool) {
	line := m.pending
	if m.blankLine && strings.TrimSpace(line) != "" {
		m.blankLine = false
		m.endRow()
	}
	if !ended && len(line) < longestHeldLine && m.awaitsEnd(line) {
		return
	}
	m.pending = ""
	if m.fence != "" {
		m.startCodeLine(line)
		return
	}
	marks := lineMarks().FindString(line)
	body := line[len(marks):]
	if ended && strings.HasPrefix(body, "|") {
		m.addTableRow(marks, body)
		return
	}
	m.endTable()
	if strings.TrimSpace(line) == "" && ended {
		m.blankLine = m.started
		return
	}
	m.started = true
	m.inList = strings.ContainsAny(marks, "-*+.)") || (m.inList && marks != "")
	switch fence := fenceAfter("", body); {
	case ended && fence != "":
		m.fence, m.fenceIndent = fence, underMarks(marks)
		m.writeRule(strings.TrimSpace(body[len(fence):]))
	case ended && ruleLine().MatchString(line):
		m.writeRule("")
	case !m.inList && (strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")):
		m.startRow()
		m.kind, m.pending = code, line
	default:
		m.startProse(marks, body)
	}
}

// awaitsEnd reports whether a line that starts so could still be several things, or is a fence or a table's row.
func (m *markdown) awaitsEnd(line string) bool {
	words := strings.TrimLeft(line, " \t\r>#*+-_=`~.)0123456789")
	marks := line[:len(line)-len(words)]
	return words == "" || (m.fence == "" && (words[0] == '|' || strings.Contains(marks, "```") || strings.Contains(marks, "~~~")))
}

// startCodeLine gives code no indentation of ours, so that it can be copied as it is.
func (m *markdown) startCodeLine(line string) {
	for _, c := range m.fenceIndent {
		line = strings.TrimPrefix(line, string(c))
	}
	m.fence = fenceAfter(m.fence, line)
	if m.fence == "" {
		m.writeRule("")
		return
	}
	m.kind, m.pending = code, line
}

func (m *markdown) startProse(marks, body string) {
	m.kind, m.pending, m.style = prose, body, Plain
	heading := headingMark().FindString(body)
	if marks != "" || heading != "" {
		m.startRow()
	}
	m.put(m.drawMarks(marks))
	m.hang(m.drawMarks(underMarks(marks)))
	if heading != "" && m.screen.colour { // without styles, only its marks tell a heading
		m.pending, m.style = body[len(heading):], Bold.and(magenta)
	}
}

// writeProse renders pending up to its last word, or to the end of a line that has ended.
func (m *markdown) writeProse(lineEnded bool) {
	for m.pending != "" && (lineEnded || len(m.pending) >= m.retryAt) {
		end, overdue := len(m.pending), len(m.pending) > longestOpenSpan
		if !lineEnded || end > longestHeldLine {
			end = strings.LastIndexFunc(m.pending[:min(end, longestHeldLine)], breaksBefore)
		}
		if end <= 0 && overdue { // one very long word
			for end = longestOpenSpan; end > 1 && !utf8.RuneStart(m.pending[end]); {
				end--
			}
		}
		if end <= 0 {
			return
		}
		words := m.screen.parseInline(m.pending[:end], m.style)
		if !lineEnded && !overdue && words.open() {
			m.retryAt = len(m.pending) + len(m.pending)/8
			return
		}
		m.write(words.spans...)
		m.pending, m.retryAt = m.pending[end:], 0
	}
}

// writeRule draws a line, which also marks where a code block starts and ends.
func (m *markdown) writeRule(label string) {
	if label != "" {
		label = "── " + EscapeControls(label) + " "
	}
	m.startRow()
	m.put(m.screen.Paint(Dim, label+strings.Repeat("─", max(min(m.width, 40)-ansi.StringWidth(label), 0))))
	m.endRow()
}

var markPictures = strings.NewReplacer(">", "│", "-", "•", "*", "•", "+", "•", "\t", "    ")

func (m *markdown) drawMarks(marks string) string {
	if strings.Contains(marks, ">") {
		return m.screen.Paint(Dim, markPictures.Replace(marks))
	}
	return markPictures.Replace(marks)
}

// underMarks returns what continues a line that starts with marks: its quote marks, and spaces for the rest.
func underMarks(marks string) string {
	return strings.Map(func(r rune) rune {
		if r == '>' || r == '\t' {
			return r
		}
		return ' '
	}, marks)
}
