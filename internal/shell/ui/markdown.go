package ui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	// longestHeldLine is how many bytes a table's row or a fence's line may have. A longer one is shown as typed.
	longestHeldLine = 8 << 10
	// codeIndent is how far in a line stands to be taken for code.
	codeIndent = 4
	// longestRule is the width of the lines above and below a code block.
	longestRule = 40
)

var (
	// lineMarks matches the indent, the quote marks and the list mark that start a line.
	lineMarks   = lazyRegexp(`^[ \t]*(?:>(?:[ \t]+|$))*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?`)
	headingMark = lazyRegexp(`^#{1,6}[ \t]+`)
	ruleLine    = lazyRegexp(`^(?:---+|___+|\*\*\*+|===+) *$`)
)

// diffStyles has the style of a diff's line, by its first character.
var diffStyles = map[byte]Style{'+': Green, '-': Red, '@': Cyan}

type lineKind int

const (
	undecided lineKind = iota
	prose
	code
)

// markdown shows Markdown on a terminal as it arrives. It adds style, and keeps the characters. Only these
// are left out or redrawn: the marks that inline names, a fence's own lines, a table's pipes and rule, and
// the spaces where a line wraps. The screen is the same however the text is cut into pieces.
//
// A line's first characters decide its form. No earlier row is ever drawn again, so scrollback stays clean.
type markdown struct {
	*wrapper
	pending    string // what is not yet shown of the current line
	heldReturn bool   // the last piece ended with a CR, which may be half of a line end
	preview    string // what stands on the cursor's row, and is not final

	kind      lineKind
	inline    inline // of a line of prose
	codeStyle Style  // of a line of code

	fence      fence
	table      markdownTable
	listIndent int  // the column at which the words of the current list item start
	started    bool // a line that is not blank has come
	blankLines int  // those that are due before the next text
}

// fence is the code block that is open, if run is not "".
type fence struct {
	run    string // the backticks or tildes that opened it
	marks  string // what stood before them
	isDiff bool
}

// add takes the next piece of text.
func (m *markdown) add(piece string) {
	m.width = m.screen.columns()
	if m.heldReturn {
		piece = "\r" + piece
	}
	piece, m.heldReturn = strings.CutSuffix(piece, "\r")
	for line := range strings.Lines(EscapeControls(piece)) {
		text, ended := strings.CutSuffix(line, "\n")
		m.pending += text
		m.advance(ended)
	}
}

// flush shows all that is held back, and ends the row.
func (m *markdown) flush() {
	if m.kind != undecided || m.pending != "" {
		m.add("\n")
	}
	m.endTable()
}

// advance shows as much of pending as is final.
func (m *markdown) advance(lineEnded bool) {
	if m.kind == undecided {
		m.readLineStart(lineEnded)
	}
	switch m.kind {
	case undecided:
		return
	case prose:
		var spans []span
		spans, m.pending = m.inline.read(m.pending, lineEnded)
		for _, span := range spans {
			m.feed(span)
		}
	case code:
		m.put(m.screen.Paint(m.codeStyle, m.pending))
		m.pending = ""
	}
	if lineEnded {
		m.placeWord()
		m.endRow()
		m.kind = undecided
	}
}

// readLineStart starts the current line, if enough of it is here.
func (m *markdown) readLineStart(ended bool) {
	line := m.pending
	if len(line) > longestHeldLine {
		m.writeBlankLines()
		m.startLine(line[:longestHeldLine], false)
		m.pending += line[longestHeldLine:]
		return
	}
	if !isBlank(line) {
		m.writeBlankLines()
	}
	if ended || !m.awaitsEnd(line) {
		m.startLine(line, ended)
	}
}

func isBlank(line string) bool { return indentOf(line) == line }

// startLine takes a whole line, or the start of one. It sets kind and pending, unless it has dealt with all of the line.
func (m *markdown) startLine(line string, whole bool) {
	m.pending = ""
	if m.fence.run != "" {
		m.startFencedLine(line, whole)
		return
	}
	if whole && m.extendTable(line) {
		return
	}
	m.endTable()
	if !whole || !isBlank(line) {
		m.startText(line, whole)
	} else if m.started {
		m.blankLines++
	}
}

func (m *markdown) writeBlankLines() {
	for ; m.blankLines > 0; m.blankLines-- {
		m.endRow()
	}
}

// awaitsEnd reports whether a line that starts so could still be several things, or is a fence or a table's row.
func (m *markdown) awaitsEnd(line string) bool {
	words := strings.TrimLeft(line, " \t>#*+-_=`~.)0123456789")
	if words == "" {
		return true
	}
	if m.fence.run != "" {
		return false
	}
	marks := line[:len(line)-len(words)]
	return words[0] == '|' || strings.Contains(marks, "```") || strings.Contains(marks, "~~~")
}

// startText starts a line that is not blank, and is in no code block or table.
func (m *markdown) startText(line string, whole bool) {
	m.started = true
	indent := columnAfter(0, indentOf(line))
	if m.isCodeAt(indent) {
		m.startCode(line, Plain)
		return
	}
	marks := lineMarks().FindString(line)
	m.listIndent = min(m.listIndent, indent)
	if strings.ContainsAny(marks, "-*+.)") {
		m.listIndent = columnAfter(0, marks)
	}
	body := line[len(marks):]
	run := fenceAfter("", body)
	switch {
	case whole && run != "":
		info := strings.TrimSpace(body[len(run):])
		m.fence = fence{run: run, marks: marks, isDiff: info == "diff" || info == "patch"}
		m.writeFenceLine(marks, body)
	case whole && ruleLine().MatchString(body):
		m.startCode(line, Dim)
	default:
		m.startProse(marks, body)
	}
}

// isCodeAt reports whether a line that starts at that column is indented code.
func (m *markdown) isCodeAt(column int) bool { return column >= m.listIndent+codeIndent }

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func (m *markdown) startProse(marks, body string) {
	m.kind = prose
	m.inline = inline{colour: m.screen.colour}
	heading := headingMark().FindString(body)
	if heading != "" {
		m.inline.style = Bold.and(magenta)
	}
	if marks+heading != "" {
		m.startRow()
	}
	m.put(m.screen.Paint(magenta, marks+heading))
	m.hangUnder(marks + heading)
	m.pending = body[len(heading):]
}

// startCode starts a line that is shown exactly as typed. The terminal wraps it, so it can be copied as one line.
func (m *markdown) startCode(line string, style Style) {
	m.startRow()
	m.kind = code
	m.codeStyle = style
	m.pending = line
}

// startFencedLine starts a line of the open code block, or closes the block.
func (m *markdown) startFencedLine(line string, whole bool) {
	body := strings.TrimLeft(line, " \t>")
	marks := line[:len(line)-len(body)]
	if whole && m.fence.isClosedBy(marks, body) {
		m.writeFenceLine(marks, body)
		m.fence = fence{}
		return
	}
	style := Plain
	if m.fence.isDiff && body != "" && len(marks) <= len(m.fence.marks) {
		style = diffStyles[body[0]]
	}
	m.startCode(line, style)
}

func (f fence) isClosedBy(marks, body string) bool {
	sameQuote := strings.Count(marks, ">") == strings.Count(f.marks, ">")
	nested := columnAfter(0, marks) >= columnAfter(0, f.marks)+codeIndent
	return sameQuote && !nested && fenceAfter(f.run, body) == ""
}

// writeFenceLine draws a line of backticks as a rule. Tildes stay, since they may be an underline.
func (m *markdown) writeFenceLine(marks, body string) {
	m.startRow()
	m.put(m.screen.Paint(magenta, marks))
	if body[0] == '`' {
		body = ruleWith(strings.Trim(body, "` \t"), min(m.width, longestRule)-m.column)
	}
	m.put(m.screen.Paint(Dim, body))
	m.endRow()
}

func ruleWith(label string, width int) string {
	start := "──"
	if label != "" {
		start += " " + label + " "
	}
	return start + strings.Repeat("─", max(width-ansi.StringWidth(start), 0))
}
