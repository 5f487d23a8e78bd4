package private

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestWriteReplacesAFileThatOthersCouldRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "token")
	for _, text := range []string{"the first", "second"} {
		if err := Write(path, []byte(text)); err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(path); string(got) != text {
			t.Errorf("read %q, %v", got, err)
		}
		if readable, err := ReadableByOthers(path); readable || err != nil {
			t.Errorf("others can read it: %v, %v", readable, err)
		}
		if err := letEveryoneRead(path); err != nil {
			t.Fatal(err)
		}
		if readable, err := ReadableByOthers(path); !readable {
			t.Errorf("a shared file counts as private: %v", err)
		}
	}
	if _, err := create(path); !errors.Is(err, fs.ErrExist) {
		t.Errorf("creating it again gave %v", err)
	}
}

func TestAFailedWriteLeavesNoCopy(t *testing.T) {
	folder := t.TempDir()
	if err := os.MkdirAll(filepath.Join(folder, "taken", "inside"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := Write(filepath.Join(folder, "taken"), []byte("secret")); err == nil {
		t.Error("a folder was replaced")
	}
	if entries, _ := os.ReadDir(folder); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}
