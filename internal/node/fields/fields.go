// Package fields makes sure that a view shows all that the node sent. A view takes from an
// object the fields that it has words for, and shows the rest plainly. Only those in leftout.go go unseen.
package fields

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/wire/rawjson"
)

// Object is one of the node's objects, less the fields that a view has taken.
type Object struct {
	kind    Kind
	members rawjson.Object
}

// Field is a name and a value: a string as it is, and anything else as JSON.
type Field struct{ Name, Value string }

// Read returns an object with all its fields. What is not an object has none.
func Read(kind Kind, raw jsontext.Value) *Object {
	return &Object{kind: kind, members: rawjson.ObjectOf(raw)}
}

// Drop removes fields that the view shows in some other way.
func (o *Object) Drop(names ...string) *Object {
	o.members = o.members.Without(names...)
	return o
}

// Take removes a string, a number or a boolean, and returns it. A field of another shape stays.
func (o *Object) Take(name string) string {
	value := o.members.Get(name)
	if value.Kind() == '{' || value.Kind() == '[' {
		return ""
	}
	o.Drop(name)
	return textOf(value)
}

// DropIf removes a field that has the value which goes without saying.
func (o *Object) DropIf(name, usual string) {
	if textOf(o.members.Get(name)) == usual {
		o.Drop(name)
	}
}

// TakeObject removes an object and returns it. A field of another shape stays, and the result is empty.
func (o *Object) TakeObject(name string, kind Kind) *Object {
	value := o.members.Get(name)
	if value.Kind() == '{' {
		o.Drop(name)
	}
	return Read(kind, value)
}

// TakeObjects is TakeObject for a list of objects.
func (o *Object) TakeObjects(name string, kind Kind) (objects []*Object) {
	for _, item := range o.takeList(name, '{') {
		objects = append(objects, Read(kind, item))
	}
	return objects
}

// TakeStrings is TakeObject for a list of strings.
func (o *Object) TakeStrings(name string) (texts []string) {
	for _, item := range o.takeList(name, '"') {
		texts = append(texts, rawjson.String(item))
	}
	return texts
}

// TakeRaw removes a list, and returns its items as the node wrote them.
func (o *Object) TakeRaw(name string) []jsontext.Value {
	items := rawjson.Items(o.members.Get(name), math.MaxInt)
	if len(items) > 0 {
		o.Drop(name)
	}
	return items
}

func (o *Object) takeList(name string, of jsontext.Kind) []jsontext.Value {
	items := rawjson.Items(o.members.Get(name), math.MaxInt)
	if len(items) == 0 || slices.ContainsFunc(items, func(item jsontext.Value) bool { return item.Kind() != of }) {
		return nil
	}
	o.Drop(name)
	return items
}

// Rest returns the fields that are left, in the node's order, except for the empty ones and those that are left out.
func (o *Object) Rest() (rest []Field) {
	for _, member := range o.members {
		if slices.Contains(leftOut[o.kind], member.Key) {
			continue
		}
		if value := textOf(member.Value); value != "" {
			rest = append(rest, Field{member.Key, value})
		}
	}
	return rest
}

func textOf(value jsontext.Value) string {
	switch value.Kind() {
	case '"':
		return rawjson.String(value)
	case '{', '[':
		compact := value.Clone()
		_ = compact.Compact(rawjson.Lenient...) // it stays as it was if this fails
		if len(compact) == len("{}") {
			return ""
		}
		return string(compact)
	case 'n':
		return ""
	}
	return string(value)
}

// MaxValue is how many bytes of a value a view shows, unless it is asked for the whole.
const MaxValue = 2000

// Shorten keeps the start and the end of a long value, where a command's error usually is, and says what it cuts.
func Shorten(value string) string {
	if len(value) <= MaxValue {
		return value
	}
	start := strings.ToValidUTF8(value[:MaxValue*3/4], "")
	end := strings.ToValidUTF8(value[len(value)-MaxValue/4:], "")
	cut := utf8.RuneCountInString(value) - utf8.RuneCountInString(start) - utf8.RuneCountInString(end)
	return fmt.Sprintf("%s […%d characters cut…] %s", start, cut, end)
}
