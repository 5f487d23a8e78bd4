package configfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"clarkcant/internal/wire/problem"
	"clarkcant/internal/wire/rawjson"
)

type tomlTree struct {
	text       []byte
	values     map[string]any
	statements []statement
}

// statement is a table's header or a key with its value.
type statement struct {
	span
	// path is the whole key, of which the first scope parts are implied by the
	// table or braces around it. A header implies all of its own.
	path  []string
	scope int
	// value is where the value starts; zero for a header.
	value int
	// inBraces marks a member of an inline table, and previous is the end of the
	// member before it, or zero.
	inBraces bool
	previous int
}

func (s statement) header() bool { return s.value == 0 }

// maxTOML is low because the library's time grows with the square of a table's keys.
const maxTOML = 256 << 10

func parseTOML(text []byte) (*tomlTree, error) {
	if len(text) > maxTOML {
		return nil, problem.Newf("it is larger than %d KiB", maxTOML>>10).Fixf("Add the entry by hand, from `clarkcant install --print`")
	}
	t := &tomlTree{text: text, values: map[string]any{}}
	if err := toml.Unmarshal(text, &t.values); err != nil {
		return nil, invalidTOML(err)
	}

	// The text is valid, so this second reading only finds where each statement stands.
	var table []string
	var parser unstable.Parser
	parser.Reset(text)
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			t.addKey(node, statement{path: table})
			continue
		}
		var header span
		table, header = keyOf(node)
		t.statements = append(t.statements, statement{span: header, path: table, scope: len(table)})
	}
	return t, parser.Error()
}

// invalidTOML keeps the line and the kind of fault. What follows a colon can be a value, which may be a secret.
func invalidTOML(err error) error {
	cause, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "toml: "), ": ")
	if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := fault.Position()
		return fmt.Errorf("line %d: not valid TOML: %s", line, cause)
	}
	return fmt.Errorf("not valid TOML: %s", cause)
}

// addKey completes s, whose path is that of the table around node, and records
// it and the members of its value. It returns where the value ends.
func (t *tomlTree) addKey(node *unstable.Node, s statement) int {
	parts, key := keyOf(node)
	s.span = spanOf(node)
	s.scope = len(s.path)
	s.path = slices.Concat(s.path, parts)
	s.value = skipSpaces(t.text, skipSpaces(t.text, key.end)+len("="))
	t.statements = append(t.statements, s)

	// Nothing is edited this deep, and each level would copy the path again.
	const deepest = 8
	if node.Value().Kind == unstable.InlineTable && len(s.path) < deepest {
		previous := 0
		for members := node.Value().Children(); members.Next(); {
			previous = t.addKey(members.Node(), statement{path: s.path, inBraces: true, previous: previous})
		}
	}
	return s.end
}

func keyOf(node *unstable.Node) (parts []string, at span) {
	for key := node.Key(); key.Next(); {
		if parts == nil {
			at = spanOf(key.Node())
		}
		parts = append(parts, string(key.Node().Data))
		at.end = spanOf(key.Node()).end
	}
	return parts, at
}

func spanOf(node *unstable.Node) span {
	return span{int(node.Raw.Offset), int(node.Raw.Offset + node.Raw.Length)}
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

func (t *tomlTree) get(path []string) (json.RawMessage, error) {
	var value any = t.values
	for i, name := range path {
		parent, isTable := value.(map[string]any)
		if !isTable {
			return nil, errorAt(t.text, t.offset(path[:i]), "%s must be a table", dotted(path[:i]))
		}
		value = parent[name]
		if value == nil {
			return nil, nil
		}
	}
	plain, err := json.Marshal(value)
	if err != nil {
		return nil, errorAt(t.text, t.offset(path), "%s holds inf or nan; use a number", dotted(path))
	}
	return plain, nil
}

func (t *tomlTree) members(path []string) rawjson.Object {
	value, _ := t.get(path)
	return rawjson.ObjectOf([]byte(value))
}

func (t *tomlTree) offset(path []string) int {
	for ; len(path) > 0; path = path[:len(path)-1] {
		if i := slices.IndexFunc(t.statements, func(s statement) bool { return hasPrefix(s.path, path) }); i >= 0 {
			return t.statements[i].start
		}
	}
	return 0
}

func (t *tomlTree) isEmptyObject(path []string) bool {
	value, _ := t.get(path)
	at := t.offset(path)
	return string(value) == "{}" && !slices.Contains(t.text[at:lineEnd(t.text, at)], '#')
}
