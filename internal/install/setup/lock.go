package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"clarkcant/internal/install/configfile"
)

var errInterrupted = errors.New("interrupted")

// lock waits until no other run is changing files, and clears away what a killed
// run left beside paths and in our state folder. The system frees a killed run's lock.
func (s *Setup) lock(paths ...string) (unlock func(), err error) {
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
			s.removeLeftovers(paths)
			return release, nil
		}
	}
}

func (s *Setup) removeLeftovers(paths []string) {
	for _, path := range append(paths, s.Env.ConfigFile()) {
		configfile.RemoveLeftovers(path)
	}
	for _, pattern := range []string{"backups/*/.*", "nodes/.clarkcant-[0-9]*", "nodes/.*.tmp", "nodes/*" + unnamedSuffix} {
		names, _ := fs.Glob(os.DirFS(s.stateDir()), pattern)
		for _, name := range names {
			path := filepath.Join(s.stateDir(), name)
			if secret, marked := strings.CutSuffix(path, unnamedSuffix); marked {
				s.deleteUnused([]string{secret})
			}
			_ = os.Remove(path)
		}
	}
}
