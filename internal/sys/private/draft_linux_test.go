package private

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestARunThatIsKilledWhileWritingLeavesNoCopy(t *testing.T) {
	folder := t.TempDir()
	unnamed, err := os.OpenFile(folder, os.O_WRONLY|unix.O_TMPFILE, 0o600)
	if err != nil {
		t.Skip("this file system has no files without a name")
	}
	unnamed.Close()
	err = Swap(filepath.Join(folder, "token"), []byte("secret"), func(*os.File) error {
		if entries, _ := os.ReadDir(folder); len(entries) > 0 {
			t.Errorf("the folder holds %v", entries)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
