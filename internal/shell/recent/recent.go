// Package recent remembers, for each node, which conversation each terminal last
// wrote to, and which of Clark's questions the shell has printed.
package recent

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clarkcant/internal/sys/private"
)

// kept is how many nodes are remembered, and for each how many terminals, conversations with questions, and questions in each.
const kept = 100

// Store is the record of one node, as one terminal sees it. Each fact has a file of its own, so commands need no lock:
//
//	last/NODE                        the one last conversation of format 2, now only read
//	last/nodes/NODE/terminals/NAME   a terminal's last conversation
//	last/nodes/NODE/unattended       that of the runs without a terminal
//	last/nodes/NODE/shown/NAME       the questions that were printed of one conversation
type Store struct {
	// StateHome is the user's state folder, or "" if there is none.
	StateHome string
	// Node is the node's address.
	Node string
	// Terminal is what ThisTerminal returns.
	Terminal string
}

func fileName(key string) string {
	sum := sha256.Sum256([]byte(key))
	return fmt.Sprintf("%x", sum[:12])
}

func (s Store) root() string      { return filepath.Join(s.StateHome, "clarkcant", "last") }
func (s Store) folder() string    { return filepath.Join(s.root(), "nodes", fileName(s.Node)) }
func (s Store) terminals() string { return filepath.Join(s.folder(), "terminals") }

func (s Store) lastPath() string {
	if s.Terminal == "" {
		return filepath.Join(s.folder(), "unattended")
	}
	return filepath.Join(s.terminals(), fileName(s.Terminal))
}

// shownPath is the same for all terminals, since one person reads them.
func (s Store) shownPath(conversation string) string {
	return filepath.Join(s.folder(), "shown", fileName(fmt.Sprintln(conversation, s.Terminal == "")))
}

// Get returns the last conversation's id, or "" if there is none yet.
// A terminal that has sent nothing gets the newest of any terminal.
func (s Store) Get() (string, error) {
	if s.StateHome == "" {
		return "", nil
	}
	paths := []string{s.lastPath()}
	if s.Terminal != "" {
		paths = append(paths, newestFirst(s.terminals())...)
	}
	for _, path := range append(paths, filepath.Join(s.root(), fileName(s.Node))) {
		if id, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
			return strings.TrimSpace(string(id)), err
		}
	}
	return "", nil
}

// Set records that a message was sent to the conversation.
func (s Store) Set(id string) error {
	if err := cmp.Or(s.write(s.lastPath(), id+"\n"), s.MarkShown(id)); err != nil {
		return fmt.Errorf("cannot record %s as the last conversation: %w\nName it by its id to continue it", id, err)
	}
	return nil
}

// MarkShown records that questions of a conversation were printed.
func (s Store) MarkShown(conversation string, questions ...string) error {
	shown, _ := s.shown(conversation)
	for _, question := range questions {
		if name := fileName(question); !slices.Contains(shown, name) {
			shown = append(shown, name)
		}
	}
	return s.write(s.shownPath(conversation), strings.Join(shown[max(len(shown)-kept, 0):], "\n"))
}

// Missed reports whether a question was never printed here, in a conversation that is used from here.
// Of any other conversation, the person can only have heard elsewhere, such as in the app.
func (s Store) Missed(conversation, question string) bool {
	shown, used := s.shown(conversation)
	return used && !slices.Contains(shown, fileName(question))
}

func (s Store) shown(conversation string) (questions []string, used bool) {
	if s.StateHome == "" {
		return nil, false
	}
	names, err := os.ReadFile(s.shownPath(conversation))
	return strings.Fields(string(names)), err == nil
}

// write makes path the newest of its kind, and the node the newest node, and removes the oldest of both.
func (s Store) write(path, text string) error {
	if s.StateHome == "" {
		return nil
	}
	if stored, err := os.ReadFile(path); err != nil || string(stored) != text {
		if err := private.Write(path, []byte(text)); err != nil {
			return err
		}
	}
	now := time.Now()
	for _, used := range []string{path, s.folder()} {
		if err := os.Chtimes(used, now, now); err != nil {
			return err
		}
		others := newestFirst(filepath.Dir(used))
		for _, old := range others[min(kept, len(others)):] {
			_ = os.RemoveAll(old) // the next write tries again
		}
	}
	return nil
}

// newestFirst lists the paths in a folder, without the files that are still being written.
func newestFirst(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder) // there may be none yet
	written := map[string]time.Time{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !strings.HasPrefix(entry.Name(), ".") {
			path := filepath.Join(folder, entry.Name())
			paths = append(paths, path)
			written[path] = info.ModTime()
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return written[b].Compare(written[a]) })
	return paths
}
