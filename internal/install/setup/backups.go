package setup

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"clarkcant/internal/install/configfile"
	"clarkcant/internal/sys/private"
)

// Each file that we have changed has a folder in our state folder, holding:
const (
	// pathRecord is where the file is, so that uninstall knows every entry.
	pathRecord = "path"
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
	return filepath.Join(s.backupsDir(), fileName(filepath.Base(path), path), name)
}

func (s *Setup) backUp(file *configfile.File) (string, error) {
	if err := private.Write(s.record(file.Path, pathRecord), []byte(file.Path)); err != nil || len(file.Data) == 0 {
		return "", err
	}
	backup := s.record(file.Path, time.Now().UTC().Format("20060102-150405.000000000")+backupSuffix)
	if err := private.Write(backup, file.Data); err != nil {
		return "", err
	}
	records, _ := os.ReadDir(filepath.Dir(backup))
	for i, seen := len(records)-1, 0; i >= 0; i-- {
		if strings.HasSuffix(records[i].Name(), backupSuffix) {
			if seen++; seen > keptBackups {
				_ = os.Remove(s.record(file.Path, records[i].Name()))
			}
		}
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

// changedFiles returns every file that we have written.
func (s *Setup) changedFiles() []string {
	var paths []string
	folders, _ := os.ReadDir(s.backupsDir())
	for _, folder := range folders {
		if path, err := os.ReadFile(filepath.Join(s.backupsDir(), folder.Name(), pathRecord)); err == nil {
			paths = append(paths, string(path))
		}
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
