package setup

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"clarkcant/discovery"
	"clarkcant/internal/install/configfile"
)

// editor changes our entry in memory, keeping the first fault and a log that
// shows no old value.
type editor struct {
	doc    *document
	target Target
	log    []string
	err    error
}

func (e *editor) add(entry configfile.Object) {
	_, e.err = e.doc.Set(entry, e.target.path()...)
	for _, f := range entry {
		e.logSet(f)
	}
}

func (e *editor) upgrade(old *Entry, entry configfile.Object) {
	if e.target.Client.Syntax != configfile.TOML {
		slices.Reverse(entry) // each new JSON member goes first
	}
	for _, f := range entry {
		if mine, _ := e.doc.Get(e.target.path(f.Name)...); mine != nil && f.Name == e.target.Client.TimeoutField {
			continue // the user's own limit stays
		}
		if e.did(e.doc.Set(f.Value, e.target.path(f.Name)...)) {
			e.logSet(f)
		}
	}
	for _, name := range httpFields {
		e.remove(name)
	}
	if !e.target.Client.Typed && old.kind != "stdio" {
		e.remove("type")
	}

	// Our variables have become arguments; the others stay.
	others, edits := maps.Clone(old.env), len(e.log)
	for _, setting := range discovery.Catalog() {
		name := discovery.VariableName(setting.Name)
		if _, set := others[name]; set {
			delete(others, name)
			e.remove("env", name)
		}
	}
	if len(e.log) > edits {
		e.did(false, e.doc.Prune(e.target.path("env")...))
	}
	if old.nested {
		for _, name := range slices.Sorted(maps.Keys(others)) {
			e.did(e.doc.Set(configfile.String(others[name]), e.target.path("env", name)...))
		}
	}
}

func (e *editor) remove(field ...string) {
	if e.did(e.doc.Remove(e.target.path(field...)...)) {
		e.log = append(e.log, "- "+strings.Join(field, "."))
	}
}

func (e *editor) logSet(f configfile.Field) {
	e.log = append(e.log, "+ "+f.Name+" = "+configfile.Inline(f.Value))
}

func (e *editor) did(changed bool, err error) bool {
	e.err = cmp.Or(e.err, err)
	return changed
}
