package rawjson

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// WellFormed replaces what is not Unicode in valid JSON with U+FFFD: stray bytes,
// and the escape of half a surrogate pair, as JavaScript writes it for a text that
// was cut inside an emoji. It may change data in place.
func WellFormed(data []byte) []byte {
	if !utf8.Valid(data) {
		data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	}
	const escapeLength = len(`\u0000`)
	at := 0
	for {
		found := bytes.Index(data[at:], []byte(`\u`))
		if found < 0 {
			return data
		}
		at += found
		backslashes := at - len(bytes.TrimRight(data[:at], `\`))
		switch unit := escapedUnit(data[at:]); {
		case backslashes%2 == 1 || !utf16.IsSurrogate(unit):
			at += len(`\u`)
		case utf16.DecodeRune(unit, escapedUnit(data[at+escapeLength:])) != utf8.RuneError:
			at += 2 * escapeLength
		default:
			at += copy(data[at:], `\ufffd`)
		}
	}
}

// escapedUnit returns the UTF-16 unit that data starts with as an escape, or 0.
func escapedUnit(data []byte) rune {
	if len(data) < len(`\u0000`) || data[0] != '\\' || data[1] != 'u' {
		return 0
	}
	unit, _ := strconv.ParseUint(string(data[2:6]), 16, 16)
	return rune(unit)
}
