package rawjson

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Object is a JSON object whose members keep their order and their values'
// bytes, for adding to an answer without disturbing the rest of it.
type Object []Member

// Member is one key of an Object.
type Member struct {
	Key   string
	Value jsontext.Value
}

// ObjectOf returns value's members; a value that is not an object has none.
func ObjectOf(value jsontext.Value) Object {
	if value.Kind() != '{' {
		return nil
	}
	s := Scan(value)
	defer s.Close()
	object := make(Object, 0, 4)
	err := s.Object(func(key []byte) error { return object.ReadMember(s, key) })
	if err != nil || len(object) == 0 {
		return nil
	}
	return object
}

// ReadMember adds the member with that key, whose value is the Scanner's next.
func (o *Object) ReadMember(s *Scanner, key []byte) error {
	*o = append(*o, Member{Key: string(key)})
	return s.Read(&(*o)[len(*o)-1].Value)
}

// index finds the last member with that key, which is the one that JavaScript reads.
func (o Object) index(key string) int {
	for i, member := range slices.Backward(o) {
		if member.Key == key {
			return i
		}
	}
	return -1
}

// Get returns the key's value, or nil.
func (o Object) Get(key string) jsontext.Value {
	if i := o.index(key); i >= 0 {
		return o[i].Value
	}
	return nil
}

// With returns a copy of o in which key has that value.
func (o Object) With(key string, value jsontext.Value) Object {
	changed := append(make(Object, 0, len(o)+1), o...)
	if i := o.index(key); i >= 0 {
		changed[i].Value = value
		return changed
	}
	return append(changed, Member{key, value})
}

// WithDefault is With, unless o has the key already.
func (o Object) WithDefault(key string, value jsontext.Value) Object {
	if o.index(key) >= 0 {
		return o
	}
	return o.With(key, value)
}

// Without returns a copy of o that lacks those keys.
func (o Object) Without(keys ...string) Object {
	return slices.DeleteFunc(slices.Clone(o), func(member Member) bool { return slices.Contains(keys, member.Key) })
}

// JSON encodes the object.
func (o Object) JSON() jsontext.Value {
	size := 2
	for _, member := range o {
		size += len(member.Key) + len(member.Value) + 4
	}
	text := append(make([]byte, 0, size), '{')
	for i, member := range o {
		if i > 0 {
			text = append(text, ',')
		}
		text, _ = jsontext.AppendQuote(text, member.Key)
		text = append(append(text, ':'), member.Value...)
	}
	return append(text, '}')
}
