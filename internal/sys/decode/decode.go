// Package decode turns the bytes of a file or a pipe into text.
package decode

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text reads UTF-8, or UTF-16 with a byte-order mark, as UTF-8 without the mark.
// Line ends, and bytes that are not UTF-8, pass as they are.
func Text(saved io.Reader) io.Reader {
	return transform.NewReader(saved, unicode.BOMOverride(transform.Nop))
}

// Bytes is Text for what is already in memory.
func Bytes(saved []byte) ([]byte, error) { return io.ReadAll(Text(bytes.NewReader(saved))) }
