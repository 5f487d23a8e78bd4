package prompt

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"clarkcant/internal/shell/ui"
)

const (
	// A paste beyond these limits is folded into a label.
	maxShownLines  = 10
	maxShownLength = 1000
	// Tab opens a label whose paste is within these.
	maxOpenLines  = 500
	maxOpenLength = 20_000
)

// These stand in for characters inside the text area. Unicode keeps them out of all text.
const (
	tab        = "\ufdd0" // the text area would turn a tab into spaces
	labelSpace = "\ufdd1" // makes a label one word
)

// standIns shows each of them as a space.
var standIns = strings.NewReplacer(tab, " ", labelSpace, " ")

// pastes has the text of each label.
type pastes map[string]string

// editable reports whether text is within the limits, and would come out of the text area unchanged.
func editable(text string, lines, length int) bool {
	if strings.Count(text, "\n") >= lines || utf8.RuneCountInString(text) > length {
		return false
	}
	return ui.EscapeControls(text) == text && !strings.ContainsAny(text, tab+labelSpace+"\ufffd")
}

// fold returns what stands for text in the text area.
func (p pastes) fold(text string) string {
	if editable(text, maxShownLines, maxShownLength) {
		return strings.ReplaceAll(text, "\t", tab)
	}
	size := fmt.Sprint(utf8.RuneCountInString(text), " characters")
	if lines := strings.Count(strings.TrimRight(text, "\n"), "\n") + 1; lines > 1 {
		size = fmt.Sprint(lines, " lines")
	}
	label := strings.ReplaceAll(fmt.Sprintf("[text %d: %s]", len(p)+1, size), " ", labelSpace)
	p[label] = text
	return label
}

// unfold returns the text that a draft stands for.
func (p pastes) unfold(draft string) string {
	pairs := []string{tab, "\t", labelSpace, " "}
	for label, text := range p {
		pairs = append(pairs, label, text)
	}
	return strings.NewReplacer(pairs...).Replace(draft)
}

// at returns the columns at which a label starts and ends, if the line's character at column is part of one.
func (p pastes) at(line []rune, column int) (start, end int, found bool) {
	if column < 0 || column >= len(line) {
		return 0, 0, false
	}
	for start = column; start > 0 && line[start] != '['; {
		start--
	}
	end = start + slices.Index(line[start:], ']') + 1
	return start, end, column < end && p[string(line[start:end])] != ""
}
