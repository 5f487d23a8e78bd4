package ui

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// heldLinePreview is how many columns of a table's row are previewed. A window that
// is made narrower than the preview moves part of it to a row that we cannot erase.
const heldLinePreview = 30

func (m *markdown) midRow() bool { return m.column > 0 || m.preview != "" }

// update returns what to write to the terminal: the new output, and a preview of what is held back.
// It erases the old preview only if they do not begin with it.
func (m *markdown) update() string {
	if !m.screen.animate {
		return m.take()
	}
	old := m.preview
	m.preview = m.nextPreview()
	out := m.take() + m.preview
	if added, continues := strings.CutPrefix(out, old); continues {
		return added
	}
	return fmt.Sprintf("\x1b[%dD\x1b[K%s", ansi.StringWidth(old), out)
}

// nextPreview returns as much of what is held back as fits on the cursor's row.
func (m *markdown) nextPreview() string {
	room := min(m.width-m.column-1, longestMarked)
	if m.kind == undecided {
		room = min(room, heldLinePreview)
	}
	if room <= len(m.gap) {
		return ""
	}
	held := string(m.gap) + string(m.word) + m.pending[:min(len(m.pending), room)]
	if strings.Contains(held, "\x1b") {
		held = ansi.Strip(held)
	}
	held = held[:min(len(held), room)] // no character takes more columns than bytes
	if end := strings.IndexFunc(held, hasUncertainWidth); end >= 0 {
		held = held[:end]
	}
	return strings.TrimRight(held, " ")
}

// hasUncertainWidth is true of emoji and combining marks, on which terminals disagree. Those could not be erased exactly.
func hasUncertainWidth(r rune) bool {
	plainASCII := r >= ' ' && r <= '~'
	return !plainASCII && !unicode.In(r, unicode.Letter, unicode.Punct)
}
