package configfile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"clarkcant/internal/wire/problem"
)

// MaxSize is the largest file that is read.
const MaxSize = 32 << 20

// ErrChanged says that another program wrote the file after it was read.
var ErrChanged = problem.Newf("another program changed it meanwhile").Fixf("Close that program and try again")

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
	case info.IsDir():
		return nil, problem.Newf("it is a folder").Fixf("Move it away; Docker makes one when it mounts a file that is missing")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > MaxSize:
		return nil, problem.Newf("it is larger than %d MiB", MaxSize>>20).Fixf("Add the entry by hand, from `clarkcant install --print`")
	}
	data, err := os.ReadFile(path)
	return &File{Path: path, Data: data, info: info}, err
}

// Exists reports whether there was a file to read.
func (f *File) Exists() bool { return f.info != nil }

// Writable refuses a file that its owner has protected.
func (f *File) Writable() error {
	if f.Exists() && f.info.Mode().Perm()&0o200 == 0 {
		return problem.Newf("it is read-only").Fixf("Make it writable, or add the entry where the file is made, from `clarkcant install --print`")
	}
	return nil
}

// Delete removes the file, but not a link to it. It refuses one that has another name.
func (f *File) Delete() error {
	target, err := followLinks(f.Path)
	if err != nil {
		return err
	}
	if err := f.unchanged(); err != nil {
		return err
	}
	if hardLinked(target) {
		return errors.New("it has a hard link")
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
