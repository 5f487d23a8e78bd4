package ui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	// rowsAtOnce is how many rows of a table are held back, so that its columns can be sized for them.
	rowsAtOnce = 30
	// narrowestColumn is the least that a column is narrowed to, since a word on each row is hard to read.
	narrowestColumn = 12
)

var (
	dividerRow = lazyRegexp(`^[ \t]*\|(?: *:?-+:? *(?:\| *|$))+$`)
	// cellText matches a pipe, or text in which a pipe ends no cell: an escaped one, or a code span.
	cellText  = lazyRegexp("\\||\\\\\\||``.+?``|`[^`]+`")
	lineBreak = lazyRegexp(`<br ?/?>`)
)

// cell is the styled text of one of a table's cells.
type cell []span

// markdownTable is the table that is arriving.
type markdownTable struct {
	firstLine string
	// headings is set once the second line has shown that this is a table.
	headings []cell
	onRight  []bool   // which columns are aligned to the right
	rows     [][]cell // not yet written
	// Of each column so far: its widest cell, and the least that breaks no word.
	widest, least []int
	widths        []int // as last written, and nil for records
	begun         bool  // some of it has been written
}

// extendTable reports whether it took the line for a table's row. One with too many
// cells is not taken, because a pipe in it is text and nothing says which.
func (m *markdown) extendTable(line string) bool {
	indent := indentOf(line)
	isCode := m.isCodeAt(columnAfter(0, indent))
	if isCode || !strings.HasPrefix(line[len(indent):], "|") {
		return false
	}
	t := &m.table
	texts := splitRow(line)
	switch {
	case t.headings != nil && len(texts) > len(t.headings):
		return false
	case t.headings != nil:
		t.rows = append(t.rows, m.readRow(texts, Plain))
		if len(t.rows) == rowsAtOnce {
			m.writeTable()
		}
	case t.hasDivider(line):
		m.startTable(texts)
	default:
		m.endTable()
		t.firstLine = line
		m.started = true
	}
	return true
}

// hasDivider reports whether line is the rule under the first line's headings.
func (t *markdownTable) hasDivider(line string) bool {
	return t.firstLine != "" && dividerRow().MatchString(line) && len(splitRow(line)) == len(splitRow(t.firstLine))
}

func (m *markdown) startTable(dividers []string) {
	t := &m.table
	for _, divider := range dividers {
		t.onRight = append(t.onRight, !strings.HasPrefix(divider, ":") && strings.HasSuffix(divider, ":"))
	}
	t.widest = make([]int, len(dividers))
	t.least = make([]int, len(dividers))
	t.headings = m.readRow(splitRow(t.firstLine), Bold)
}

// endTable writes what is held of a table, or the line that turned out not to start one.
func (m *markdown) endTable() {
	t := &m.table
	if t.headings != nil {
		m.writeTable()
	} else if t.firstLine != "" {
		m.startText(t.firstLine, true)
		m.advance(true)
	}
	m.table = markdownTable{}
}

// splitRow returns the cells of a line that starts with a pipe.
func splitRow(line string) (texts []string) {
	line = strings.Trim(line, " \t")[1:]
	start := 0
	for _, match := range cellText().FindAllStringIndex(line, -1) {
		if line[match[0]] == '|' {
			texts = append(texts, strings.Trim(line[start:match[0]], " \t"))
			start = match[1]
		}
	}
	if start < len(line) {
		texts = append(texts, strings.Trim(line[start:], " \t"))
	}
	return texts
}

// readRow returns a cell for each column, and measures them.
func (m *markdown) readRow(texts []string, style Style) []cell {
	t := &m.table
	row := make([]cell, len(t.widest))
	for i, text := range texts {
		row[i] = m.readCell(text, style)
		t.widest[i] = max(t.widest[i], widest(m.wrapCell(row[i], unlimited)))
		t.least[i] = max(t.least[i], widest(m.wrapCell(row[i], 0)), min(t.widest[i], narrowestColumn))
	}
	return row
}

// readCell starts a new line after each <br>.
func (m *markdown) readCell(text string, style Style) (read cell) {
	for i, line := range strings.Split(lineBreak().ReplaceAllString(text, "\n$0\n"), "\n") {
		if isBreak := i%2 == 1; isBreak {
			read = append(read, span{text: line + "\n", style: Dim})
		} else {
			read = append(read, inline{colour: m.screen.colour}.readInside(line, style)...)
		}
	}
	return read
}

func (m *markdown) wrapCell(c cell, width int) []string {
	w := wrapper{screen: m.screen, width: width}
	w.write(c...)
	return strings.Split(w.take(), "\n")
}

func widest(lines []string) (width int) {
	for _, line := range lines {
		width = max(width, ansi.StringWidth(line))
	}
	return width
}

// writeTable writes the rows that are held: in columns, or as records if the window is too narrow for those.
func (m *markdown) writeTable() {
	t := &m.table
	if t.begun && t.rows == nil {
		return
	}
	m.startRow()
	m.hangUnder(indentOf(t.firstLine))
	widths := t.fit(m.width - len(m.indent))
	if widths == nil {
		m.writeRecords()
	} else {
		m.writeColumns(widths)
	}
	t.rows = nil
	t.widths = widths
	t.begun = true
}

// fit narrows the widest columns until they fit in room. It returns nil if they cannot.
func (t *markdownTable) fit(room int) []int {
	widths := make([]int, len(t.widest))
	for limit := min(room, slices.Max(t.widest)); limit >= 0; limit-- {
		total := len(columnGap) * (len(widths) - 1)
		for i := range widths {
			widths[i] = max(min(t.widest[i], limit), t.least[i])
			total += widths[i]
		}
		if total <= room {
			return widths
		}
	}
	return nil
}

// writeColumns writes the headings first, unless the columns are as they were.
func (m *markdown) writeColumns(widths []int) {
	t := &m.table
	sameColumns := slices.Equal(widths, t.widths)
	if !sameColumns {
		m.writeHeadings(widths)
	}
	// Rows that may take several lines need a line between them.
	wraps := !slices.Equal(widths, t.widest)
	for i, row := range t.rows {
		if underRow := i > 0 || sameColumns; underRow && wraps {
			m.endRow()
		}
		m.writeCells(row, widths)
	}
}

func (m *markdown) writeHeadings(widths []int) {
	if m.table.begun {
		m.endRow()
	}
	m.writeCells(m.table.headings, widths)
	var rules []cell
	for _, width := range widths {
		rules = append(rules, cell{{text: strings.Repeat("─", width), style: Dim}})
	}
	m.writeCells(rules, widths)
}

func (m *markdown) writeCells(row []cell, widths []int) {
	var lines [][]string
	for i, c := range row {
		for n, text := range m.wrapCell(c, widths[i]) {
			if n == len(lines) {
				lines = append(lines, make([]string, len(row)))
			}
			lines[n][i] = text
		}
	}
	for _, texts := range lines {
		m.put(m.indent + alignRow(texts, widths, m.table.onRight))
		m.endRow()
	}
}

// writeRecords writes each row as a line for each cell, after its heading.
func (m *markdown) writeRecords() {
	t := &m.table
	if t.rows == nil { // the headings are still to be shown
		t.rows = [][]cell{make([]cell, len(t.headings))}
	}
	indent := m.indent
	m.hangUnder(indent + "  ")
	for n, row := range t.rows {
		if n > 0 || t.begun {
			m.endRow()
		}
		for i, heading := range t.headings {
			m.put(indent)
			if len(heading) > 0 {
				m.write(slices.Concat(heading, cell{{text: ": "}})...)
			}
			m.write(row[i]...)
			m.endRow()
		}
	}
}
