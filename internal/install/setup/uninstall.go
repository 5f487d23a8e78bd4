package setup

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/configfile"
)

// Uninstall takes our entry out of the target, and deletes the secrets of ours
// that only it used.
func (s *Setup) Uninstall(t Target) (*Change, error) {
	doc, entry, err := t.open()
	switch {
	case err != nil:
		return nil, err
	case entry == nil:
		return &Change{Action: Absent}, nil
	case entry.Form == Foreign:
		return nil, ErrForeign
	}
	data, err := s.withoutEntry(t, doc)
	if err != nil {
		return nil, err
	}
	change := &Change{Action: Removed}
	if change.Backup, err = s.replace(doc.file, data); err != nil {
		return nil, err
	}
	s.expect(t.Path, data)
	if !s.DryRun {
		s.forgetOriginal(t.Path)
	}
	for _, secret := range s.secretsOf(entry.given) {
		if exists(secret) && !s.inUse(secret) && (s.DryRun || s.deleteSecret(secret)) {
			change.Deleted = append(change.Deleted, secret)
		}
	}
	return change, nil
}

// withoutEntry returns the target's new content, or nil if it is to be deleted.
func (s *Setup) withoutEntry(t Target, doc *document) ([]byte, error) {
	if _, err := doc.Remove(t.path()...); err != nil {
		return nil, err
	}
	untouched := false
	original, err := configfile.Read(s.record(t.Path, originalRecord))
	if err == nil && original.Exists() {
		if untouched, err = undoAround(t, doc, original.Data); err != nil {
			return nil, err
		}
	}
	switch {
	case !untouched:
		return append([]byte{}, doc.Bytes()...), nil
	case exists(s.record(t.Path, createdRecord)):
		return nil, nil
	}
	return original.Data, nil
}

// undoAround takes the list of servers out of doc if install added it and it is
// now empty. It reports whether nothing else has changed since the original.
func undoAround(t Target, doc *document, original []byte) (untouched bool, err error) {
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
	_, setErr := trial.Set(configfile.Object{{Name: "command", Value: configfile.String("")}}, t.path()...)
	_, removeErr := trial.Remove(t.path()...)
	if err = cmp.Or(setErr, removeErr); err == nil && servers == nil {
		err = cmp.Or(trial.Prune(t.Client.Key), doc.Prune(t.Client.Key))
	}
	return bytes.Equal(doc.Bytes(), trial.Bytes()), err
}

// secretsOf returns the files of ours that g names.
func (s *Setup) secretsOf(g given) []string {
	return slices.DeleteFunc(slices.Concat(g[discovery.KeyTokenFile], g[discovery.KeyHeaderFile]), func(path string) bool {
		return filepath.Dir(path) != s.secretsDir()
	})
}

// inUse reports whether any file that we know of names the secret, in an entry
// of any name. A file that cannot be read may.
func (s *Setup) inUse(secret string) bool {
	paths := append(s.changedFiles(), s.Env.ConfigFile())
	for _, client := range clients.All() {
		paths = append(paths, client.UserFile(s.Machine))
		if path, ok := client.ProjectFile(s.Dir); ok {
			paths = append(paths, path)
		}
	}
	return exists(secret+printedSuffix) || slices.ContainsFunc(paths, func(path string) bool {
		data, planned := s.planned[path]
		if !planned {
			file, err := configfile.Read(path)
			if err != nil {
				return true
			}
			data = file.Data
		}
		// The name is ASCII, which UTF-16 only pads with zeros.
		return bytes.Contains(bytes.ReplaceAll(data, []byte{0}, nil), []byte(filepath.Base(secret)))
	})
}

func (s *Setup) deleteSecret(path string) bool {
	if err := os.Remove(path); err != nil {
		s.Note("%v; delete it by hand", err)
		return false
	}
	_ = os.RemoveAll(s.record(path, ""))
	return true
}
