package setup

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"

	"clarkcant/internal/install/configfile"
)

// Install adds the entry for this run's node to the target, or brings the one
// there up to date. After an error the target is as it was.
func (s *Setup) Install(t Target) (*Change, error) {
	if err := cmp.Or(s.refuseSudo(&t), s.checkFlatpak(t)); err != nil {
		return nil, err
	}
	unlock, err := s.lock(t.Path)
	if err != nil {
		return nil, err
	}
	defer unlock()

	doc, err := open(t.Path, t.Client.Syntax)
	if err != nil {
		return nil, err
	}
	at := t.placeFor(doc, s.Shell.Node)
	old, err := readEntry(doc, at)
	switch {
	case err != nil:
		return nil, err
	case old != nil && old.Form == Foreign:
		return nil, at.foreign()
	case old != nil && old.badArgs:
		return nil, errBadArgs
	}
	p, err := s.plan(t, old)
	if err != nil {
		return nil, err
	}

	edit := &editor{doc: doc, at: at}
	edit.makeReadable()
	others, _ := t.entries(doc)
	original := doc.Bytes()
	change := &Change{Action: Added, Names: []string{at.Name}}
	if old == nil {
		edit.add(s.fields(at, p), p.variables)
	} else {
		change.Action = Updated
		edit.upgrade(old, s.fields(at, p), p.variables)
	}
	if change.Entry, err = readEntry(doc, at); cmp.Or(edit.err, err) != nil {
		return nil, cmp.Or(edit.err, err)
	}

	if change.Edits = edit.log; len(change.Edits) == 0 {
		change.Action = Unchanged
		change.Wrote, err = s.store(p)
	} else {
		err = s.save(doc, p, change, original, len(others) == 0)
	}
	if err != nil {
		return nil, err
	}
	if old != nil {
		s.noteSecretsLeft(old, change.Entry.Node())
	}
	s.warn(doc, change.Entry)
	return change, nil
}

// save writes the files that the entry needs, and then the entry. first is set
// if the file had no entry of ours, and original is then what uninstall restores.
func (s *Setup) save(doc *document, p *plan, change *Change, original []byte, first bool) (err error) {
	if err := doc.file.Writable(); err != nil {
		return err
	}
	if first {
		if err := s.keepOriginal(doc.file, original); err != nil {
			return fmt.Errorf("it cannot be backed up: %w", err)
		}
	}
	if change.Wrote, err = s.store(p); err != nil {
		return err
	}
	change.Backup, err = s.replace(doc.file, doc.Bytes())
	if err != nil && p.node != nil && p.node.Stored == nil && !s.DryRun {
		_ = os.Remove(p.node.Path) // no entry uses it
	}
	return err
}

func (s *Setup) warn(doc *document, entry *Entry) {
	for _, other := range entry.folderEntries(doc) {
		if other.Name == entry.Name && other.isFolder(s.Dir) {
			s.Note("%s has another %s entry for this folder, which wins here\n%s", entry.Path, other.Name, other.RemoveByHand())
		}
	}
	if entry.Disabled {
		s.Note("the entry in %s is switched off, and stays so\nSwitch it on in %s", entry.Path, entry.Client.Title)
	}
}

// RemoveByHand says how to remove an entry that is for one folder.
func (l Location) RemoveByHand() string {
	return fmt.Sprintf("In %s, run: claude mcp remove %s -s local", l.Folder, l.Name)
}

// fields returns a new entry, without its variables.
func (s *Setup) fields(at Location, p *plan) (entry configfile.Object) {
	shape := at.Client.Shape
	add := func(name string, value configfile.Value) {
		entry = append(entry, configfile.Field{Name: name, Value: value})
	}
	if shape.Named {
		add("name", configfile.String(at.Name))
	}
	if shape.Type != "" {
		add("type", configfile.String(shape.Type))
	}
	if shape.OneList {
		add(shape.Command(), configfile.Strings(append([]string{s.Command}, commandLine(p.values)...)))
	} else {
		add(shape.Command(), configfile.String(s.Command))
		add("args", configfile.Strings(commandLine(p.values)))
	}
	return append(entry, shape.Defaults...)
}

// withVariables adds to a new entry the variables that it needs, if any.
func withVariables(entry configfile.Object, key string, variables map[string]string) configfile.Object {
	var env configfile.Object
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		env = append(env, configfile.Field{Name: name, Value: configfile.String(variables[name])})
	}
	if env == nil {
		return entry
	}
	return append(entry, configfile.Field{Name: key, Value: env})
}
