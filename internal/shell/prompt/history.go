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
	h.addEntry(h.edited[len(h.entries)]) // a draft that was left for an earlier entry stays within reach
	h.addEntry(text)
	h.edited = append(slices.Clone(h.entries), "")
	h.at = len(h.entries)
}

func (h *history) addEntry(entry string) {
	repeats := len(h.entries) > 0 && h.entries[len(h.entries)-1] == entry
	if strings.TrimSpace(entry) != "" && !repeats {
		h.entries = append(h.entries, entry)
	}
}

// show makes the entry at a place the draft, if there is one.
func (d *draft) show(at int) {
	h := &d.history
	if at < 0 || at >= len(h.edited) {
		return
	}
	h.edited[h.at] = d.area.Value()
	h.at = at
	d.area.SetValue(h.edited[at])
}

// search is a Ctrl-R in progress.
type search struct {
	words string
	from  int // the place in the history where it began
}

// searchWith reports whether a search took the key. A key that means nothing to a search ends it.
func (d *draft) searchWith(k key) bool {
	s := d.search
	if s == nil {
		return false
	}
	entries := d.history.entries
	switch name := k.Keystroke(); {
	case k.Text+k.pasted != "":
		s.words += k.Text + k.pasted
		d.showLatestMatch(entries[:min(d.history.at+1, len(entries))])
	case name == "backspace":
		s.words = ansi.Truncate(s.words, ansi.StringWidth(s.words)-1, "")
		d.showLatestMatch(entries)
	case name == "ctrl+r":
		d.showLatestMatch(entries[:d.history.at])
	case name == "esc", name == "ctrl+c", name == "ctrl+g":
		d.show(s.from)
		d.endSearch()
	default:
		d.endSearch()
		return name == "enter"
	}
	return true
}

func (d *draft) showLatestMatch(entries []string) {
	words := d.search.words
	d.footer = "search: " + words
	if words == "" {
		return
	}
	for i, entry := range slices.Backward(entries) {
		if strings.Contains(strings.ToLower(d.pastes.unfold(entry)), strings.ToLower(words)) {
			d.show(i)
			return
		}
	}
	d.footer += " (not found)"
}

func (d *draft) endSearch() {
	d.search = nil
	d.footer = ""
}
