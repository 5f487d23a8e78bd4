package setup

import (
	"bytes"
	"cmp"
	"slices"

	"clarkcant/internal/install/configfile"
	"clarkcant/internal/sys/files"
)

// Selection says which of a target's entries to remove.
type Selection struct {
	// One limits it to the entries of Node, which is "" for the unnamed node.
	One  bool
	Node string
}

// Of returns the selected ones among entries.
func (sel Selection) Of(entries []*Entry) []*Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return !sel.includes(e) })
}

func (sel Selection) includes(e *Entry) bool {
	if !e.Managed() {
		return false
	}
	if !sel.One || e.Name == EntryNameOf(sel.Node) {
		return true
	}
	return sel.Node != "" && e.Node() == sel.Node
}

// Uninstall takes entries out of the target. Their nodes stay stored, since other entries may use them.
func (s *Setup) Uninstall(t Target, selection Selection) (*Change, error) {
	if err := s.refuseSudo(&t); err != nil {
		return nil, err
	}
	unlock, err := s.lockFile(t.Path)
	if err != nil {
		return nil, err
	}
	defer unlock()

	doc, err := open(t.Path, t.Client.Syntax)
	if err != nil {
		return nil, err
	}
	entries, err := t.entries(doc)
	if err != nil {
		return nil, err
	}
	change := &Change{Action: Absent}
	selected := selection.Of(entries)
	for _, entry := range selected {
		if entry.Form == Foreign && len(selected) == 1 {
			return nil, entry.foreign()
		}
		if entry.Form == Foreign {
			s.Note("%s: %v", t.Path, entry.foreign())
			continue
		}
		if _, err := doc.Remove(entry.path()...); err != nil {
			return nil, err
		}
		change.Action = Removed
		change.Names = append(change.Names, entry.Name)
	}
	switch len(change.Names) {
	case 0:
	case len(entries):
		change.Backup, err = s.saveWithoutLast(t, doc)
	default:
		change.Backup, err = s.replace(doc.file, doc.Bytes())
	}
	if err != nil {
		return nil, err
	}
	for _, left := range t.folderEntries(doc) {
		s.Note("%s still has a %s entry for one folder\n%s", t.Path, left.Name, left.RemoveByHand())
	}
	for _, entry := range selected {
		s.noteSecretsLeft(entry, "")
	}
	return change, nil
}

// saveWithoutLast writes doc once the last entry has gone. A file that nothing
// else has changed gets its old bytes back, or is deleted if install made it.
func (s *Setup) saveWithoutLast(t Target, doc *document) (backup string, err error) {
	original, err := configfile.Read(s.record(t.Path, originalRecord))
	if err != nil || !original.Exists() || s.DryRun {
		return s.replace(doc.file, doc.Bytes())
	}
	untouched, err := removeAddedList(t, doc, original.Data)
	if err != nil {
		return "", err
	}
	backup, err = s.backUp(doc.file)
	if err != nil {
		return "", err
	}
	switch {
	case !untouched:
		err = doc.file.Replace(doc.Bytes())
	case !files.Exists(s.record(t.Path, createdRecord)):
		err = doc.file.Replace(original.Data)
	case doc.file.Delete() != nil: // it has since been linked, mounted or opened
		err = doc.file.Replace(doc.Bytes())
	}
	if err == nil {
		s.forgetOriginal(t.Path)
	}
	return backup, explain(err)
}

// removeAddedList takes the list of servers out of doc if install added it and it
// is now empty. It reports whether nothing else has changed since the original.
func removeAddedList(t Target, doc *document, original []byte) (untouched bool, err error) {
	if bytes.Equal(doc.Bytes(), original) {
		return true, nil
	}
	trial, err := configfile.Parse(original, t.Client.Syntax)
	if err != nil {
		return false, nil //nolint:nilerr // a damaged record is as good as none
	}
	servers, _ := trial.Get(t.Client.Key)

	// Adding an entry loses a little, such as how an empty object was spaced, so
	// the original has to go the same way before the two are compared.
	_, setErr := trial.Set(configfile.Object{{Name: "command", Value: configfile.String("")}}, t.at("").path()...)
	_, removeErr := trial.Remove(t.at("").path()...)
	if err := cmp.Or(setErr, removeErr); err != nil {
		return false, err
	}
	if servers == nil {
		err = cmp.Or(trial.Prune(t.Client.Key), doc.Prune(t.Client.Key))
	}
	return bytes.Equal(doc.Bytes(), trial.Bytes()), err
}
