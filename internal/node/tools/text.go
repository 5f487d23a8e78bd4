package tools

import (
	"strings"
	"unicode"
	"unicode/utf16"
)

// The node's limits, in UTF-16 units as JavaScript counts them.
const (
	// MaxText is where the node silently cuts a message.
	MaxText = 20_000
	// MaxTitle is where it silently cuts a title.
	MaxTitle = 200
	// MaxAnswerText is the longest answer to a text question.
	MaxAnswerText = 2000
	// titleFromText is how much of a first message becomes its conversation's title.
	titleFromText = 60
)

// Length counts text as the node does.
func Length(text string) int {
	units := 0
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

// Cut returns at most the first limit UTF-16 units of text, in whole characters.
func Cut(text string, limit int) string {
	for i, r := range text {
		limit -= utf16.RuneLen(r)
		if limit < 0 {
			return text[:i]
		}
	}
	return text
}

// Trim removes surrounding space as JavaScript's trim does.
func Trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool {
		return r == '\uFEFF' || (unicode.IsSpace(r) && r != '\u0085')
	})
}

// TitleFor returns the title that the node gives a conversation opened with text.
func TitleFor(text string) string {
	return Cut(Trim(text), titleFromText)
}

// CollapseSpaces puts text on one line, with a single space between its words.
func CollapseSpaces(text string) string { return strings.Join(strings.Fields(text), " ") }
