package setup

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"clarkcant/internal/install/configfile"
	"clarkcant/internal/sys/private"
)

// Each file that we have changed has a folder in our state folder, holding:
const (
	// originalRecord is the file before our entry came, and createdRecord marks
	// that there was none.
	originalRecord = "original"
	createdRecord  = "created"
	// backupSuffix ends the names of its newest keptBackups versions.
	backupSuffix = ".bak"
	keptBackups  = 10
)

func (s *Setup) stateDir() string   { return filepath.Join(s.Env.StateHome, "clarkcant") }
func (s *Setup) backupsDir() string { return filepath.Join(s.stateDir(), "backups") }

// record returns the path of one of our records of the file at path.
func (s *Setup) record(path, name string) string {
	return filepath.Join(s.backupsDir(), fileName(path), name)
}

// fileName is readable by the file's own name, and unique by its path.
func fileName(path string) string {
	label := strings.Map(func(r rune) rune {
		if strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789.", r) {
			return r
		}
		return '_'
	}, strings.ToLower(strings.TrimPrefix(filepath.Base(path), ".")))
	sum := sha256.Sum256([]byte(path))
	return fmt.Sprintf("%.60s-%x", label, sum[:6])
}

// replace backs the file up and writes data.
func (s *Setup) replace(file *configfile.File, data []byte) (backup string, err error) {
	backup, err = s.backUp(file)
	if err != nil || s.DryRun {
		return "", err
	}
	return backup, explain(file.Replace(data))
}

// backUp keeps a copy of a file that is about to change, and refuses one that may not.
func (s *Setup) backUp(file *configfile.File) (string, error) {
	if err := file.Writable(); err != nil || s.DryRun || len(file.Data) == 0 {
		return "", err
	}
	backup := s.record(file.Path, time.Now().UTC().Format("20060102-150405.000000000")+backupSuffix)
	if err := private.Write(backup, file.Data); err != nil {
		return "", fmt.Errorf("it cannot be backed up: %w", err)
	}
	oldestFirst, _ := fs.Glob(os.DirFS(filepath.Dir(backup)), "*"+backupSuffix)
	for _, name := range oldestFirst[:max(len(oldestFirst)-keptBackups, 0)] {
		_ = os.Remove(s.record(file.Path, name))
	}
	return backup, nil
}

// keepOriginal lets uninstall tell what install added around the entry.
func (s *Setup) keepOriginal(file *configfile.File, data []byte) error {
	if s.DryRun {
		return nil
	}
	s.forgetOriginal(file.Path)
	err := private.Write(s.record(file.Path, originalRecord), data)
	if !file.Exists() {
		err = errors.Join(err, private.Write(s.record(file.Path, createdRecord), nil))
	}
	return err
}

func (s *Setup) forgetOriginal(path string) {
	_ = os.Remove(s.record(path, originalRecord))
	_ = os.Remove(s.record(path, createdRecord))
}
