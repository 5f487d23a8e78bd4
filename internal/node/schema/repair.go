package schema

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
)

// addedByClients are arguments that a client puts into the schema which it shows its model:
// Cursor for a tool that has none, Gemini CLI and Cline for every tool.
var addedByClients = []string{"random_string", "wait_for_previous", "task_progress"}

// Repair turns a model's arguments into what the schema asks for, wherever they
// have one meaning. It returns nil if they need no change. It refuses what the node
// would silently ignore or cut.
func (s Schema) Repair(arguments jsontext.Value) (jsontext.Value, error) {
	changed := false
	if arguments.Kind() == '"' {
		arguments = typed("object", cmp.Or(strings.TrimSpace(rawjson.String(arguments)), "{}"))
		changed = true
	}
	if kind := arguments.Kind(); arguments != nil && kind != '{' && kind != 'n' {
		return nil, errors.New("arguments must be of type object")
	}

	given := rawjson.ObjectOf(arguments)
	repaired := make(rawjson.Object, 0, len(given))
	for _, member := range given {
		argument, err := s.meant(member.Key, given)
		if err != nil && (isEmpty(member.Value) || slices.Contains(addedByClients, member.Key)) {
			changed = true
			continue
		}
		if err != nil {
			return nil, err
		}
		value, err := argument.repair(member.Value)
		if err != nil {
			return nil, err
		}
		if value != nil {
			repaired = append(repaired, rawjson.Member{Key: argument.Name, Value: value})
		}
		changed = changed || argument.Name != member.Key || !bytes.Equal(value, member.Value)
	}
	for _, argument := range s.Arguments {
		if argument.Required && repaired.Get(argument.Name) == nil {
			return nil, fmt.Errorf("%s is missing or empty; it is required, and of type %s", argument.Name, cmp.Or(argument.Type, "JSON"))
		}
	}
	if !changed {
		return nil, nil
	}
	return repaired.JSON(), nil
}

// meant also takes conversation_id for conversationId, unless that is given too.
func (s Schema) meant(key string, given rawjson.Object) (Argument, error) {
	plain := func(name string) string { return strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", "") }
	for _, a := range s.Arguments {
		if a.Name == key || (strings.EqualFold(plain(a.Name), plain(key)) && given.Get(a.Name) == nil) {
			return a, nil
		}
	}
	return s.Find(key)
}

// isEmpty reports whether value asks for nothing, so that leaving it out loses nothing.
func isEmpty(value jsontext.Value) bool {
	return slices.Contains([]string{`null`, `""`, `[]`, `{}`}, string(value))
}

// repair returns nil for a value that stands for leaving the argument out.
func (a Argument) repair(value jsontext.Value) (jsontext.Value, error) {
	if a.Type == "" {
		return value, nil // null may be one of its types
	}
	if value.Kind() == 'n' {
		return nil, nil
	}
	if value.Kind() == '"' {
		text := tools.Trim(rawjson.String(value))
		freeText := a.Type == "string" && !strings.HasSuffix(a.Name, "Id")
		if text == "" || (text == "null" && !freeText) {
			return nil, nil
		}
	}
	value = convert(value, a.Type, a.Items.Type)
	return value, a.check(value)
}

// convert returns value as the JSON type, or as it is if it has no one meaning there.
func convert(value jsontext.Value, jsonType, itemType string) jsontext.Value {
	kind := value.Kind()
	scalar := kind == '0' || kind == 't' || kind == 'f'
	switch {
	case jsonType == "array" && kind != '{':
		items := []jsontext.Value{value}
		switch kind {
		case '"':
			items = listItems(itemType, rawjson.String(value))
		case '[':
			items = rawjson.Items(value, math.MaxInt)
		}
		for i, item := range items {
			items[i] = convert(item, itemType, "")
		}
		return rawjson.Array(items)
	case hasType(value, jsonType):
		return value
	case kind == '"':
		return typed(jsonType, rawjson.String(value))
	case scalar:
		return typed(jsonType, string(value))
	}
	return value
}
