// Package configfile changes values in other people's JSON and TOML files and
// leaves every other byte as it was. The parsers only supply offsets: an edit
// is a splice of the original text, which is then parsed again.
package configfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"clarkcant/internal/sys/decode"
	"clarkcant/internal/wire/problem"
	"clarkcant/internal/wire/rawjson"
)

// Syntax is the language of a file.
type Syntax int

const (
	// StrictJSON has neither comments nor trailing commas.
	StrictJSON Syntax = iota
	// CommentedJSON may have comments, but no trailing comma.
	CommentedJSON
	// RelaxedJSON may have both.
	RelaxedJSON
	TOML
	// YAML is only written whole, by WriteYAML.
	YAML
)

// Document is the text of a file that parses.
type Document struct {
	syntax Syntax
	// mark is the UTF-8 byte-order mark, if the file has one, and utf16 is set if it came as UTF-16.
	mark  string
	utf16 bool
	text  []byte
	tree  tree
}

// tree is one parse of a text. Its edits return a new text.
type tree interface {
	// get returns the value at path as plain JSON, or nil if there is none.
	get(path []string) (json.RawMessage, error)
	// members returns what the object at path holds, or nil.
	members(path []string) rawjson.Object
	// set and remove may assume that get accepted the path.
	set(path []string, value Value) []byte
	remove(path []string) []byte
	// isEmptyObject reports whether path holds an object with no members or comments.
	isEmptyObject(path []string) bool
	// offset says about where path, or its nearest parent, is written.
	offset(path []string) int
}

// errorAt is a fault at a place in a file. It must quote no value, since these files hold secrets.
func errorAt(text []byte, offset int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", 1+bytes.Count(text[:offset], []byte("\n")), fmt.Sprintf(format, args...))
}

const utf8Mark = "\ufeff"

// Parse reads data, which may be empty.
func Parse(data []byte, syntax Syntax) (*Document, error) {
	text, err := decode.Bytes(data)
	d := &Document{syntax: syntax}
	if bytes.HasPrefix(data, []byte(utf8Mark)) {
		d.mark = utf8Mark
	} else {
		d.utf16 = !bytes.Equal(text, data)
	}
	isDamaged := d.utf16 && bytes.Contains(text, []byte("\ufffd"))
	if err != nil || isDamaged {
		return nil, problem.Newf("it is not valid UTF-16").Fixf("Save it as UTF-8")
	}
	if err := d.load(text); err != nil {
		return nil, err
	}
	return d, nil
}

// Bytes returns the file's content in UTF-8, whatever it came in.
func (d *Document) Bytes() []byte { return slices.Concat([]byte(d.mark), d.text) }

// UTF16 reports whether the file came in that encoding, which clients do not read.
func (d *Document) UTF16() bool { return d.utf16 }

// Marked reports whether the file begins with the UTF-8 byte-order mark.
func (d *Document) Marked() bool { return d.mark != "" }

// DropMark makes Bytes leave that mark out.
func (d *Document) DropMark() { d.mark = "" }

// Members returns the names and values in the object at path, if there is one.
func (d *Document) Members(path ...string) rawjson.Object { return d.tree.members(path) }

// Get returns the value at path as plain JSON, or nil if there is none. It
// fails if the path is ambiguous or leads through something that has no keys.
func (d *Document) Get(path ...string) (json.RawMessage, error) { return d.tree.get(path) }

// ErrorAt returns a fault that names the line of the value at path.
func (d *Document) ErrorAt(path []string, format string, args ...any) error {
	return errorAt(d.text, d.tree.offset(path), format, args...)
}

// Set puts value, whose text must be UTF-8, at path, and reports whether that changed anything.
func (d *Document) Set(value Value, path ...string) (bool, error) {
	old, err := d.Get(path...)
	if err != nil || sameJSON(old, Inline(value)) {
		return false, err
	}
	return true, d.edit(d.tree.set(path, value))
}

// Remove takes out the value at path, and reports whether there was one.
func (d *Document) Remove(path ...string) (bool, error) {
	old, err := d.Get(path...)
	if err != nil || old == nil {
		return false, err
	}
	return true, d.edit(d.tree.remove(path))
}

// Prune removes the object at path if it holds nothing, not even a comment.
func (d *Document) Prune(path ...string) error {
	old, err := d.Get(path...)
	if err != nil || old == nil || !d.tree.isEmptyObject(path) {
		return err
	}
	return d.edit(d.tree.remove(path))
}

func (d *Document) edit(text []byte) error {
	d.tree = nil // a large file's tree is many times its size
	if err := d.load(text); err != nil {
		return errors.Join(fmt.Errorf("the change would break the file, so make it by hand: %w", err), d.load(d.text))
	}
	return nil
}

func (d *Document) load(text []byte) (err error) {
	var parsed tree
	if d.syntax == TOML {
		parsed, err = parseTOML(text)
	} else {
		parsed, err = parseJSON(text, d.syntax)
	}
	if err == nil {
		d.text = text
		d.tree = parsed
	}
	return err
}
