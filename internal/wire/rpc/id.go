package rpc

import (
	"bytes"
	"slices"
	"strconv"

	"clarkcant/internal/wire/rawjson"

	"github.com/go-json-experiment/json/jsontext"
)

// IsID reports whether value can be a request's id or a progress token.
func IsID(value jsontext.Value) bool {
	kind := value.Kind()
	return kind == '"' || kind == '0'
}

// IDKey is equal for two spellings of one string id.
func IDKey(id jsontext.Value) string {
	if id.Kind() == '"' {
		return `"` + rawjson.String(id)
	}
	return string(id)
}

// SameID reports whether two ids or progress tokens are equal.
func SameID(a, b jsontext.Value) bool { return IsID(a) && IDKey(a) == IDKey(b) }

// Answers reports whether response m, which came back on the request's own
// HTTP exchange, is meant for id. A JavaScript node rounds numbers, respells
// strings, and writes null (or, since 2025-11-25, nothing) for an id it cannot use.
func (m *Message) Answers(id jsontext.Value) bool {
	switch {
	case bytes.Equal(m.ID, id), m.ID.Kind() == 'n':
		return true
	case m.ID == nil:
		return m.Failed()
	case m.ID.Kind() == '0' && id.Kind() == '0':
		theirs, _ := strconv.ParseFloat(string(m.ID), 64)
		ours, _ := strconv.ParseFloat(string(id), 64)
		return theirs == ours
	}
	return SameID(m.ID, id)
}

// WithID returns m's bytes with that id, and nothing else changed.
func (m *Message) WithID(id jsontext.Value) []byte {
	switch {
	case bytes.Equal(m.ID, id):
		return m.Raw
	case m.ID == nil:
		return slices.Concat(m.Raw[:len(m.Raw)-1], []byte(`,"id":`), id, []byte("}"))
	}
	return slices.Concat(m.Raw[:m.idEnd-len(m.ID)], id, m.Raw[m.idEnd:])
}
