package setup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"clarkcant/internal/install/configfile"
	"clarkcant/internal/sys/private"
)

var errInterrupted = errors.New("interrupted")

// Lock waits until no other run is changing clients' files or nodes. It then deletes the half-written
// files, which may hold a token, that a killed run left in the state folder. The system frees a killed run's lock.
func (s *Setup) Lock() (unlock func(), err error) {
	if s.DryRun {
		return func() {}, nil
	}
	type result struct {
		unlock func()
		err    error
	}
	done := make(chan result, 1)
	go func() {
		unlock, err := s.waitForLock()
		done <- result{unlock, err}
	}()
	slow := time.After(2 * time.Second)
	for {
		select {
		case <-slow:
			s.Note("waiting for another clarkcant install, uninstall or node command to finish")
		case <-s.Interrupted:
			return nil, errInterrupted
		case locked := <-done:
			if locked.err != nil {
				return nil, fmt.Errorf("%s, which holds the nodes and backups, cannot be used: %w", s.stateDir(), explain(locked.err))
			}
			s.removeLeftovers()
			return locked.unlock, nil
		}
	}
}

func (s *Setup) waitForLock() (unlock func(), err error) {
	if err := os.MkdirAll(s.stateDir(), 0o700); err != nil {
		return nil, err
	}
	return lockedfile.MutexAt(filepath.Join(s.stateDir(), "install.lock")).Lock()
}

func (s *Setup) removeLeftovers() {
	private.RemoveLeftovers(s.Env.NodesFolder())
	folders, _ := os.ReadDir(s.backupsDir())
	for _, folder := range folders {
		private.RemoveLeftovers(filepath.Join(s.backupsDir(), folder.Name()))
	}
}

// lockFile is Lock for a run that changes the client's file at path. It clears that file's folder too.
func (s *Setup) lockFile(path string) (unlock func(), err error) {
	unlock, err = s.Lock()
	if err == nil && !s.DryRun {
		configfile.RemoveLeftovers(path)
	}
	return unlock, err
}
