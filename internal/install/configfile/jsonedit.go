package configfile

import (
	"bytes"
	"cmp"
	"strings"
)

// layout is how new JSON is spread over lines.
type layout struct{ newline, indent, step string }

func (l layout) deeper() layout { return layout{l.newline, l.indent + l.step, l.step} }

func (l layout) field(f Field) string { return l.indent + quote(f.Name) + ": " + l.value(f.Value) }

func (l layout) value(value Value) string {
	object, ok := value.(Object)
	if !ok {
		return Inline(value)
	}
	return "{" + l.newline + join(object, l.deeper().field, ","+l.newline) + l.newline + l.indent + "}"
}

// layoutAt returns the file's own layout, for the line that holds offset.
func (t *jsonTree) layoutAt(offset int) layout {
	step := ""
	if t.root != nil {
		if members := t.membersOf(t.root); len(members) > 0 {
			step = strings.TrimPrefix(indentAt(t.text, members[0].nameStart), indentAt(t.text, t.root.start))
		}
	}
	return layout{newlineOf(t.text), indentAt(t.text, offset), cmp.Or(step, "  ")}
}

func (t *jsonTree) set(path []string, value Value) []byte {
	v, rest, _ := t.walk(path)
	switch {
	case v == nil:
		l := layout{newline: newlineOf(t.text), step: "  "}
		root := l.value(Object{nest(path, value)}) + l.newline
		if unterminated(t.text) {
			root = l.newline + root
		}
		return insert(t.text, len(t.text), root)
	case len(rest) == 0:
		return splice(t.text, v.span, t.layoutAt(v.start).value(value))
	}
	return t.addMember(v, nest(rest, value))
}

// addMember makes f the object's first member, which leaves the commas and
// comments of the others alone.
func (t *jsonTree) addMember(object *node, f Field) []byte {
	members, line := t.membersOf(object), t.nextLine(object.start+1)
	if len(members) == 0 {
		l := t.layoutAt(object.start)
		field := l.deeper().field(f) + l.newline
		if line >= 0 {
			return insert(t.text, line, field)
		}
		return insert(t.text, object.end-1, l.newline+field+l.indent)
	}
	first := members[0].nameStart
	if line >= 0 {
		l := t.layoutAt(first)
		return insert(t.text, line, l.field(f)+","+l.newline)
	}
	return insert(t.text, first, jsonPair(f)+", ")
}

// nextLine returns the first line that begins between at and the next token,
// and not inside a comment, or -1.
func (t *jsonTree) nextLine(at int) int {
	if i := bytes.IndexByte(t.plain[at:t.skipBlank(at)], '\n'); i >= 0 {
		return at + i + 1
	}
	return -1
}

// commaAfter returns the offset of the comma that follows member, or -1.
func (t *jsonTree) commaAfter(member *node) int {
	at := member.end
	for t.text[at] != ',' && t.text[at] != '}' {
		at += max(commentLength(t.text[at:]), 1)
	}
	if t.text[at] == '}' {
		return -1
	}
	return at
}

func (t *jsonTree) remove(path []string) []byte {
	parent, _, _ := t.walk(path[:len(path)-1])
	members := t.membersOf(parent)
	i := indexOf(members, path[len(path)-1])

	comma := t.commaAfter(members[i])
	if comma < 0 && i > 0 {
		comma = t.commaAfter(members[i-1])
	}
	text := removeMember(t.text, span{members[i].nameStart, members[i].end}, comma)

	inside := span{parent.start + 1, parent.end - 1 - (len(t.text) - len(text))}
	if blank(text[inside.start:inside.end]) {
		return splice(text, inside, "")
	}
	return text
}
