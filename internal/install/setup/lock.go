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

// lock waits until no other run is changing files, and clears away what a killed
// run left beside path and its backups. The system frees a killed run's lock.
func (s *Setup) lock(path string) (unlock func(), err error) {
	if s.DryRun {
		return func() {}, nil
	}
	done := make(chan error, 1)
	var release func()
	go func() {
		err := os.MkdirAll(s.stateDir(), 0o700)
		if err == nil {
			release, err = lockedfile.MutexAt(filepath.Join(s.stateDir(), "install.lock")).Lock()
		}
		done <- err
	}()
	for slow := time.After(2 * time.Second); ; {
		select {
		case <-slow:
			s.Note("waiting for another clarkcant install or uninstall to finish")
		case <-s.Interrupted:
			return nil, errInterrupted
		case err := <-done:
			if err != nil {
				return nil, fmt.Errorf("%s, which holds the backups, cannot be used: %w", s.stateDir(), explain(err))
			}
			configfile.RemoveLeftovers(path)
			private.RemoveLeftovers(s.record(path, ""))
			return release, nil
		}
	}
}
