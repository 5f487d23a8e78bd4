package prompt

import (
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"clarkcant/internal/shell/ui"
)

// view draws a draft below what was printed, and erases it again.
type view struct {
	out    *os.File
	screen ui.Screen
	// above has the widths of the rows above the cursor, and column is where that is in its own.
	above  []int
	column int
}

func (v *view) write(codes string) { _, _ = v.out.WriteString(codes) }

func (v *view) size() (width, height int) {
	width, height, _ = term.GetSize(int(v.out.Fd()))
	if width == 0 || height == 0 {
		return 80, 24 // a serial line or a container may report no size
	}
	return width, height
}

// erasure returns the codes that erase the draft, and leave the cursor where that began.
func (v *view) erasure() string {
	// The window may have narrowed, and wrapped the rows again.
	width, _ := v.size()
	rows := v.column / width
	for _, row := range v.above {
		rows += 1 + max(row-1, 0)/width
	}
	v.above = nil
	v.column = 0
	// Erasing the screen from its top would make some terminals save it in their scrollback.
	return up(rows) + "\r" + ansi.EraseLineRight + " " + ansi.EraseScreenBelow + "\r"
}

func (v *view) erase() { v.write(v.erasure()) }

// draw shows the draft's rows at the cursor, with its footer below.
func (v *view) draw(label string, d *draft) {
	width, height := v.size()
	var footer []string
	if d.footer != "" {
		footer = strings.Split(ansi.Wrap(ui.EscapeControls(d.footer), width-1, ""), "\n")
		if room := max(height/3, 1); len(footer) > room {
			footer = append(footer[:room-1], "...")
		}
	}
	rows := v.rows(label, d, max(height-len(footer)-1, 1))
	cursor := d.area.Cursor()
	erasure := v.erasure()
	for _, row := range rows[:cursor.Y] {
		v.above = append(v.above, ansi.StringWidth(row))
	}
	v.column = len(label) + cursor.X
	for _, row := range footer {
		rows = append(rows, v.screen.Paint(ui.Dim, row))
	}
	v.write(erasure + strings.Join(rows, "\r\n") + up(len(rows)-1-cursor.Y) + ansi.CursorHorizontalAbsolute(v.column+1))
}

// keep shows all of the draft, to stay in the scrollback.
func (v *view) keep(label string, d *draft) {
	v.write(v.erasure() + strings.Join(v.rows(label, d, 0), "\r\n") + "\r\n")
}

// rows returns at most height rows of the draft, or all of them for 0.
func (v *view) rows(label string, d *draft, height int) []string {
	// The last column stays free, because terminals differ on what follows it.
	width, _ := v.size()
	rows := d.rows(width-len(label)-1, height)
	rows[0] = v.screen.Paint(ui.Green, label) + rows[0]
	for i := 1; i < len(rows); i++ {
		rows[i] = strings.Repeat(" ", len(label)) + rows[i]
	}
	return rows
}

func up(rows int) string {
	if rows == 0 {
		return "" // a terminal would take 0 for 1
	}
	return ansi.CursorUp(rows)
}
