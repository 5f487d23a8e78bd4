// Package schema reads a tool's JSON Schema, and checks and repairs arguments by it.
package schema

import (
	"encoding/json"
	"slices"

	"clarkcant/internal/wire/rawjson"
)

// Schema is what a command line needs from a tool's JSON Schema.
type Schema struct {
	Arguments []Argument
	// open means that the tool also takes arguments that it does not list.
	open bool
}

// Argument is one property of a Schema.
type Argument struct {
	Name        string `json:"-"`
	Required    bool   `json:"-"`
	Type        string // "" when the schema gives none, or several
	Description string
	Enum        []string
	MaxLength   int
	Items       struct{ Type string }
}

// Read leaves out what it cannot read, so that any tool can still be called.
func Read(raw []byte) Schema {
	var fields struct {
		Properties           json.RawMessage
		Required             []string
		AdditionalProperties json.RawMessage
	}
	_ = json.Unmarshal(raw, &fields)
	properties := rawjson.ObjectOf([]byte(fields.Properties))
	schema := Schema{open: len(properties) == 0}
	if fields.AdditionalProperties != nil {
		schema.open = string(fields.AdditionalProperties) != "false"
	}
	for _, property := range properties {
		argument := Argument{Name: property.Key, Required: slices.Contains(fields.Required, property.Key)}
		if json.Unmarshal(property.Value, &argument) != nil {
			argument.Enum = nil // not all strings
		}
		schema.Arguments = append(schema.Arguments, argument)
	}
	return schema
}

// Find returns the argument with that name.
func (s Schema) Find(name string) (Argument, error) {
	var names []string
	for _, argument := range s.Arguments {
		if argument.Name == name {
			return argument, nil
		}
		names = append(names, argument.Name)
	}
	if s.open {
		return Argument{Name: name}, nil
	}
	return Argument{}, Unknown("argument", name, names)
}
