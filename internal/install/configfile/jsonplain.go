package configfile

import (
	"bytes"
	"strings"
)

// plainJSON returns text with spaces in place of its comments and trailing
// commas, so that a JSON decoder's offsets are those of the text. It refuses
// the ones that syntax does not allow.
func plainJSON(text []byte, syntax Syntax) ([]byte, error) {
	plain := bytes.Clone(text)
	// comma is the offset of a comma that follows a value and that nothing follows yet.
	comma, afterValue := -1, false
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case ' ', '\t', '\r', '\n':
			continue
		case '"':
			i = closingQuote(text, i)
		case '/':
			length := commentLength(text[i:])
			if length == 0 {
				break
			}
			if syntax == StrictJSON {
				return nil, errorAt(text, i, "a comment, which this file may not have")
			}
			copy(plain[i:], strings.Repeat(" ", length))
			i += length - 1
			continue
		case ',':
			if afterValue {
				comma = i
				afterValue = false
				continue
			}
		case '}', ']':
			if comma >= 0 && syntax != RelaxedJSON {
				return nil, errorAt(text, comma, "a trailing comma, which this file may not have")
			}
			if comma >= 0 {
				plain[comma] = ' '
			}
		}
		comma = -1
		afterValue = text[i] != '{' && text[i] != '['
	}
	return plain, nil
}

// closingQuote returns where the string that opens at start ends, or else the text.
func closingQuote(text []byte, start int) int {
	for i := start + 1; i < len(text); i++ {
		switch text[i] {
		case '"':
			return i
		case '\\':
			i++
		}
	}
	return len(text) - 1
}

// commentLength measures the comment that text starts with, less its line end.
// It is 0 if there is none, or if it is never closed.
func commentLength(text []byte) int {
	if bytes.HasPrefix(text, []byte("//")) {
		line, _, _ := bytes.Cut(text, []byte("\n"))
		return len(line)
	}
	if rest, opened := bytes.CutPrefix(text, []byte("/*")); opened {
		if inside, _, closed := bytes.Cut(rest, []byte("*/")); closed {
			return len("/*") + len(inside) + len("*/")
		}
	}
	return 0
}
