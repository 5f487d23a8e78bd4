package compose

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// withoutEscapes removes a terminal's colour and cursor codes, its links and titles, and its choice of character set.
// It takes only whole ones: ansi.Strip would also drop all the text after one that never ends.
func withoutEscapes(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|[()][0-9A-B])`).ReplaceAllLiteralString(text, "")
}

// withControlsShown turns control characters into their pictures, such as ␌. The node refuses an attachment that starts with them.
func withControlsShown(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == 0x7f:
			return '␡'
		case r < ' ' && r != '\n' && r != '\r' && r != '\t':
			return '␀' + r
		}
		return r
	}, text)
}

// split cuts text into parts of at most maxPart bytes, at line ends. It cuts inside a line that
// is longer than a part, or wherever a part is full if fill is set.
func split(text string, fill bool) []string {
	var parts []string
	for len(text) > maxPart {
		end := strings.LastIndexByte(text[:maxPart], '\n') + 1
		if line, _, _ := strings.Cut(text[end:min(end+maxPart, len(text))], "\n"); fill || len(line) == maxPart {
			end = maxPart
			for !utf8.RuneStart(text[end]) {
				end--
			}
		}
		parts, text = append(parts, text[:end]), text[end:]
	}
	return append(parts, text)
}

// fenced marks text off in a code fence that nothing in it can close.
func fenced(text string) string {
	longest, run := 2, 0
	for _, c := range []byte(text) {
		run++
		if c != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}
