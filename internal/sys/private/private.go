// Package private writes files whole, and so that only their owner can read them, on every system.
package private

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// tempPrefix and a number name the new version of a file until it takes the old one's place.
const tempPrefix = ".clarkcant-"

// Refused is a failure to make the new file or to rename it, as opposed to a failure to write, such as a full disk.
type Refused struct{ error }

func (e Refused) Unwrap() error { return e.error }

// Write replaces path with an owner-only file, and makes its folder if need be.
// A reader sees the old contents or the new, and others never see either.
func Write(path string, data []byte) error {
	return Swap(path, data, func(*os.File) error { return nil })
}

// Swap is Write with a last step, which may change who can use the new file or call the swap off.
func Swap(path string, data []byte, lastStep func(*os.File) error) error {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	temp := filepath.Join(folder, fmt.Sprintf("%s%010d", tempPrefix, rand.Uint32()))
	file, giveName, err := createDraft(temp)
	if err != nil {
		return Refused{err}
	}
	defer os.Remove(temp)
	defer file.Close()

	if _, err := file.Write(data); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	if err := lastStep(file); err != nil {
		return err
	}
	if err := giveName(); err != nil {
		return Refused{err}
	}
	if err := file.Close(); err != nil {
		return err
	}
	if err := rename(temp, path); err != nil {
		return Refused{err}
	}
	return nil
}

// createNamed is createDraft for a system on which a file has its name from the start.
func createNamed(path string) (file *os.File, giveName func() error, err error) {
	file, err = create(path)
	return file, func() error { return nil }, err
}

// RemoveLeftovers deletes the half-written files that a killed run left in folder. No other run may be writing there.
func RemoveLeftovers(folder string) {
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		if isTempName(file.Name()) && file.Type().IsRegular() {
			_ = os.Remove(filepath.Join(folder, file.Name()))
		}
	}
}

// isTempName leaves out short numbers, such as a year, with which a person may have named a file.
func isTempName(name string) bool {
	number, ours := strings.CutPrefix(name, tempPrefix)
	return ours && len(number) > 4 && strings.Trim(number, "0123456789") == ""
}
