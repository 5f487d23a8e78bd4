package configfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/wire/rawjson"
)

// jsonTree looks only into the objects that a path leads through, since a tree
// of a whole file is many times its size.
type jsonTree struct {
	// plain is text as plainJSON returns it.
	text, plain []byte
	// root is nil for a text of nothing but space and comments.
	root *node
}

// node is where a value is written, and for a member of an object, its name.
type node struct {
	span
	name      string
	nameStart int
	// members is nil until membersOf has read them.
	members []*node
}

func parseJSON(text []byte, syntax Syntax) (*jsonTree, error) {
	plain, err := plainJSON(text, syntax)
	if err != nil {
		return nil, err
	}
	t := &jsonTree{text: text, plain: plain}
	if blank(plain) {
		return t, nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(plain), rawjson.Lenient...)
	value, err := decoder.ReadValue()
	if err != nil {
		return nil, t.invalid(err)
	}
	end := int(decoder.InputOffset())
	if next := t.skipBlank(end); next < len(plain) {
		return nil, errorAt(text, next, "not valid JSON: more text follows the top-level value")
	}
	t.root = &node{span: span{end - len(value), end}}
	return t, nil
}

// invalid keeps the place and the kind of fault. Of a fault inside a value, the
// decoder would quote a part.
func (t *jsonTree) invalid(err error) error {
	fault, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return err
	}
	cause := fault.Err.Error()
	places := []string{" in string", " in literal", " in number", " at start of value"}
	isInsideValue := slices.ContainsFunc(places, func(place string) bool { return strings.Contains(cause, place) })
	if bytes.HasPrefix(t.text[fault.ByteOffset:], []byte("```")) {
		cause = "a ``` line was pasted with it; remove those"
	} else if isInsideValue {
		cause = `a value lacks its quotes or is missing, or has a line break or a single \ in it (write \\)`
	}
	return errorAt(t.text, int(fault.ByteOffset), "not valid JSON: %s", cause)
}

// skipBlank returns the first offset from at that is no space, comment or trailing comma.
func (t *jsonTree) skipBlank(at int) int {
	return len(t.plain) - len(bytes.TrimLeft(t.plain[at:], whitespace))
}

func (t *jsonTree) isObject(v *node) bool { return t.plain[v.start] == '{' }

// membersOf cannot fail, because parseJSON has checked the whole text.
func (t *jsonTree) membersOf(object *node) []*node {
	if object.members != nil {
		return object.members
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(t.plain[object.start:object.end]), rawjson.Lenient...)
	next := func() span {
		value, _ := decoder.ReadValue()
		end := object.start + int(decoder.InputOffset())
		return span{end - len(value), end}
	}
	_, _ = decoder.ReadToken() // the opening brace
	for decoder.PeekKind() == '"' {
		name := next()
		value := next()
		object.members = append(object.members, &node{span: value, name: rawjson.String(t.plain[name.start:name.end]), nameStart: name.start})
	}
	return object.members
}

// walk follows path as far as it exists. It returns the last value reached and
// the rest of the path.
func (t *jsonTree) walk(path []string) (v *node, rest []string, err error) {
	v, name := t.root, "the top level"
	for ; v != nil && len(path) > 0; path = path[1:] {
		if !t.isObject(v) {
			return v, path, errorAt(t.text, v.start, "%s must be an object, in braces", name)
		}
		members := t.membersOf(v)
		i := indexOf(members, path[0])
		if i < 0 {
			break
		}
		if again := indexOf(members[i+1:], path[0]); again >= 0 {
			return v, path, t.twice(members[i+1+again].nameStart, path[0])
		}
		v = members[i]
		name = quote(path[0])
	}
	return v, path, nil
}

func indexOf(members []*node, name string) int {
	return slices.IndexFunc(members, func(m *node) bool { return m.name == name })
}

func (t *jsonTree) twice(at int, name string) error {
	return errorAt(t.text, at, "%q appears twice; keep one", name)
}

func (t *jsonTree) get(path []string) (json.RawMessage, error) {
	v, rest, err := t.walk(path)
	if err != nil || v == nil || len(rest) > 0 {
		return nil, err
	}
	// Only a repeated name can fail here.
	value, err := jsontext.NewDecoder(bytes.NewBuffer(t.plain[v.start:v.end]), jsontext.AllowInvalidUTF8(true)).ReadValue()
	if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, t.twice(v.start+int(fault.ByteOffset), fault.JSONPointer.LastToken())
	}
	return json.RawMessage(value), err
}

func (t *jsonTree) members(path []string) rawjson.Object {
	v, rest, err := t.walk(path)
	if err != nil || v == nil || len(rest) > 0 {
		return nil
	}
	return rawjson.ObjectOf(t.plain[v.start:v.end])
}

func (t *jsonTree) offset(path []string) int {
	if v, _, _ := t.walk(path); v != nil {
		return v.start
	}
	return 0
}

func (t *jsonTree) isEmptyObject(path []string) bool {
	v, _, _ := t.walk(path)
	return t.isObject(v) && blank(t.text[v.start+1:v.end-1])
}
