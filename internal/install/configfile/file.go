package configfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// MaxSize is the largest file that is read.
const MaxSize = 32 << 20

// ErrChanged says that another program wrote the file after it was read.
var ErrChanged = errors.New("another program changed it meanwhile; close that program and try again")

// File is a file as it was when read.
type File struct {
	Path string
	Data []byte
	// info is nil if the file is missing.
	info fs.FileInfo
}

// Read returns the file at path. A missing one reads as empty.
func Read(path string) (*File, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &File{Path: path}, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > MaxSize:
		return nil, fmt.Errorf("it is larger than %d MiB; use install --print and edit it by hand", MaxSize>>20)
	}
	data, err := os.ReadFile(path)
	return &File{Path: path, Data: data, info: info}, err
}

// Exists reports whether there was a file to read.
func (f *File) Exists() bool { return f.info != nil }

// Writable refuses a file that its owner has protected.
func (f *File) Writable() error {
	if f.Exists() && f.info.Mode().Perm()&0o200 == 0 {
		return errors.New("it is read-only; make it writable and try again")
	}
	return nil
}

// Replace puts data in the file's place in one step, keeping its mode, its owner
// and any link to it. A new file is for its owner only.
func (f *File) Replace(data []byte) error {
	target, err := followLinks(f.Path)
	if err != nil {
		return err
	}
	return writeAtomically(target, data, func(temp *os.File) error {
		if f.Exists() {
			if err := errors.Join(copyOwner(temp, f.info), temp.Chmod(f.info.Mode())); err != nil {
				return err
			}
		}
		return f.unchanged()
	})
}

// Delete removes the file, but not a link to it.
func (f *File) Delete() error {
	target, err := followLinks(f.Path)
	if err != nil {
		return err
	}
	if err := f.unchanged(); err != nil {
		return err
	}
	return os.Remove(target)
}

func (f *File) unchanged() error {
	now, err := Read(f.Path)
	if err == nil && (now.Exists() != f.Exists() || !bytes.Equal(now.Data, f.Data)) {
		return ErrChanged
	}
	return err
}

// WritePrivate writes a file of our own, for its owner only, in one step.
func WritePrivate(path string, data []byte) error {
	return writeAtomically(path, data, func(*os.File) error { return nil })
}

// writeAtomically calls ready just before the new file takes path's place.
func writeAtomically(path string, data []byte, ready func(temp *os.File) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".clarkcant-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Sync(), ready(temp), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

// followLinks is filepath.EvalSymlinks for a file that may not exist yet.
func followLinks(path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return target, err
	}
	next, notLink := os.Readlink(path)
	if notLink != nil {
		return path, nil //nolint:nilerr // a plain missing file is made where it is
	}
	if !filepath.IsAbs(next) {
		dir, err := filepath.EvalSymlinks(filepath.Dir(path))
		if err != nil {
			return "", err
		}
		next = filepath.Join(dir, next)
	}
	return followLinks(next)
}
