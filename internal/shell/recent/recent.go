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

	"clarkcant/internal/sys/private"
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
	if err := private.Write(s.path(), []byte(id+"\n")); err != nil {
		return fmt.Errorf("cannot record %s as the last conversation: %w\nName it by its id to continue it", id, err)
	}
	return nil
}
