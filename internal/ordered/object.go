// Package ordered holds a JSON object whose members keep their order and their exact text.
package ordered

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Member is one name and its value.
type Member struct {
	Name  string
	Value json.RawMessage
}

// Object is a JSON object's members, in order.
type Object []Member

// Parse splits an object into its members, whose values share data's memory.
func Parse(data []byte) (Object, error) {
	// JavaScript can write lone surrogates, and lets the last of two equal names win.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if decoder.PeekKind() != '{' {
		return nil, errors.New("not a JSON object")
	}
	if _, err := decoder.ReadToken(); err != nil {
		return nil, err
	}
	var object Object
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, err
		}
		if token.Kind() == '}' {
			break
		}
		name := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return nil, err
		}
		end := int(decoder.InputOffset())
		object = append(object, Member{name, data[end-len(value) : end : end]})
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the JSON object")
	}
	return object, nil
}

// Get returns the value of the last member with that name, or nil.
func (o Object) Get(name string) json.RawMessage {
	if i := o.index(name); i >= 0 {
		return o[i].Value
	}
	return nil
}

// Set replaces the named member's value, or adds the member at the end.
func (o *Object) Set(name string, value json.RawMessage) {
	if i := o.index(name); i >= 0 {
		(*o)[i].Value = value
		return
	}
	*o = append(*o, Member{name, value})
}

func (o Object) index(name string) int {
	for i, member := range slices.Backward(o) {
		if member.Name == name {
			return i
		}
	}
	return -1
}

// Names returns the members' names.
func (o Object) Names() []string {
	names := make([]string, len(o))
	for i, member := range o {
		names[i] = member.Name
	}
	return names
}

// JSON joins the members again.
func (o Object) JSON() json.RawMessage {
	text := []byte{'{'}
	for i, member := range o {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(append(text, Quote(member.Name)...), ':'), member.Value...)
	}
	return append(text, '}')
}

// UnmarshalJSON lets an Object be a field of a decoded struct.
func (o *Object) UnmarshalJSON(data []byte) (err error) {
	*o, err = Parse(bytes.Clone(data))
	return err
}

// Quote returns text as a JSON string. Invalid UTF-8 becomes U+FFFD.
func Quote(text string) json.RawMessage {
	quoted, _ := jsontext.AppendQuote(nil, text)
	return quoted
}

// Array joins values as a JSON array.
func Array(values []json.RawMessage) json.RawMessage {
	text := []byte{'['}
	for i, value := range values {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, value...)
	}
	return append(text, ']')
}
