// Package private writes files that only their owner can read, on every system.
package private

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// Write replaces path with an owner-only file, and makes its folder if need be.
// A reader sees the old contents or the new, and others never see either.
func Write(path string, data []byte) error {
	folder, name := filepath.Dir(path), filepath.Base(path)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	file, err := Create(filepath.Join(folder, "."+name+"."+rand.Text()[:8]+".tmp"))
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return rename(file.Name(), path)
}
