// Package rawjson reads and builds JSON as bytes, so that key order, numbers
// and escapes stay as they were written.
package rawjson

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strconv"
	"sync"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// Lenient makes a decoder accept what JavaScript's JSON.parse accepts: lone
// surrogates, and duplicate keys, of which the last counts.
var Lenient = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

// ErrTrailing reports text after a complete JSON value.
var ErrTrailing = errors.New("more text follows the JSON value")

// Scanner walks one JSON value in place: what it returns points into data.
type Scanner struct {
	data    []byte
	source  bytes.Buffer // jsontext reads a bytes.Buffer without copying it
	decoder jsontext.Decoder
}

var scanners = sync.Pool{New: func() any { return new(Scanner) }}

// Scan starts at the beginning of data. The caller closes the Scanner.
func Scan(data []byte) *Scanner {
	s := scanners.Get().(*Scanner)
	s.data = data
	s.source = *bytes.NewBuffer(data)
	s.decoder.Reset(&s.source, Lenient...)
	return s
}

// Close lets go of the data, which the pool would otherwise keep alive.
func (s *Scanner) Close() {
	s.data = nil
	s.source = bytes.Buffer{}
	s.decoder.Reset(&s.source)
	scanners.Put(s)
}

// Offset returns how many bytes have been read.
func (s *Scanner) Offset() int { return int(s.decoder.InputOffset()) }

// Read stores the next value in *to.
func (s *Scanner) Read(to *jsontext.Value) (err error) {
	*to, err = s.decoder.ReadValue()
	return err
}

// ReadString stores the next value's text in *to, or "" if it is not a string.
func (s *Scanner) ReadString(to *string) error {
	value, err := s.decoder.ReadValue()
	*to = String(value)
	return err
}

// ReadObject is Object that also stores the whole value in *to.
func (s *Scanner) ReadObject(to *jsontext.Value, member func(key []byte) error) error {
	start := s.Offset()
	err := s.Object(member)
	*to = bytes.TrimLeft(s.data[start:s.Offset()], Space+":,")
	return err
}

// Skip passes over the next value.
func (s *Scanner) Skip() error {
	_, err := s.decoder.ReadValue()
	return err
}

// Object calls member for each key of the next value; member must consume the
// key's value. A value that is not an object is skipped.
func (s *Scanner) Object(member func(key []byte) error) error {
	if s.decoder.PeekKind() != '{' {
		return s.Skip()
	}
	if _, err := s.decoder.ReadToken(); err != nil {
		return err
	}
	for s.decoder.PeekKind() != '}' {
		key, err := s.decoder.ReadValue()
		if err != nil {
			return err
		}
		if err := member(unquote(key)); err != nil {
			return err
		}
	}
	_, err := s.decoder.ReadToken()
	return err
}

// End checks that only white space is left.
func (s *Scanner) End() error {
	if len(bytes.TrimLeft(s.data[s.Offset():], Space)) > 0 {
		return ErrTrailing
	}
	return nil
}

// Space is JSON's white space.
const Space = " \t\r\n"

// unquote returns a JSON string's text, or nil for any other value.
func unquote(value jsontext.Value) []byte {
	if len(value) < 2 || value[0] != '"' {
		return nil
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	// The only possible error is a lone surrogate, which becomes U+FFFD.
	text, _ := jsontext.AppendUnquote(nil, value)
	return text
}

// String returns a JSON string's text, or "" for any other value.
func String(value jsontext.Value) string {
	text := unquote(value)
	if hasEscapes := len(text) > 0 && len(text) < len(value)-len(`""`); hasEscapes {
		// The text is then a copy that nothing else refers to, and a second one of a long reply would cost megabytes.
		return unsafe.String(&text[0], len(text))
	}
	return string(text)
}

// Quote returns text as a JSON string.
func Quote(text string) jsontext.Value {
	// The only possible error is invalid UTF-8, which becomes U+FFFD.
	quoted, _ := jsontext.AppendQuote(make([]byte, 0, len(text)+len(text)/16+2), text)
	return quoted
}

// Bool returns a JSON boolean.
func Bool(value bool) jsontext.Value { return strconv.AppendBool(nil, value) }

// Int returns a JSON number.
func Int(value int) jsontext.Value { return strconv.AppendInt(nil, int64(value), 10) }

// Equal reports whether two values mean the same, however they are written.
func Equal(a, b jsontext.Value) bool {
	a = a.Clone()
	b = b.Clone()
	return cmp.Or(a.Canonicalize(), b.Canonicalize()) == nil && bytes.Equal(a, b)
}

// Items returns the elements of a JSON array, or nil for any other value. It
// stops after limit of them.
func Items(array jsontext.Value, limit int) []jsontext.Value {
	s := Scan(array)
	defer s.Close()
	if token, err := s.decoder.ReadToken(); err != nil || token.Kind() != '[' {
		return nil
	}
	var items []jsontext.Value
	for len(items) < limit && s.decoder.PeekKind() != ']' {
		var item jsontext.Value
		if s.Read(&item) != nil {
			return nil
		}
		items = append(items, item)
	}
	return items
}

// Array joins values into a JSON array.
func Array(items []jsontext.Value) jsontext.Value {
	array := jsontext.Value{'['}
	for i, item := range items {
		if i > 0 {
			array = append(array, ',')
		}
		array = append(array, item...)
	}
	return append(array, ']')
}

// Unfinished reports whether err says that the JSON was valid but ended early.
func Unfinished(err error) bool { return errors.Is(err, io.ErrUnexpectedEOF) }

// OneLine compacts valid JSON if it spans lines, and otherwise leaves it as it is.
func OneLine(value jsontext.Value) jsontext.Value {
	if bytes.IndexByte(value, '\n') >= 0 || bytes.IndexByte(value, '\r') >= 0 {
		_ = value.Compact() // keeps escapes, numbers and duplicate keys; fails only on invalid JSON
	}
	return value
}
