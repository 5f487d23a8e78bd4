package setup

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"

	"clarkcant/internal/install/configfile"
	"clarkcant/internal/wire/problem"
)

// Install adds the task's entry, or brings the one there up to date. The entry then
// works, unless its node is off. After an error it is as it was.
func (s *Setup) Install(task Task) (*Change, error) {
	if err := cmp.Or(s.refuseSudo(&task.Target), s.checkFlatpak(task.Target), task.refusal); err != nil {
		return nil, err
	}
	unlock, err := s.lockFile(task.Path)
	if err != nil {
		return nil, err
	}
	defer unlock()

	doc, err := open(task.Path, task.Client.Syntax)
	if err != nil {
		return nil, err
	}
	old, err := entryToReplace(doc, task)
	if err != nil {
		return nil, err
	}
	var r request
	if !task.upgradeOnly {
		r = s.request()
	}
	p, err := s.plan(task.Location, old, r)
	if err != nil {
		return nil, err
	}
	change, err := s.write(doc, task.Location, old, p)
	if err != nil {
		return nil, err
	}
	if old != nil {
		s.noteSecretsLeft(old, change.Entry.Node())
	}
	s.warn(change.Entry)
	return change, nil
}

// entryToReplace returns the task's entry as it is now, or nil if there is none.
func entryToReplace(doc *document, task Task) (*Entry, error) {
	old, err := readEntry(doc, task.Location)
	switch {
	case err != nil:
		return nil, err
	case old == nil && task.Exists:
		return nil, configfile.ErrChanged
	case old == nil:
		return nil, nil
	case old.Form == Foreign:
		return nil, old.foreign()
	case old.badArgs:
		return nil, errBadArgs
	}
	return old, nil
}

// write puts the planned entry into doc, and saves that and the other files that the entry needs.
func (s *Setup) write(doc *document, at Location, old *Entry, p *plan) (change *Change, err error) {
	edit := &editor{doc: doc, at: at}
	edit.makeReadable()
	others, _ := at.entries(doc)
	original := doc.Bytes()
	change = &Change{Action: Added, Names: []string{at.Name}, Address: p.connection.Address.String(), Off: p.connection.off}
	if old == nil {
		edit.add(p.fields(at), p.variables)
	} else {
		change.Action = Updated
		edit.upgrade(old, p.fields(at), p.variables)
	}
	if edit.err != nil {
		return nil, edit.err
	}
	change.Edits = edit.log
	change.Entry, err = readEntry(doc, at)
	if err != nil {
		return nil, err
	}

	if len(change.Edits) == 0 {
		change.Action = Unchanged
		change.Wrote, err = s.store(p)
		return change, err
	}
	if err := doc.file.Writable(); err != nil {
		return nil, err
	}
	if len(others) == 0 {
		if err := s.keepOriginal(doc.file, original); err != nil {
			return nil, fmt.Errorf("it cannot be backed up: %w", err)
		}
	}
	change.Wrote, err = s.store(p)
	if err != nil {
		return nil, err
	}
	change.Backup, err = s.replace(doc.file, doc.Bytes())
	if err != nil {
		s.discardNewNode(p)
		return nil, err
	}
	return change, nil
}

// store writes what the entry needs outside its own file, and returns the paths.
func (s *Setup) store(p *plan) (wrote []string, err error) {
	if p.dataDir != "" {
		if err := s.saveDataDir(p.dataDir); err != nil {
			return nil, problem.Wrapf(err, "%s cannot be written: ", s.Env.ConfigFile())
		}
		wrote = append(wrote, s.Env.ConfigFile())
	}
	if p.node == nil {
		return wrote, nil
	}
	if !s.DryRun {
		if err := p.node.Save(); err != nil {
			return nil, problem.Wrapf(explain(err), "%s cannot be written: ", p.node.Path)
		}
	}
	return append(wrote, p.node.Path), nil
}

// discardNewNode deletes a node that was stored for an entry which could not be written.
func (s *Setup) discardNewNode(p *plan) {
	isNew := p.node != nil && p.node.Stored == nil
	if isNew && !s.DryRun {
		_ = os.Remove(p.node.Path)
	}
}

// warn says what keeps the client from starting the entry, or makes it start another in its place.
func (s *Setup) warn(entry *Entry) {
	for _, other := range entry.folderEntries(entry.doc) {
		if other.Name == entry.Name && isSameFolder(other.Folder, s.Dir) {
			s.Note("%s has another %s entry for this folder, which wins here\n%s", entry.Path, other.Name, other.RemoveByHand())
		}
	}
	if project, ok := ProjectTarget(entry.Client, s.Dir); ok && project.Path != entry.Path && project.hasEntry(entry.Name) {
		s.Note("%s has another %s entry, which wins in this project\nTo change that one, add --project", project.Path, entry.Name)
	}
	for _, obstacle := range entry.Obstacles(s.Machine, s.Dir) {
		s.Note("the entry %s: %s\n%s", entry.Name, obstacle.Cause, obstacle.Fix)
	}
}

// RemoveByHand says how to remove an entry that is for one folder.
func (l Location) RemoveByHand() string {
	return fmt.Sprintf("In %s, run: claude mcp remove %s -s local", l.Folder, l.Name)
}

// fields returns a new entry, without its variables.
func (p *plan) fields(at Location) (entry configfile.Object) {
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
		add(shape.Command(), configfile.Strings(append([]string{p.command}, commandLine(p.values)...)))
	} else {
		add(shape.Command(), configfile.String(p.command))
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
