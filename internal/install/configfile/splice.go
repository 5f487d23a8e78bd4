package configfile

import (
	"bytes"
	"slices"
)

// span is the bytes from start up to end.
type span struct{ start, end int }

func splice(text []byte, at span, with string) []byte {
	return slices.Concat(text[:at.start], []byte(with), text[at.end:])
}

func insert(text []byte, at int, with string) []byte { return splice(text, span{at, at}, with) }

// newlineOf returns the line end that text uses first.
func newlineOf(text []byte) string {
	if i := bytes.IndexByte(text, '\n'); i > 0 && text[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

func lineStart(text []byte, at int) int { return bytes.LastIndexByte(text[:at], '\n') + 1 }

// lineEnd returns the offset after the line's end, if it has one.
func lineEnd(text []byte, at int) int {
	if i := bytes.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}

// skipSpaces returns the first offset from at that is no space or tab.
func skipSpaces(text []byte, at int) int { return len(text) - len(bytes.TrimLeft(text[at:], " \t")) }

// indentAt returns the indentation of the line that holds at.
func indentAt(text []byte, at int) string {
	start := lineStart(text, at)
	return string(text[start:skipSpaces(text, start)])
}

const whitespace = " \t\r\n"

func blank(text []byte) bool { return len(bytes.Trim(text, whitespace)) == 0 }

// unterminated reports whether text's last line lacks a line end.
func unterminated(text []byte) bool { return len(text) > 0 && text[len(text)-1] != '\n' }

// removeMember takes a member out of a pair of braces, with the comma at that
// offset (-1 for none) and the lines that it had to itself. Comments stay.
func removeMember(text []byte, member span, comma int) []byte {
	if comma >= 0 {
		text = splice(text, span{comma, comma + 1}, "")
		if comma < member.start {
			member = span{member.start - 1, member.end - 1}
		}
	}
	lines := span{lineStart(text, member.start), lineEnd(text, member.end)}
	if blank(text[lines.start:member.start]) && blank(text[member.end:lines.end]) {
		return splice(text, lines, "")
	}
	return splice(text, span{member.start, skipSpaces(text, member.end)}, "")
}
