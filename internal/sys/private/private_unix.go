//go:build unix

package private

import "os"

// create makes an owner-only file for writing. It fails if path exists.
func create(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// ReadableByOthers reports whether the file's own permissions let another user read it.
func ReadableByOthers(path string) (bool, error) {
	info, err := os.Stat(path)
	if err != nil {
		return false, err
	}
	return info.Mode()&0o044 != 0, nil
}

func rename(from, to string) error { return os.Rename(from, to) }
