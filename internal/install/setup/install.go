package setup

import (
	"bytes"
	"cmp"
	"fmt"

	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/configfile"
)

// Install adds our entry to the target, or brings the one there up to date.
// After an error the target is as it was.
func (s *Setup) Install(t Target) (*Change, error) {
	doc, old, err := t.open()
	if err != nil {
		return nil, err
	}
	if old != nil && old.Form == Foreign {
		return nil, ErrForeign
	}
	p, err := s.plan(t.Client, old)
	if err != nil {
		return nil, err
	}

	edit := &editor{doc: doc, target: t}
	change := &Change{Action: Added}
	if old == nil {
		edit.add(s.fields(t.Client, p))
	} else {
		change.Action = Updated
		edit.upgrade(old, s.fields(t.Client, p))
	}
	if change.Entry, err = readEntry(doc, t); cmp.Or(edit.err, err) != nil {
		return nil, cmp.Or(edit.err, err)
	}
	if change.Edits = edit.log; len(change.Edits) > 0 {
		if err := doc.file.Writable(); err != nil {
			return nil, err
		}
	}
	if change.Wrote, err = s.writeFiles(p); err != nil {
		return nil, err
	}
	s.warn(t, doc, change.Entry)
	if len(change.Edits) == 0 {
		change.Action = Unchanged
		return change, nil
	}
	if old == nil {
		if err := s.keepOriginal(doc.file); err != nil {
			return nil, fmt.Errorf("it cannot be backed up: %w", err)
		}
	}
	change.Backup, err = s.replace(doc.file, doc.Bytes())
	return change, err
}

func (s *Setup) warn(t Target, doc *document, entry *Entry) {
	if doc.UTF16() {
		s.Note("%s is saved as UTF-16, which %s may not read; save it as UTF-8", t.Path, t.Client.Title)
	}
	if key := t.Client.FoldersKey; key != "" {
		if local, _ := doc.Get(key, s.Dir, t.Client.Key, EntryName); local != nil {
			s.Note("%s has another clarkcant entry for this folder, under %q, which wins here; remove it in %s", t.Path, key, t.Client.Title)
		}
	}
	if entry.Disabled {
		s.Note("the entry in %s is switched off, and stays so; switch it on in %s", t.Path, t.Client.Title)
	}
}

// fields returns a new entry.
func (s *Setup) fields(client clients.Client, p *plan) configfile.Object {
	var entry configfile.Object
	if client.Typed {
		entry = append(entry, configfile.Field{Name: "type", Value: configfile.String("stdio")})
	}
	entry = append(entry,
		configfile.Field{Name: "command", Value: configfile.String(s.Command)},
		configfile.Field{Name: "args", Value: configfile.Strings(p.args)})
	if client.TimeoutField != "" {
		entry = append(entry, configfile.Field{Name: client.TimeoutField, Value: configfile.Int(client.Timeout)})
	}
	return entry
}

func (s *Setup) writeFiles(p *plan) (paths []string, err error) {
	for _, next := range p.files {
		if s.DryRun && bytes.Equal(s.planned[next.file.Path], next.data) {
			continue // an earlier entry would have written it
		}
		if _, err := s.replace(next.file, next.data); err != nil {
			return nil, fmt.Errorf("%s: %w", next.file.Path, err)
		}
		s.expect(next.file.Path, next.data)
		paths = append(paths, next.file.Path)
	}
	return paths, nil
}
