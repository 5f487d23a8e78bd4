package ui

import (
	"fmt"
	"slices"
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
		out.Printf("%s\n", strings.Join(mapCells(row, OneLine), "\t"))
	}
}

// PrintAligned aligns rows in columns. If those have headings it writes them first,
// and shortens the last column to fit the window.
func PrintAligned(out Screen, columns []Column, rows [][]string) {
	var headings []string
	for _, column := range columns {
		headings = append(headings, column.Heading)
	}
	headed := len(rows) > 0 && headings[0] != ""
	if headed {
		rows = slices.Concat([][]string{headings}, rows)
	}
	lines, widths := make([][]string, len(rows)), make([]int, len(columns))
	for n, row := range rows {
		lines[n] = mapCells(row, func(cell string) string { return EscapeControls(OneLine(cell)) })
		for i, cell := range lines[n] {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	last, room := len(columns)-1, out.columns()
	for _, width := range widths[:last] {
		room -= width + len(columnGap)
	}
	for n, cells := range lines {
		if headed {
			cells[last] = shorten(cells[last], max(room, narrowestLastColumn))
		}
		for i, cell := range cells {
			style := columns[i].Style
			if headed && n == 0 {
				style = Bold
			}
			cells[i] = out.paint(style, cell)
		}
		fmt.Fprintln(out.Out, alignRow(cells, widths, nil))
	}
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

func mapCells(row []string, change func(string) string) []string {
	row = slices.Clone(row)
	for i := range row {
		row[i] = change(row[i])
	}
	return row
}

// shorten cuts text to a number of terminal columns.
func shorten(text string, columns int) string { return ansi.Truncate(text, columns, "...") }
