package configfile

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"clarkcant/internal/wire/rawjson"
)

type tomlTree struct {
	text       []byte
	root       *table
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

// maxDepth keeps the recursive parser within its stack.
const maxDepth = 100_000

func checkDepth(text []byte) error {
	depth := 0
	for i, c := range text {
		switch c {
		case '{', '[':
			if depth++; depth > maxDepth {
				return errorAt(text, i, "brackets are nested more than %d deep", maxDepth)
			}
		case '}', ']':
			depth = max(depth-1, 0)
		}
	}
	return nil
}

func parseTOML(text []byte) (*tomlTree, error) {
	if err := checkDepth(text); err != nil {
		return nil, err
	}
	t := &tomlTree{text: text, root: newTable(byHeader)}
	current, path := t.root, []string(nil)
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		node := parser.Expression()
		parts, key := keyOf(node)
		var err error
		if node.Kind == unstable.KeyValue {
			t.addKey(node, statement{path: path})
			err = current.define(node)
		} else {
			path = parts
			t.statements = append(t.statements, statement{span: key, path: path, scope: len(path)})
			current, err = t.root.open(node)
		}
		if err != nil {
			return nil, errorAt(text, key.start, "not valid TOML: %v", err)
		}
	}
	if fault, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok {
		// What follows a colon can be the value itself.
		cause, _, _ := strings.Cut(fault.Message, ": ")
		return nil, errorAt(text, int(parser.Range(fault.Highlight).Offset), "not valid TOML: %s", cause)
	}
	return t, parser.Error()
}

// addKey completes s, whose path is that of the table around node, and records
// it and the members of its value. It returns where the value ends.
func (t *tomlTree) addKey(node *unstable.Node, s statement) int {
	parts, key := keyOf(node)
	s.span = spanOf(node)
	s.path, s.scope = slices.Concat(s.path, parts), len(s.path)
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
		parts, at.end = append(parts, string(key.Node().Data)), spanOf(key.Node()).end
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
	var value any = t.root
	for i, name := range path {
		parent, ok := value.(*table)
		if !ok || parent.origin == byArrayHeader {
			return nil, errorAt(t.text, t.offset(path[:i]), "%s must be a table", dotted(path[:i]))
		}
		if value, ok = parent.keys[name]; !ok {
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
