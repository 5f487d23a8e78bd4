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
	dividerRow = lazyRegexp(`^\|(?: *:?-+:? *(?:\| *|$))+$`)
	lineBreak  = lazyRegexp(`<br ?/?>`)
)

// markdownTable is the table that is arriving.
type markdownTable struct {
	marks, firstLine string
	// headings is set once the second line has shown that this is a table.
	headings [][]span
	onRight  []bool     // which columns are aligned to the right
	rows     [][][]span // not yet written
	// Of each column so far: its widest cell, and the least that breaks no word.
	widest, least []int
	widths        []int // as last written, and nil for records
	begun         bool  // some of it has been written
}

func (m *markdown) addTableRow(marks, line string) {
	t := &m.table
	switch {
	case t.headings != nil:
		t.rows = append(t.rows, m.parseRow(line, Plain))
		if len(t.rows) == rowsAtOnce {
			m.writeTable()
		}
	case t.firstLine != "" && dividerRow().MatchString(line):
		t.headings = m.parseRow(t.firstLine, Bold)
		for _, divider := range splitRow(line) {
			t.onRight = append(t.onRight, !strings.HasPrefix(divider, ":") && strings.HasSuffix(divider, ":"))
		}
	default:
		m.endTable()
		m.table = markdownTable{marks: marks, firstLine: line}
		m.started = true
	}
}

// endTable writes what is held of a table, or the line that turned out not to start one.
func (m *markdown) endTable() {
	if t := &m.table; t.headings != nil {
		m.writeTable()
	} else if t.firstLine != "" {
		m.startProse(t.marks, t.firstLine)
		m.advance(true)
	}
	m.table = markdownTable{}
}

func splitRow(line string) []string {
	line = strings.TrimSpace(strings.ReplaceAll(line, `\|`, "\n"))
	cells := strings.Split(strings.TrimSuffix(line[1:], "|"), "|")
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(strings.ReplaceAll(cell, "\n", "|"))
	}
	return cells
}

// parseRow also measures the row's cells.
func (m *markdown) parseRow(line string, style Style) (row [][]span) {
	t := &m.table
	for i, text := range splitRow(line) {
		cell := m.screen.parseInline(lineBreak().ReplaceAllString(text, "&#10;"), style).spans
		if i == len(t.widest) {
			t.widest, t.least = append(t.widest, 0), append(t.least, 0)
		}
		t.widest[i] = max(t.widest[i], widest(m.wrapCell(cell, unlimited)))
		t.least[i] = max(t.least[i], widest(m.wrapCell(cell, 0)), min(t.widest[i], narrowestColumn))
		row = append(row, cell)
	}
	return row
}

func (m *markdown) wrapCell(cell []span, width int) []string {
	w := wrapper{screen: m.screen, width: width}
	w.write(cell...)
	return strings.Split(w.take(), "\n")
}

func widest(lines []string) (width int) {
	for _, line := range lines {
		width = max(width, ansi.StringWidth(line))
	}
	return width
}

// writeTable writes the rows that are held, under the headings unless the columns are as they were.
func (m *markdown) writeTable() {
	t := &m.table
	m.startRow()
	m.hang(m.drawMarks(underMarks(t.marks)))
	widths := t.fit(m.width - ansi.StringWidth(m.indent))
	underRow := t.begun
	if widths != nil && !slices.Equal(widths, t.widths) {
		m.writeHeadings(widths)
		underRow = false
	}
	if widths == nil && !t.begun && t.rows == nil { // a record has its headings only beside its cells
		m.writeRecord(make([][]span, len(t.headings)))
	}
	for _, row := range t.rows {
		// Rows that may take several lines need a line between them.
		if underRow && !slices.Equal(widths, t.widest) {
			m.put(strings.TrimRight(m.indent, " "))
			m.endRow()
		}
		if widths == nil {
			m.writeRecord(row)
		} else {
			m.writeCells(row, widths)
		}
		underRow = true
	}
	t.rows, t.widths, t.begun = nil, widths, true
}

func (m *markdown) writeHeadings(widths []int) {
	if m.table.begun {
		m.endRow()
	}
	m.writeCells(m.table.headings, widths)
	var rules [][]span
	for _, width := range widths {
		rules = append(rules, []span{{text: strings.Repeat("─", width), style: Dim}})
	}
	m.writeCells(rules, widths)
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

func (m *markdown) writeCells(row [][]span, widths []int) {
	var lines [][]string
	for i, cell := range row {
		for n, text := range m.wrapCell(cell, widths[i]) {
			if n == len(lines) {
				lines = append(lines, make([]string, len(row)))
			}
			lines[n][i] = text
		}
	}
	for _, cells := range lines {
		m.put(m.indent + alignRow(cells, widths, m.table.onRight))
		m.endRow()
	}
}

// writeRecord writes a row of a table that is too wide for the window: a cell a line, after its heading.
func (m *markdown) writeRecord(row [][]span) {
	indent := m.indent
	for i, cell := range row {
		if i < len(m.table.headings) && widest(m.wrapCell(m.table.headings[i], 0)) > 0 {
			cell = slices.Concat(m.table.headings[i], []span{{text: ": "}}, cell)
		}
		m.put(indent)
		m.indent = indent + "  "
		m.write(cell...)
		m.endRow()
	}
	m.indent = indent
}
