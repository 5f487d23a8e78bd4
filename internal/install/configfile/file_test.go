//go:build unix

package configfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestReplaceKeepsModeAndLinks(t *testing.T) {
	for _, dangling := range []bool{false, true} {
		dir := t.TempDir()
		target, link, mode := filepath.Join(dir, "target"), filepath.Join(dir, "link"), fs.FileMode(0o600)
		if !dangling {
			mode = 0o664
			must(t, errors.Join(os.WriteFile(target, []byte("old"), mode), os.Chmod(target, mode)))
		}
		must(t, os.Symlink("target", link))
		file, err := Read(link)
		must(t, err)
		must(t, file.Replace([]byte("new")))

		now, err := Read(target)
		must(t, err)
		to, _ := os.Readlink(link)
		if left, _ := os.ReadDir(dir); string(now.Data) != "new" || now.info.Mode() != mode || to != "target" || len(left) != 2 {
			t.Errorf("dangling %v: %q, mode %v, link to %q, %d files", dangling, now.Data, now.info.Mode(), to, len(left))
		}
	}
}

func TestGivesUpIfChangedMeanwhile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	for _, theirs := range []string{"made", "made again"} {
		file, err := Read(path)
		must(t, err)
		must(t, os.WriteFile(path, []byte(theirs), 0o600))
		replaced, deleted := file.Replace([]byte("ours")), file.Delete()
		if data, _ := os.ReadFile(path); !errors.Is(replaced, ErrChanged) || !errors.Is(deleted, ErrChanged) || string(data) != theirs {
			t.Errorf("%v, %v, %q", replaced, deleted, data)
		}
	}
}

func TestRefusedFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, nil, 0o400))
	if file, _ := Read(path); file.Writable() == nil {
		t.Error("a read-only file is writable")
	}
	must(t, errors.Join(os.Chmod(path, 0o600), os.Truncate(path, MaxSize+1)))
	for _, path := range []string{path, filepath.Dir(path)} {
		if _, err := Read(path); err == nil {
			t.Errorf("%s was read", path)
		}
	}
}
