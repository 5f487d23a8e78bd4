package private

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"clarkcant/internal/sys/files"
)

// createDraft makes an owner-only file that appears at path once giveName is called. If the
// process is killed before that, nothing is left. Not every file system can do this.
func createDraft(path string) (file *os.File, giveName func() error, err error) {
	if !files.Exists("/proc/self/fd") {
		return createNamed(path)
	}
	file, err = os.OpenFile(filepath.Dir(path), os.O_WRONLY|unix.O_TMPFILE, 0o600)
	if err != nil {
		return createNamed(path)
	}
	giveName = func() error {
		err := unix.Linkat(unix.AT_FDCWD, fmt.Sprint("/proc/self/fd/", file.Fd()), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
		if err != nil {
			return &os.PathError{Op: "create", Path: path, Err: err}
		}
		return nil
	}
	return file, giveName, nil
}
