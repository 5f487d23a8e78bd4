package compose

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"clarkcant/internal/shell/input"
	"clarkcant/internal/sys/decode"
)

// Decode returns text that has to be exact, such as JSON or an answer.
func Decode(name string, data []byte) (string, error) {
	text, note, err := decodeText(name, data)
	if note != "" {
		return "", input.Mistakef("%s has bytes that are not UTF-8\nSave it as UTF-8", name)
	}
	return text, err
}

// decodeText replaces the bad bytes of damaged UTF-8, with a note. It refuses any other encoding, and guesses none.
func decodeText(name string, data []byte) (text, note string, _ error) {
	data, _ = io.ReadAll(decode.Text(bytes.NewReader(data))) // memory can always be read
	text = string(data)
	lineAt := func(at int) int { return 1 + strings.Count(text[:at], "\n") }
	if at := strings.IndexByte(text, 0); at >= 0 {
		return "", "", input.Mistakef("%s has a zero byte on line %d, so it is not UTF-8 text, a PDF, or a PNG, JPEG, WebP or GIF image\n"+
			`Save it as one of those. From a log, tr -d '\000' removes such bytes`, name, lineAt(at))
	}
	if utf8.ValidString(text) {
		return text, "", nil
	}
	// A cut, as by tail -c or head -c, leaves up to three bytes of a character at either end.
	start, end := 0, len(text)
	for start < min(utf8.UTFMax-1, end) && !utf8.RuneStart(text[start]) {
		start++
	}
	for at := max(end-utf8.UTFMax+1, start); at < end; at++ {
		if !utf8.FullRuneInString(text[at:]) {
			end = at
		}
	}
	var firstBad, bad, whole int
	for at, r := range text[start:end] {
		switch {
		case r == utf8.RuneError && !strings.HasPrefix(text[start+at:], "\ufffd"):
			if bad == 0 {
				firstBad = start + at
			}
			bad++
		case r >= utf8.RuneSelf:
			whole++
		}
	}
	// In another encoding, nearly all that is not ASCII is bad. A stray byte in a long log says nothing of its encoding.
	const mostStrays, bytesPerStray = 8, 1000
	if bad > whole && bad > min(len(text)/bytesPerStray, mostStrays) {
		return "", "", input.Mistakef("%s is not UTF-8 text (line %d), and does not say which encoding it has\nSave it as UTF-8", name, lineAt(firstBad))
	}
	note = fmt.Sprintf("%s has %d byte(s) that are not UTF-8; Clark gets \ufffd in their place", name, start+bad+len(text)-end)
	return strings.ToValidUTF8(text, "\ufffd"), note, nil
}
