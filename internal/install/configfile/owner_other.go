//go:build !unix

package configfile

import (
	"io/fs"
	"os"
)

// copyOwner has nothing to do: a new file inherits its folder's access rules.
func copyOwner(*os.File, fs.FileInfo) error { return nil }
