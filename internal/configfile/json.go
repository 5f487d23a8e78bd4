package configfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// maxDepth keeps the recursive parsers within their stack.
const maxDepth = 100_000

type jsonTree struct {
	text []byte
	// root is nil for a text of nothing but space and comments.
	root *hujson.Value
}

func parseJSON(text []byte, syntax Syntax) (*jsonTree, error) {
	// hujson wants a last comment to end its line.
	ended := slices.Concat(text, []byte("\n"))
	if blank(text) || syntax != StrictJSON && hujson.Extra(ended).IsValid() {
		return &jsonTree{text: text}, nil
	}
	if err := checkDepth(text); err != nil {
		return nil, err
	}
	root, err := hujson.Parse(ended)
	if err != nil {
		return nil, jsonError(text, err)
	}
	t := &jsonTree{text: text, root: &root}
	return t, t.checkSyntax(syntax)
}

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

// jsonError keeps the line and the kind of fault. What hujson says after
// "invalid literal" is the value itself.
func jsonError(text []byte, err error) error {
	var line int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line)
	cause := errors.Unwrap(err).Error()
	if strings.HasPrefix(cause, "invalid literal") {
		cause = `a value lacks its quotes, or has a line break or a single \ in it (write \\)`
	}
	return &LineError{Line: min(line, 1+bytes.Count(text, []byte("\n"))), Cause: "not valid JSON: " + cause}
}

// checkSyntax refuses what hujson reads but the file's own program does not.
func (t *jsonTree) checkSyntax(syntax Syntax) error {
	if syntax == RelaxedJSON {
		return nil
	}
	for v := range t.root.All() {
		if last := lastChild(v); last != nil && last.AfterExtra != nil {
			return errorAt(t.text, last.EndOffset, "a trailing comma, which this file may not have")
		}
	}
	if syntax == StrictJSON && !t.root.IsStandard() {
		if fault, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(t.text, new(json.RawMessage))); ok {
			return errorAt(t.text, int(fault.Offset), "a comment, which this file may not have")
		}
	}
	return nil
}

func lastChild(v *hujson.Value) *hujson.Value {
	if object, ok := v.Value.(*hujson.Object); ok && len(object.Members) > 0 {
		return &object.Members[len(object.Members)-1].Value
	}
	if array, ok := v.Value.(*hujson.Array); ok && len(array.Elements) > 0 {
		return &array.Elements[len(array.Elements)-1]
	}
	return nil
}

// walk follows path as far as it exists. It returns the last value reached and
// the rest of the path.
func (t *jsonTree) walk(path []string) (v *hujson.Value, rest []string, err error) {
	v, name := t.root, "the top level"
	for ; v != nil && len(path) > 0; path = path[1:] {
		object, ok := v.Value.(*hujson.Object)
		if !ok {
			return v, path, errorAt(t.text, v.StartOffset, "%s must be an object, in braces", name)
		}
		i := indexOf(object.Members, path[0])
		if i < 0 {
			break
		}
		if again := indexOf(object.Members[i+1:], path[0]); again >= 0 {
			return v, path, t.twice(object.Members[i+1+again])
		}
		v, name = &object.Members[i].Value, quote(path[0])
	}
	return v, path, nil
}

func indexOf(members []hujson.ObjectMember, name string) int {
	return slices.IndexFunc(members, func(m hujson.ObjectMember) bool { return nameOf(m) == name })
}

func nameOf(m hujson.ObjectMember) string { return m.Name.Value.(hujson.Literal).String() }

func (t *jsonTree) twice(m hujson.ObjectMember) error {
	return errorAt(t.text, m.Name.StartOffset, "%q appears twice; keep one", nameOf(m))
}

func (t *jsonTree) get(path []string) (json.RawMessage, error) {
	v, rest, err := t.walk(path)
	if err != nil || v == nil || len(rest) > 0 {
		return nil, err
	}
	for inner := range v.All() {
		if object, ok := inner.Value.(*hujson.Object); ok {
			seen := map[string]bool{}
			for _, member := range object.Members {
				if seen[nameOf(member)] {
					return nil, t.twice(member)
				}
				seen[nameOf(member)] = true
			}
		}
	}
	plain := v.Clone()
	plain.Minimize()
	return plain.Pack(), nil
}

func (t *jsonTree) offset(path []string) int {
	if v, _, _ := t.walk(path); v != nil {
		return v.StartOffset
	}
	return 0
}

func (t *jsonTree) bare(path []string) bool {
	v, _, _ := t.walk(path)
	return v.Value.Kind() == '{' && blank(t.text[v.StartOffset+1:v.EndOffset-1])
}
