package configfile

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"

	"clarkcant/internal/sys/private"
)

var errAccessNotCopied = errors.New("a new file cannot be given the same owner and access")

// Replace puts data in the file's place, keeping its mode, owner, access list and
// any link to it. A new file is for its owner only.
//
// Renaming a new file over the old one is a single step, so it comes first. A file
// that cannot be swapped is overwritten: one with a hard link, one that is mounted
// by itself or lies in a closed folder, or one that a Windows program has open.
func (f *File) Replace(data []byte) error {
	target, err := followLinks(f.Path)
	if err != nil {
		return err
	}
	if !hardLinked(target) {
		err = private.Swap(target, data, func(next *os.File) error {
			if f.Exists() && copyAccess(next, target, f.info) != nil {
				return errAccessNotCopied
			}
			return f.unchanged()
		})
		_, refused := errors.AsType[private.Refused](err)
		cannotSwap := refused || errors.Is(err, errAccessNotCopied)
		if !cannotSwap || !f.Exists() {
			return err
		}
	}
	return f.overwrite(target, data)
}

// overwrite writes once and then cuts the file to length. Spaces cover the rest of
// a longer old text, so that the file parses between the two steps.
func (f *File) overwrite(target string, data []byte) error {
	file, err := os.OpenFile(target, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := f.unchanged(); err != nil {
		return err
	}
	padding := bytes.Repeat([]byte(" "), max(len(f.Data)-len(data), 0))
	_, err = file.WriteAt(append(bytes.Clone(data), padding...), 0)
	if err != nil {
		// The old text needs no new space, so it still fits on a full disk.
		data = f.Data
		_, _ = file.WriteAt(data, 0)
	}
	return errors.Join(err, file.Truncate(int64(len(data))), file.Sync())
}

// RemoveLeftovers deletes the half-written files that a killed run left beside path.
// No other run may be writing there.
func RemoveLeftovers(path string) {
	if target, err := followLinks(path); err == nil {
		private.RemoveLeftovers(filepath.Dir(target))
	}
}
