package configfile

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/tailscale/hujson"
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
		if members := t.root.Value.(*hujson.Object).Members; len(members) > 0 {
			step = strings.TrimPrefix(indentAt(t.text, members[0].Name.StartOffset), indentAt(t.text, t.root.StartOffset))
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
		return splice(t.text, span{v.StartOffset, v.EndOffset}, t.layoutAt(v.StartOffset).value(value))
	}
	return t.addMember(v, nest(rest, value))
}

// addMember makes f the object's first member, which leaves the commas and
// comments of the others alone.
func (t *jsonTree) addMember(v *hujson.Value, f Field) []byte {
	object, inside := v.Value.(*hujson.Object), v.StartOffset+1
	if len(object.Members) == 0 {
		l := t.layoutAt(v.StartOffset)
		line := l.deeper().field(f) + l.newline
		if next := nextLine(object.AfterExtra); next >= 0 {
			return insert(t.text, inside+next, line)
		}
		return insert(t.text, v.EndOffset-1, l.newline+line+l.indent)
	}
	first := object.Members[0].Name
	if next := nextLine(first.BeforeExtra); next >= 0 {
		l := t.layoutAt(first.StartOffset)
		return insert(t.text, inside+next, l.field(f)+","+l.newline)
	}
	return insert(t.text, first.StartOffset, jsonPair(f)+", ")
}

// nextLine returns the offset of extra's first line that does not begin inside
// a comment, or -1.
func nextLine(extra hujson.Extra) int {
	for i := 0; i < len(extra); i++ {
		switch rest := extra[i:]; {
		case bytes.HasPrefix(rest, []byte("/*")):
			i += len("/*") + bytes.Index(rest[len("/*"):], []byte("*/")) + 1
		case rest[0] == '\n', bytes.HasPrefix(rest, []byte("//")):
			return lineEnd(extra, i)
		}
	}
	return -1
}

func (t *jsonTree) remove(path []string) []byte {
	parent, _, _ := t.walk(path[:len(path)-1])
	members := parent.Value.(*hujson.Object).Members
	i := indexOf(members, path[len(path)-1])

	comma, after := -1, func(m hujson.ObjectMember) int { return m.Value.EndOffset + len(m.Value.AfterExtra) }
	if t.text[after(members[i])] == ',' {
		comma = after(members[i])
	} else if i > 0 {
		comma = after(members[i-1])
	}
	text := removeMember(t.text, span{members[i].Name.StartOffset, members[i].Value.EndOffset}, comma)

	inside := span{parent.StartOffset + 1, parent.EndOffset - 1 - (len(t.text) - len(text))}
	if blank(text[inside.start:inside.end]) {
		return splice(text, inside, "")
	}
	return text
}
