package prompt

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// history holds earlier drafts, oldest first, as the text area had them.
type history struct {
	entries []string
	// at is the entry that is shown, and len(entries) for the new draft.
	at int
	// edited has what was left at each place, so that moving through the history loses nothing.
	edited map[int]string
}

func (h *history) add(text string) {
	// A draft that was left for an earlier entry stays within reach.
	for _, entry := range []string{h.edited[len(h.entries)], text} {
		if last := len(h.entries) - 1; strings.TrimSpace(entry) != "" && (last < 0 || h.entries[last] != entry) {
			h.entries = append(h.entries, entry)
		}
	}
	h.at, h.edited = len(h.entries), map[int]string{}
}

// recall moves by step through the history.
func (d *draft) recall(step int) {
	h := &d.history
	if h.at+step >= 0 && h.at+step <= len(h.entries) {
		d.show(h.at + step)
	}
}

// show makes the entry at a place the draft.
func (d *draft) show(at int) {
	h := &d.history
	h.edited[h.at] = d.area.Value()
	h.at = at
	text, found := h.edited[h.at]
	if !found {
		text = h.entries[h.at]
	}
	d.area.SetValue(text)
}

// search is a Ctrl-R in progress.
type search struct {
	words string
	from  int // the place in the history where it began
}

// searchWith reports whether a search took the key. A key that means nothing to a search ends it.
func (d *draft) searchWith(k key) bool {
	s, entries := d.search, d.history.entries
	if s == nil {
		return false
	}
	switch name := k.Keystroke(); {
	case k.Text+k.pasted != "":
		s.words += k.Text + k.pasted
		entries = entries[:min(d.history.at+1, len(entries))]
	case name == "backspace":
		s.words = ansi.Truncate(s.words, ansi.StringWidth(s.words)-1, "")
	case name == "ctrl+r":
		entries = entries[:d.history.at]
	case name == "esc" || name == "ctrl+c" || name == "ctrl+g":
		d.show(s.from)
		d.search, d.footer = nil, ""
		return true
	default:
		d.search, d.footer = nil, ""
		return name == "enter"
	}
	d.footer = "search: " + s.words
	if s.words == "" {
		return true
	}
	for i, entry := range slices.Backward(entries) {
		if strings.Contains(strings.ToLower(d.pastes.unfold(entry)), strings.ToLower(s.words)) {
			d.show(i)
			return true
		}
	}
	d.footer += " (not found)"
	return true
}
