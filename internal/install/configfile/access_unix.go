//go:build unix

package configfile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"clarkcant/internal/wire/problem"

	"golang.org/x/sys/unix"
)

// copyAccess gives to the owner, group and mode of the file at path.
func copyAccess(to *os.File, path string, from fs.FileInfo) error {
	if _, err := unix.Getxattr(path, "system.posix_acl_access", nil); err == nil {
		return errors.New("it has an access list")
	}
	owner := from.Sys().(*syscall.Stat_t)
	return errors.Join(to.Chown(int(owner.Uid), int(owner.Gid)), to.Chmod(from.Mode()))
}

func hardLinked(path string) bool {
	var stat unix.Stat_t
	return unix.Stat(path, &stat) == nil && stat.Nlink > 1
}

// OwnedByRoot reports whether path belongs to root.
func OwnedByRoot(path string) bool {
	var stat unix.Stat_t
	return unix.Stat(path, &stat) == nil && stat.Uid == 0
}

// Obstacle explains why the system refused to read or write path, or returns err.
func Obstacle(path string, err error) error {
	switch {
	case errors.Is(err, syscall.EROFS):
		return problem.Newf("it is on a read-only file system").Fixf("Add the entry where the file comes from, with `clarkcant install --print`")
	case errors.Is(err, fs.ErrPermission) && OwnedByRoot(path):
		return problem.Newf("it belongs to root, perhaps from a run with sudo").Fixf("Take it back with `sudo chown \"$USER\"` and its path, then try again")
	case errors.Is(err, fs.ErrPermission):
		return problem.Newf("you may not use it or its folder").Fixf("Check who owns them with `ls -ld`, then try again")
	}
	return err
}
