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
	doc *document
	at  Location
	log []string
	err error
}

func (e *editor) makeReadable() {
	if obstacle := e.at.unreadable(e.doc); obstacle != "" {
		e.doc.DropMark()
		e.log = append(e.log, "- the "+obstacle+", which "+e.at.Client.Title+" cannot read")
	}
}

func (e *editor) add(entry configfile.Object, variables map[string]string) {
	entry = withVariables(entry, e.at.Client.Shape.Env(), variables)
	_, e.err = e.doc.Set(entry, e.at.path()...)
	for _, f := range entry {
		e.logSet(f)
	}
}

func (e *editor) upgrade(old *Entry, entry configfile.Object, variables map[string]string) {
	shape := e.at.Client.Shape
	if e.at.Client.Syntax != configfile.TOML {
		slices.Reverse(entry) // each new JSON member goes first
	}
	for _, f := range entry {
		isDefault := slices.ContainsFunc(shape.Defaults, func(other configfile.Field) bool { return other.Name == f.Name })
		if own, _ := e.doc.Get(e.at.path(f.Name)...); own != nil && isDefault {
			continue
		}
		if e.did(e.doc.Set(f.Value, e.at.path(f.Name)...)) {
			e.logSet(f)
		}
	}
	for _, name := range httpFields {
		e.remove(name)
	}
	if shape.Type == "" && old.kind != "stdio" {
		e.remove("type")
	}
	e.upgradeVariables(old, variables)
}

// upgradeVariables removes ours, which have become arguments, and adds the needed ones.
func (e *editor) upgradeVariables(old *Entry, needed map[string]string) {
	env := e.at.Client.Shape.Env()
	edits := len(e.log)
	for _, setting := range discovery.Catalog {
		e.remove(env, discovery.VariableName(setting.Name))
	}
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		if value := configfile.String(needed[name]); e.did(e.doc.Set(value, e.at.path(env, name)...)) {
			e.logSet(configfile.Field{Name: env + "." + name, Value: value})
		}
	}
	if len(e.log) > edits {
		e.did(false, e.doc.Prune(e.at.path(env)...))
	}
	if old.nested {
		others := old.otherVariables()
		for _, name := range slices.Sorted(maps.Keys(others)) {
			e.did(e.doc.Set(configfile.String(others[name]), e.at.path(env, name)...))
		}
	}
}

func (e *editor) remove(field ...string) {
	if e.did(e.doc.Remove(e.at.path(field...)...)) {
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
