package configfile

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
)

// meaning decodes d with the libraries alone, less the value at path and any
// parents that this leaves empty. It is nil if d cannot be compared.
func meaning(d *Document, path []string) map[string]any {
	values := map[string]any{}
	if d.syntax == TOML {
		if toml.Unmarshal(d.text, &values) != nil || bytes.Contains(d.text, []byte("nan")) {
			return nil // nan equals nothing
		}
	} else if plain, err := hujson.Standardize(append(bytes.Clone(d.text), '\n')); err == nil && json.Unmarshal(plain, &values) != nil {
		return nil // a number out of range
	}
	drop(values, path)
	return values
}

func drop(values map[string]any, path []string) {
	if inner, ok := values[path[0]].(map[string]any); ok && len(path) > 1 {
		if drop(inner, path[1:]); len(inner) > 0 {
			return
		}
	}
	delete(values, path[0])
}

// FuzzEdit checks that a file which reads can be edited, and that an edit
// changes the one value and no other.
func FuzzEdit(f *testing.F) {
	for _, text := range []string{
		"", "{}", "\ufeff{\r\n}", "// c", "\xff\xfe{\x00}\x00", `{"s": {"e": {"k": 1, "b": [2,],}, "z": 1}}`,
		"{ // a\n /* b\n */ \"s\": {\"a\": 1 /* c */, // d\n \"e\": {} } }",
		"{,}", "[1,,]", `{"s":,}`, "{} /*/", "{} {}", `{"u": "//a/*\",}", "s": {"a": 1 /* , } */ , /**/ "e": 2 // ,` + "\n}}",
		"a = 1\n[s.e] # c\nk = [\n1]\n\n[s.e.x]\ny = 2\n[t]", "s = { e = { k = 1, b = 2 }, e2.k = 3 }", "s.e.k.x = 1\r\ns.e.b = '''\n'''",
		"[s]\ne = {\n # c\n b = 1, # d\n k.x = 2,\n}", "[s.e.x]\n[s]\nz = 1", "[[s.e.k]]\n[[s.e.k]]",
		"[s.e.x]\n[s]\ne.k = 1", "[[s]]\n[s.e]\n[[s]]\n[s.e]", "s.e.a = 1\n[s.e.b]\n[s.e]", "a = 1979-13-01\nb = [{c = 1, c = 2}]",
	} {
		for choice := range uint8(16) {
			f.Add([]byte(text), choice, "C:\\a \"b\"\n\x7f")
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, choice uint8, word string) {
		syntax, path, value := Syntax(choice%4), []string{"s", "e"}, Value(Object{{"k", Strings{word}}})
		if choice&4 != 0 {
			path, value = []string{"s", "e", "k"}, String(word)
		}
		d, err := Parse(data, syntax)
		plain := !slices.ContainsFunc([]string{"\ufeff", "\xff\xfe", "\xfe\xff"}, func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) })
		if syntax == TOML && plain {
			if theirs := toml.Unmarshal(data, &map[string]any{}); (err == nil) != (theirs == nil) {
				t.Fatalf("we say %v, and go-toml says %v", err, theirs)
			}
		}
		if syntax == RelaxedJSON && plain && utf8.Valid(data) && !bytes.ContainsAny(data, "\u2028\u2029") {
			ended := append(bytes.Clone(data), '\n')
			if _, theirs := hujson.Parse(ended); (err == nil) != (theirs == nil || hujson.Extra(ended).IsValid()) {
				t.Fatalf("we say %v, and hujson says %v", err, theirs)
			}
		}
		if err != nil || !utf8.ValidString(word) {
			return
		}
		if !d.UTF16() && !bytes.Equal(d.Bytes(), data) {
			t.Fatalf("unedited, it became %q", d.Bytes())
		}
		if _, err := d.Get(path...); err != nil {
			return
		}
		rest := meaning(d, path)
		check := func(step string, err error, wanted bool) {
			got, getErr := d.Get(path...)
			if err != nil || getErr != nil || (got != nil) != wanted || wanted && !sameJSON(got, Inline(value)) {
				t.Fatalf("%s gave %q: %v, %v", step, d.text, err, getErr)
			}
			if rest != nil && !reflect.DeepEqual(rest, meaning(d, path)) {
				t.Fatalf("%s changed another value: %q", step, d.text)
			}
		}
		if choice&8 != 0 {
			_, err = d.Set(value, path...)
			check("set", err, true)
		}
		_, err = d.Remove(path...)
		check("remove", err, false)
	})
}
