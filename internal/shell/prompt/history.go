package prompt

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// history holds earlier drafts, oldest first, as the text area had them.
type history struct {
	entries []string
	// edited is a copy of entries with the new draft at its end, so that moving through them loses no edit.
	edited []string
	at     int // the place in edited that is shown
}

func (h *history) add(text string) {
	// A draft that was left for an earlier entry stays within reach.
	for _, entry := range []string{h.edited[len(h.entries)], text} {
		if last := len(h.entries) - 1; strings.TrimSpace(entry) != "" && (last < 0 || h.entries[last] != entry) {
			h.entries = append(h.entries, entry)
		}
	}
	h.at, h.edited = len(h.entries), append(slices.Clone(h.entries), "")
}

// show makes the entry at a place the draft, if there is one.
func (d *draft) show(at int) {
	if h := &d.history; at >= 0 && at < len(h.edited) {
		h.edited[h.at], h.at = d.area.Value(), at
		d.area.SetValue(h.edited[at])
	}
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
