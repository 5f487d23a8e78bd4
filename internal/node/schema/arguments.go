package schema

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
)

// FromPairs types key=value words by the schema. An array takes JSON, values
// separated by commas, or its key several times.
func (s Schema) FromPairs(pairs []string) (jsontext.Value, error) {
	var object rawjson.Object
	lists := map[string][]jsontext.Value{}
	for _, pair := range pairs {
		key, text, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("%q is not key=value; put quotes around a value that has spaces", pair)
		}
		argument, err := s.Find(key)
		switch {
		case err != nil:
			return nil, err
		case argument.Type == "array":
			lists[key] = append(lists[key], listItems(argument.Items.Type, text)...)
			object = object.With(key, rawjson.Array(lists[key]))
		case object.Get(key) != nil:
			return nil, fmt.Errorf("%s is given twice", key)
		default:
			object = object.With(key, typed(argument.Type, text))
		}
	}
	return s.checked(object)
}

// FromJSON checks one JSON object of arguments against the schema.
func (s Schema) FromJSON(text string) (jsontext.Value, error) {
	value, err := JSON(text)
	if err != nil {
		return nil, fmt.Errorf("the arguments are %w", err)
	}
	if value.Kind() != '{' {
		return nil, errors.New(`the arguments must be one JSON object, such as {"text": "hello"}`)
	}
	return s.checked(rawjson.ObjectOf(value))
}

// checked refuses what the node would silently ignore, drop or cut.
func (s Schema) checked(object rawjson.Object) (jsontext.Value, error) {
	for _, member := range object {
		argument, err := s.Find(member.Key)
		if err == nil {
			err = argument.check(member.Value)
		}
		if err != nil {
			return nil, err
		}
	}
	return object.JSON(), nil
}

func (a Argument) check(value jsontext.Value) error {
	// A character takes at least a byte, so short text needs no counting.
	if err := a.checkType(value); err != nil || a.MaxLength == 0 || len(value) <= a.MaxLength {
		return err
	}
	return Fits(a.Name, rawjson.String(value), a.MaxLength)
}

func (a Argument) checkType(value jsontext.Value) error {
	if !hasType(value, a.Type) {
		return fmt.Errorf("%s must be of type %s, and %s is not", a.Name, a.Type, tools.Cut(string(value), 60))
	}
	for _, item := range rawjson.Items(value, math.MaxInt) {
		if !hasType(item, a.Items.Type) {
			return Argument{Name: "each item of " + a.Name, Type: a.Items.Type}.checkType(item)
		}
	}
	return nil
}

func hasType(value jsontext.Value, jsonType string) bool {
	switch jsonType {
	case "string":
		return value[0] == '"'
	case "array":
		return value[0] == '['
	case "object":
		return value[0] == '{'
	case "boolean":
		return value[0] == 't' || value[0] == 'f'
	case "number", "integer":
		number, err := strconv.ParseFloat(string(value), 64)
		return err == nil && (jsonType == "number" || number == math.Trunc(number))
	}
	return true
}

// typed returns text as the JSON type, or else as a string, which checkType then refuses.
func typed(jsonType, text string) jsontext.Value {
	trimmed := strings.TrimSpace(text)
	if yes, ok := YesNo(trimmed); ok && jsonType == "boolean" {
		return rawjson.Bool(yes)
	}
	if number, err := strconv.ParseInt(trimmed, 10, 64); err == nil && (jsonType == "integer" || jsonType == "number") {
		return strconv.AppendInt(nil, number, 10) // JSON has no 007 or +7
	}
	if value, err := JSON(text); err == nil && jsonType != "string" {
		return value
	}
	return rawjson.Quote(text)
}

func listItems(itemType, text string) []jsontext.Value {
	if list, err := JSON(text); err == nil && list.Kind() == '[' {
		return rawjson.Items(list, math.MaxInt)
	}
	var items []jsontext.Value
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, typed(itemType, item))
		}
	}
	return items
}
