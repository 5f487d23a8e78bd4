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

// Repair turns a model's arguments into what the schema asks for, wherever they
// have one meaning. It returns nil if they need no change. Arguments that the
// schema does not know stay, since some clients add their own.
func (s Schema) Repair(arguments jsontext.Value) (jsontext.Value, error) {
	changed := false
	if arguments.Kind() == '"' {
		arguments, changed = typed("object", cmp.Or(strings.TrimSpace(rawjson.String(arguments)), "{}")), true
	}
	if kind := arguments.Kind(); arguments != nil && kind != '{' && kind != 'n' {
		return nil, errors.New("arguments must be of type object")
	}

	given := rawjson.ObjectOf(arguments)
	repaired := make(rawjson.Object, 0, len(given))
	for _, member := range given {
		argument, known := s.meant(member.Key, given)
		if !known {
			repaired = append(repaired, member)
			continue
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
func (s Schema) meant(key string, given rawjson.Object) (Argument, bool) {
	i := slices.IndexFunc(s.Arguments, func(a Argument) bool { return a.Name == key })
	if i < 0 {
		plain := strings.NewReplacer("_", "", "-", "")
		i = slices.IndexFunc(s.Arguments, func(a Argument) bool {
			return strings.EqualFold(plain.Replace(a.Name), plain.Replace(key)) && given.Get(a.Name) == nil
		})
	}
	if i < 0 {
		return Argument{}, false
	}
	return s.Arguments[i], true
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
	return value, a.checkType(value)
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
