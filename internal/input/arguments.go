package input

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"clarkcant/internal/ordered"
	"clarkcant/internal/tools"
)

// FromPairs types key=value words by the schema. An array takes JSON, values
// separated by commas, or its key several times.
func (s Schema) FromPairs(pairs []string) (json.RawMessage, error) {
	var object ordered.Object
	lists := map[string][]json.RawMessage{}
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
			object.Set(key, ordered.Array(lists[key]))
		case object.Get(key) != nil:
			return nil, fmt.Errorf("%s is given twice", key)
		default:
			object.Set(key, typed(argument.Type, text))
		}
	}
	return s.checked(object)
}

// FromJSON checks one JSON object of arguments against the schema.
func (s Schema) FromJSON(text string) (json.RawMessage, error) {
	object, err := ordered.Parse([]byte(text))
	if err != nil {
		return nil, fmt.Errorf(`the arguments must be one JSON object, such as {"text": "hello"}: %w`, err)
	}
	return s.checked(object)
}

// checked refuses what the node would silently ignore, drop or cut.
func (s Schema) checked(object ordered.Object) (json.RawMessage, error) {
	for _, member := range object {
		argument, err := s.Find(member.Name)
		if err != nil {
			return nil, err
		}
		if err := argument.check(member.Value); err != nil {
			return nil, err
		}
	}
	return object.JSON(), nil
}

func (a Argument) check(value json.RawMessage) error {
	if !hasType(value, a.Type) {
		return fmt.Errorf("%s must be of type %s, and %s is not", a.Name, a.Type, tools.Cut(string(value), 60))
	}
	var text string
	if a.MaxLength > 0 && json.Unmarshal(value, &text) == nil && tools.Length(text) > a.MaxLength {
		return fmt.Errorf("%s has %d characters and the node takes %d; shorten it", a.Name, tools.Length(text), a.MaxLength)
	}
	var items []json.RawMessage
	if a.Type == "array" && json.Unmarshal(value, &items) == nil {
		for _, item := range items {
			if err := (Argument{Name: "each item of " + a.Name, Type: a.Items.Type}).check(item); err != nil {
				return err
			}
		}
	}
	return nil
}

func hasType(value json.RawMessage, jsonType string) bool {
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

// typed returns text as the JSON type, or else as a string, which check then refuses.
func typed(jsonType, text string) json.RawMessage {
	trimmed := strings.TrimSpace(text)
	if yes, ok := readYesNo(trimmed); ok && jsonType == "boolean" {
		return strconv.AppendBool(nil, yes)
	}
	if number, err := strconv.ParseInt(trimmed, 10, 64); err == nil && (jsonType == "integer" || jsonType == "number") {
		return strconv.AppendInt(nil, number, 10) // JSON has no 007 or +7
	}
	if jsonType != "string" && json.Valid([]byte(trimmed)) {
		return json.RawMessage(trimmed)
	}
	return ordered.Quote(text)
}

func listItems(itemType, text string) []json.RawMessage {
	var items []json.RawMessage
	if strings.HasPrefix(strings.TrimSpace(text), "[") && json.Unmarshal([]byte(text), &items) == nil {
		return items
	}
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, typed(itemType, item))
		}
	}
	return items
}
