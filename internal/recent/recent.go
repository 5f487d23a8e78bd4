// Package recent remembers which conversation this user last used from the shell, for each node.
package recent

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Store is the record for one node. Each node has a file of its own, so commands need no lock.
type Store struct {
	// StateHome is the user's state folder, or "" if there is none.
	StateHome string
	// Node is the node's address.
	Node string
}

func (s Store) path() string {
	name := sha256.Sum256([]byte(s.Node))
	return filepath.Join(s.StateHome, "clarkcant", "last", fmt.Sprintf("%x", name[:12]))
}

// Get returns the conversation's id, or "" if none was used yet.
func (s Store) Get() (string, error) {
	if s.StateHome == "" {
		return "", nil
	}
	id, err := os.ReadFile(s.path())
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return strings.TrimSpace(string(id)), err
}

// Set records the conversation.
func (s Store) Set(id string) error {
	if known, _ := s.Get(); s.StateHome == "" || known == id {
		return nil
	}
	if err := s.write(id); err != nil {
		return fmt.Errorf("cannot record %s as the last conversation: %w\nName it by its id to continue it", id, err)
	}
	return nil
}

// write replaces the file, so that a reader sees the old id or the new one, never a part.
func (s Store) write(id string) error {
	folder := filepath.Dir(s.path())
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(folder, "new-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = fmt.Fprintln(file, id)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), s.path())
}
