package configfile

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Value is something to write: a String, Strings, Int, Bool, Object or Items.
type Value interface {
	// inline writes the value on one line, with pair writing an object's fields.
	inline(pair func(Field) string) string
}

type (
	String  string
	Strings []string
	Int     int64
	Bool    bool
	// Object keeps its fields in order.
	Object []Field
)

// Field is one member of an Object.
type Field struct {
	Name  string
	Value Value
}

// Inline returns value as JSON on one line.
func Inline(value Value) string { return value.inline(jsonPair) }

func jsonPair(f Field) string { return quote(f.Name) + ": " + Inline(f.Value) }

func (s String) inline(func(Field) string) string { return quote(string(s)) }
func (n Int) inline(func(Field) string) string    { return strconv.FormatInt(int64(n), 10) }
func (b Bool) inline(func(Field) string) string   { return strconv.FormatBool(bool(b)) }

func (s Strings) inline(func(Field) string) string { return "[" + join(s, quote, ", ") + "]" }

func (o Object) inline(pair func(Field) string) string { return "{ " + join(o, pair, ", ") + " }" }

// quote returns s as a string of both JSON and TOML; only TOML forbids DEL.
func quote(s string) string {
	quoted, _ := jsontext.AppendQuote(nil, s)
	return strings.ReplaceAll(string(quoted), "\x7f", `\u007f`)
}

func join[T any](items []T, write func(T) string, separator string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = write(item)
	}
	return strings.Join(parts, separator)
}

// nest returns the field that puts value at path.
func nest(path []string, value Value) Field {
	if len(path) > 1 {
		value = Object{nest(path[1:], value)}
	}
	return Field{path[0], value}
}

func sameJSON(a json.RawMessage, b string) bool {
	var x, y any
	return json.Unmarshal(a, &x) == nil && json.Unmarshal([]byte(b), &y) == nil && reflect.DeepEqual(x, y)
}
