package ui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Column is a table's heading, and the style of the cells under it.
type Column struct {
	Heading string
	Style   Style
}

const (
	columnGap = "  "
	// narrowestLastColumn keeps the last column readable in a window that is too narrow for the table.
	narrowestLastColumn = 20
)

// PrintTable is PrintAligned on a terminal. A pipe gets only the rows, whole, with a tab between cells.
func PrintTable(out Screen, columns []Column, rows [][]string) {
	if out.Terminal {
		PrintAligned(out, columns, rows)
		return
	}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = OneLine(cell)
		}
		out.Printf("%s\n", strings.Join(cells, "\t"))
	}
}

// PrintAligned aligns rows in columns. If those have headings it writes them first, and fits the last
// column to the window: shortened, and on a row of its own if the others leave too little room.
func PrintAligned(out Screen, columns []Column, rows [][]string) {
	window := unlimited
	var lines [][]string
	if len(rows) > 0 && columns[0].Heading != "" {
		window = out.columns()
		lines = append(lines, out.paintHeadings(columns))
	}
	for _, row := range rows {
		lines = append(lines, out.paintCells(columns, row))
	}

	last := len(columns) - 1
	widths := make([]int, len(columns))
	room := window // for the last column
	for i := range last {
		for _, cells := range lines {
			widths[i] = max(widths[i], ansi.StringWidth(cells[i]))
		}
		room -= widths[i] + len(columnGap)
	}
	lastGoesBelow := room < narrowestLastColumn && window > narrowestLastColumn
	if lastGoesBelow {
		room = window - len(columnGap)
	}

	for _, cells := range lines {
		cells[last] = ansi.Truncate(cells[last], max(room, narrowestLastColumn), "...")
		if lastGoesBelow {
			fmt.Fprintln(out.Out, alignRow(cells[:last], widths, nil)+"\n"+columnGap+cells[last])
		} else {
			fmt.Fprintln(out.Out, alignRow(cells, widths, nil))
		}
	}
}

func (s Screen) paintHeadings(columns []Column) (cells []string) {
	for _, column := range columns {
		cells = append(cells, s.Paint(Bold, column.Heading))
	}
	return cells
}

func (s Screen) paintCells(columns []Column, row []string) (cells []string) {
	for i, text := range row {
		cells = append(cells, s.Paint(columns[i].Style, shorten(text, unlimited)))
	}
	return cells
}

// alignRow pads each cell to its column's width. onRight may be shorter than cells.
func alignRow(cells []string, widths []int, onRight []bool) string {
	padded := make([]string, len(cells))
	for i, cell := range cells {
		padding := strings.Repeat(" ", max(widths[i]-ansi.StringWidth(cell), 0))
		padded[i] = cell + padding
		if i < len(onRight) && onRight[i] {
			padded[i] = padding + cell
		}
	}
	return strings.TrimRight(strings.Join(padded, columnGap), " ")
}
