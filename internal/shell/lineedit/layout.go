package lineedit

import (
	"strings"
	"unicode"

	readline "github.com/nyaosorg/go-readline-ny"
	"github.com/nyaosorg/go-readline-ny/moji"
)

// row is one line of the window.
type row struct {
	text  string
	width int
}

// layout is a message as the window shows it, and where the cursor is in that.
type layout struct {
	rows        []row
	row, column int
}

// layOut wraps a prompt and the text after it. Of a text that is taller than the window, it keeps the rows at the cursor.
func layOut(prompt string, cells []readline.Cell, cursor, width, height int) layout {
	var l layout
	var text strings.Builder
	text.WriteString(prompt)
	column := int(readline.GetStringWidth(prompt))
	endRow := func() {
		l.rows, column = append(l.rows, row{text.String(), column}), 0
		text.Reset()
	}
	for i, cell := range cells {
		shown, size := show(cell.Moji, column)
		// The last column stays free for the cursor, and because terminals differ on what follows it.
		if column+size >= width && size > 0 {
			endRow()
		}
		if i == cursor {
			l.row, l.column = len(l.rows), column
		}
		text.WriteString(shown)
		if column += size; cell.Moji == moji.CtrlCodePoint('\n') {
			endRow()
		}
	}
	if cursor >= len(cells) {
		l.row, l.column = len(l.rows), column
	}
	endRow()

	first := max(l.row+1-height, 0)
	l.rows, l.row = l.rows[first:min(first+height, len(l.rows))], l.row-first
	return l
}

// show returns what stands for a character in the window, and its width. The library would show an accent as <301>.
func show(character moji.Moji, column int) (_ string, width int) {
	const tabStop = 4
	switch r, _ := moji.MojiToRune(character); {
	case r == '\n':
		return "", 0
	case string(r) == tab:
		width = tabStop - column%tabStop
		return strings.Repeat(" ", width), width
	case unicode.IsMark(r):
		return string(r), 0
	}
	var shown strings.Builder
	character.PrintTo(&shown)
	return shown.String(), int(character.Width())
}

// rowsAbove is how far the cursor is from the first row, in a window that may have narrowed and wrapped them again.
func (l layout) rowsAbove(width int) int {
	count := l.column / width
	for _, row := range l.rows[:l.row] {
		count += 1 + max(row.width-1, 0)/width
	}
	return count
}
