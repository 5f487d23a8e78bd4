package configfile

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// tempPrefix and a number name the new version of a file until it takes the old one's place.
const tempPrefix = ".clarkcant-"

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
		err = f.swap(target, data)
		if _, refused := errors.AsType[swapRefused](err); !refused || !f.Exists() {
			return err
		}
	}
	return f.overwrite(target, data)
}

// swapRefused is a failure that overwriting may avoid, which a full disk is not.
type swapRefused struct{ error }

func (e swapRefused) Unwrap() error { return e.error }

func (f *File) swap(target string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(target), tempPrefix)
	if err != nil {
		return swapRefused{err}
	}
	defer os.Remove(temp.Name())
	defer temp.Close()
	if f.Exists() {
		if err := copyAccess(temp, target, f.info); err != nil {
			return swapRefused{err}
		}
	}
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if err := f.unchanged(); err != nil {
		return err
	}
	if err := os.Rename(temp.Name(), target); err != nil {
		return swapRefused{err}
	}
	return nil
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
	if _, err = file.WriteAt(append(bytes.Clone(data), padding...), 0); err != nil {
		// The old text needs no new space, so it still fits on a full disk.
		data = f.Data
		_, _ = file.WriteAt(data, 0)
	}
	return errors.Join(err, file.Truncate(int64(len(data))), file.Sync())
}

// RemoveLeftovers deletes the half-written files that a killed run left beside path.
// No other run may be writing there.
func RemoveLeftovers(path string) {
	target, err := followLinks(path)
	if err != nil {
		return
	}
	files, _ := os.ReadDir(filepath.Dir(target))
	for _, file := range files {
		number, ours := strings.CutPrefix(file.Name(), tempPrefix)
		if ours && len(number) > 4 && strings.Trim(number, "0123456789") == "" && file.Type().IsRegular() {
			_ = os.Remove(filepath.Join(filepath.Dir(target), file.Name()))
		}
	}
}
