//go:build unix

package configfile

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner keeps a file that root edits for a user from becoming root's.
func copyOwner(to *os.File, from fs.FileInfo) error {
	owner := from.Sys().(*syscall.Stat_t)
	err := to.Chown(int(owner.Uid), int(owner.Gid))
	if int(owner.Uid) == os.Geteuid() {
		return nil // only the group can have failed, if the user has left it
	}
	return err
}
