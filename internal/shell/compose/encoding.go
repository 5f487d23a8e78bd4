package compose

import (
	"strings"
	"unicode/utf8"

	"clarkcant/internal/shell/input"
	"clarkcant/internal/sys/decode"
)

// Decode returns data as text. It refuses any encoding but UTF-8, or UTF-16 with a byte-order mark, and guesses none.
func Decode(name string, data []byte) (string, error) {
	text := decoded(data)
	return text, checkText(name, text)
}

// decodeCut is Decode for text that may have been cut inside a character, as by head -c or tail -c.
// It leaves that character out, with a note.
func decodeCut(name string, data []byte) (text, note string, _ error) {
	text = decoded(data)
	if whole := withoutCutCharacters(text); whole != text && showsUTF8(text) {
		text = whole
		note = name + " starts or ends with part of a character, which is left out"
	}
	return text, note, checkText(name, text)
}

func decoded(data []byte) string {
	data, _ = decode.Bytes(data) // memory can always be read
	return string(data)
}

func checkText(name, text string) error {
	if at := strings.IndexByte(text, 0); at >= 0 {
		return input.Mistakef("%s has a zero byte on line %d, so it is not UTF-8 text, a PDF, or a PNG, JPEG, WebP or GIF image\n"+
			`Save it as one of those. From a log, tr -d '\000' removes such bytes`, name, 1+strings.Count(text[:at], "\n"))
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !utf8.ValidString(line) {
			return input.Mistakef("%s is not UTF-8 text (line %d), and does not say which encoding it has\nSave it as UTF-8", name, number)
		}
	}
	return nil
}

// withoutCutCharacters removes the end of a character from the start of text, and the start of one from its end.
func withoutCutCharacters(text string) string {
	for range utf8.UTFMax - 1 {
		if text != "" && !utf8.RuneStart(text[0]) {
			text = text[1:]
		}
	}
	for at := max(len(text)-utf8.UTFMax+1, 0); at < len(text); at++ {
		if !utf8.FullRuneInString(text[at:]) {
			return text[:at]
		}
	}
	return text
}

// showsUTF8 reports whether two bytes beyond ASCII stand together. Without that,
// an odd byte at one end may be the £ of a Latin-1 "£500", or the é of "café".
func showsUTF8(text string) bool {
	for i := 1; i < len(text); i++ {
		if text[i-1] >= utf8.RuneSelf && text[i] >= utf8.RuneSelf {
			return true
		}
	}
	return false
}
