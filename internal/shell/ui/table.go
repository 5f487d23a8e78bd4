package ui

import (
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

// Column is a table's heading, and the style of the cells under it.
type Column struct {
	Heading string
	Style   Style
}

// narrowestLastColumn keeps the last column readable in a window that is too narrow for the table.
const narrowestLastColumn = 20

// PrintTable aligns rows under headings, and shortens the last column to fit the
// window. A pipe gets only the rows, whole, with a tab between cells.
func PrintTable(out Screen, columns []Column, rows [][]string) {
	if !out.Terminal {
		for _, row := range rows {
			out.Printf("%s\n", strings.Join(mapCells(row, OneLine), "\t"))
		}
		return
	}
	if len(rows) == 0 {
		return
	}
	lines := [][]string{nil}
	for _, column := range columns {
		lines[0] = append(lines[0], column.Heading)
	}
	for _, row := range rows {
		lines = append(lines, mapCells(row, func(cell string) string { return EscapeControls(OneLine(cell)) }))
	}

	last, room := len(columns)-1, out.Width
	widths := make([]int, last)
	for i := range widths {
		for _, line := range lines {
			widths[i] = max(widths[i], runewidth.StringWidth(line[i])+2)
		}
		room -= widths[i]
	}
	for n, line := range lines {
		if out.Width > 0 {
			line[last] = shorten(line[last], max(room, narrowestLastColumn))
		}
		for i, cell := range line {
			style := columns[i].Style
			if n == 0 {
				style = Bold
			}
			out.Paintf(style, "%s", cell)
			if i < last {
				out.Printf("%*s", widths[i]-runewidth.StringWidth(cell), "")
			}
		}
		out.Printf("\n")
	}
}

func mapCells(row []string, change func(string) string) []string {
	row = slices.Clone(row)
	for i := range row {
		row[i] = change(row[i])
	}
	return row
}

// shorten cuts text to a number of terminal columns.
func shorten(text string, columns int) string { return runewidth.Truncate(text, columns, "...") }
