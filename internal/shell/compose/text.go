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
		case r < ' ' && !strings.ContainsRune("\n\r\t", r):
			return '␀' + r
		}
		return r
	}, text)
}

// split cuts text into parts that the node takes for text, of at most maxPart bytes.
func split(text string, fill bool) []string {
	if startsLikeFile(text) {
		text = "\ufeff" + text // a byte-order mark is no part of the text
	}
	var parts []string
	for len(text) > maxPart {
		end := endOfPart(text, fill)
		parts = append(parts, text[:end])
		text = text[end:]
	}
	return append(parts, text)
}

// endOfPart returns the last line end that fits in a part. It cuts inside a line that is
// longer than a part, or wherever the part is full if fill is set.
func endOfPart(text string, fill bool) int {
	end := strings.LastIndexByte(text[:maxPart], '\n') + 1
	nextLine, _, _ := strings.Cut(text[end:min(end+maxPart, len(text))], "\n")
	if fill || len(nextLine) == maxPart {
		end = maxPart
	}
	for !utf8.RuneStart(text[end]) || startsLikeFile(text[end:]) {
		end--
	}
	if end == 0 {
		return endOfPart(text, true)
	}
	return end
}

// startsLikeFile reports whether the node may take text for a picture, a PDF or a sound, and so refuse it.
func startsLikeFile(text string) bool {
	return strings.HasPrefix(text, "GIF") || strings.HasPrefix(text, "%PDF-") || strings.HasPrefix(text, "RIFF")
}

// fenced marks text off in a code fence that nothing in it can close.
func fenced(text string) string {
	longest := 2
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}
