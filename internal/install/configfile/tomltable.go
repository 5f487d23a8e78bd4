package configfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// table holds a TOML table's keys. It stands in for toml.Unmarshal of the whole
// file, which searches a list for every key and so needs minutes for megabytes.
type table struct {
	origin origin
	// keys holds tables, and the values that decode returns.
	keys map[string]any
}

// origin is how a table came to be, which decides what may add to it.
type origin int

const (
	implied origin = iota // by a longer header
	byHeader
	byDottedKey
	byBraces
	// byArrayHeader is the newest of an array's tables.
	byArrayHeader
)

func newTable(o origin) *table { return &table{o, map[string]any{}} }

func (t *table) MarshalJSON() ([]byte, error) {
	if t.origin == byArrayHeader {
		return json.Marshal([]map[string]any{t.keys})
	}
	return json.Marshal(t.keys)
}

func definedTwice(name string) error { return fmt.Errorf("%q is defined twice; keep one", name) }

// descend follows path through tables of the allowed origins, making any that is
// missing with the first of them.
func (t *table) descend(path []string, allowed ...origin) (*table, error) {
	for _, name := range path {
		if t.keys[name] == nil {
			t.keys[name] = newTable(allowed[0])
		}
		next, ok := t.keys[name].(*table)
		if !ok || !slices.Contains(allowed, next.origin) {
			return nil, definedTwice(name)
		}
		t = next
	}
	return t, nil
}

// open returns the table that a header starts.
func (t *table) open(header *unstable.Node) (*table, error) {
	path, _ := keyOf(header)
	last := len(path) - 1
	parent, err := t.descend(path[:last], implied, byHeader, byDottedKey, byArrayHeader)
	if err != nil {
		return nil, err
	}
	if header.Kind == unstable.ArrayTable {
		opened, err := parent.descend(path[last:], byArrayHeader)
		if err == nil {
			opened.keys = map[string]any{}
		}
		return opened, err
	}
	opened, err := parent.descend(path[last:], implied)
	if err == nil {
		opened.origin = byHeader
	}
	return opened, err
}

// define adds a key with its value.
func (t *table) define(pair *unstable.Node) error {
	path, _ := keyOf(pair)
	name := path[len(path)-1]
	parent, err := t.descend(path[:len(path)-1], byDottedKey)
	if err != nil {
		return err
	}
	if parent.keys[name] != nil {
		return definedTwice(name)
	}
	parent.keys[name], err = decodeTOML(pair.Value())
	return err
}

func decodeTOML(node *unstable.Node) (any, error) {
	switch node.Kind {
	case unstable.String:
		return string(node.Data), nil
	case unstable.InlineTable:
		braces := newTable(byBraces)
		for pairs := node.Children(); pairs.Next(); {
			if err := braces.define(pairs.Node()); err != nil {
				return nil, err
			}
		}
		return braces, nil
	case unstable.Array:
		list := []any{}
		for items := node.Children(); items.Next(); {
			item, err := decodeTOML(items.Node())
			if err != nil {
				return nil, err
			}
			list = append(list, item)
		}
		return list, nil
	}
	var scalar struct{ V any }
	if toml.Unmarshal(slices.Concat([]byte("V="), node.Data), &scalar) != nil {
		return nil, errors.New("a number or date is malformed; text needs quotes")
	}
	return scalar.V, nil
}
