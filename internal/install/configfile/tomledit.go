package configfile

import (
	"bytes"
	"slices"
	"strings"
)

func tomlPair(f Field) string { return dotted([]string{f.Name}) + " = " + f.Value.inline(tomlPair) }

// dotted writes a key, quoting the parts that need it.
func dotted(path []string) string {
	const bareLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return join(path, func(part string) string {
		if part != "" && strings.Trim(part, bareLetters) == "" {
			return part
		}
		return quote(part)
	}, ".")
}

func (t *tomlTree) set(path []string, value Value) []byte {
	parent := path[:len(path)-1]
	pair := func(scope int) string { return dotted(path[scope:]) + " = " + value.inline(tomlPair) }

	// holder is the innermost value that is or contains path, and sibling the
	// last line after which a key of parent may stand.
	var holder, sibling *statement
	for i := range t.statements {
		s := &t.statements[i]
		if !s.header() && hasPrefix(path, s.path) {
			holder = s
		} else if hasPrefix(s.path, parent) && s.scope <= len(parent) {
			sibling = s
		}
	}
	if holder != nil && len(holder.path) == len(path) {
		return splice(t.text, span{holder.value, holder.end}, value.inline(tomlPair))
	}
	// A table that is spread over several statements goes first.
	if old, _ := t.get(path); old != nil {
		if rest, err := parseTOML(t.remove(path)); err == nil {
			return rest.set(path, value)
		}
	}
	object, isObject := value.(Object)
	switch {
	case holder != nil && t.text[t.skipComments(holder.value+1)] == '}':
		return insert(t.text, holder.value+1, " "+pair(len(holder.path))+" ")
	case holder != nil:
		return insert(t.text, t.skipComments(holder.value+1), pair(len(holder.path))+", ")
	case isObject:
		return t.appendTable(path, object)
	case sibling != nil:
		return t.insertLines(lineEnd(t.text, sibling.end), indentAt(t.text, sibling.start)+pair(sibling.scope))
	case len(parent) > 0:
		return t.appendTable(parent, Object{{path[len(parent)], value}})
	case len(t.statements) > 0:
		return t.insertLines(0, pair(0))
	}
	return t.insertLines(len(t.text), pair(0))
}

func (t *tomlTree) appendTable(path []string, object Object) []byte {
	lines := []string{"[" + dotted(path) + "]"}
	if len(t.text) > 0 {
		lines = slices.Insert(lines, 0, "")
	}
	for _, field := range object {
		lines = append(lines, tomlPair(field))
	}
	return t.insertLines(len(t.text), lines...)
}

// insertLines adds whole lines. A file without a last line end stays without.
func (t *tomlTree) insertLines(at int, lines ...string) []byte {
	newline := newlineOf(t.text)
	if unterminated(t.text[:at]) {
		return insert(t.text, at, newline+strings.Join(lines, newline))
	}
	return insert(t.text, at, strings.Join(lines, newline)+newline)
}

func (t *tomlTree) remove(path []string) []byte {
	var text []byte
	done := 0
	for _, s := range t.statements {
		if !hasPrefix(s.path, path) || s.start < done {
			continue
		}
		if s.inBraces {
			return t.removeFromBraces(s, path)
		}
		start := lineStart(t.text, s.start)
		above := lineStart(t.text, max(start-1, 0))
		hasBlankLineAbove := above >= done && blank(t.text[above:start])
		if s.header() && hasBlankLineAbove {
			start = above
		}
		text = append(text, t.text[done:start]...)
		done = lineEnd(t.text, s.end)
	}
	if done == len(t.text) && unterminated(t.text) {
		return bytes.TrimSuffix(bytes.TrimSuffix(text, []byte("\n")), []byte("\r"))
	}
	return append(text, t.text[done:]...)
}

// removeFromBraces removes s, and then whatever else dotted keys put at path.
func (t *tomlTree) removeFromBraces(s statement, path []string) []byte {
	comma := t.skipComments(s.end)
	if t.text[comma] != ',' {
		comma = -1
		if s.previous > 0 {
			comma = t.skipComments(s.previous)
		}
	}
	text := removeMember(t.text, s.span, comma)
	if rest, err := parseTOML(text); err == nil {
		return rest.remove(path)
	}
	return text
}

// skipComments returns the first offset from at that is no space or comment.
func (t *tomlTree) skipComments(at int) int {
	for at = skipSpaces(t.text, at); strings.IndexByte("#\r\n", t.text[at]) >= 0; {
		at = skipSpaces(t.text, lineEnd(t.text, at))
	}
	return at
}
