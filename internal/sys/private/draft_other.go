//go:build !linux

package private

import "os"

func createDraft(path string) (file *os.File, giveName func() error, err error) {
	return createNamed(path)
}
