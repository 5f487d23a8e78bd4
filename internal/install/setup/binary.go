package setup

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// StablePath returns an absolute path to the running binary that survives
// upgrades. Package managers move the file and keep a link, so a link on PATH,
// or the one that started it, is better than the file's own path.
func StablePath(executable, invoked, searchPath string) (string, error) {
	if temporary(executable) {
		return "", errors.New("this binary is a temporary one from `go run`, so a client could not start it later; run `go install ./cmd/clarkcant`, then `clarkcant install`")
	}
	self, err := os.Stat(executable)
	if err != nil {
		return "", err
	}
	var candidates []string
	for _, dir := range filepath.SplitList(searchPath) {
		if filepath.IsAbs(dir) {
			candidates = append(candidates, filepath.Join(dir, filepath.Base(invoked)), filepath.Join(dir, filepath.Base(executable)))
		}
	}
	if link, err := filepath.Abs(invoked); err == nil {
		candidates = append(candidates, link)
	}
	for _, path := range candidates {
		if info, err := os.Stat(path); err == nil && os.SameFile(self, info) {
			return path, nil
		}
	}
	return executable, nil
}

// isThisBinary recognises the running binary under whatever name the user gave it.
func isThisBinary(path string) bool {
	executable, _ := os.Executable()
	self, selfErr := os.Stat(executable)
	other, otherErr := os.Stat(path)
	return selfErr == nil && otherErr == nil && os.SameFile(self, other)
}

// temporary recognises go-build123/b001/exe/name, and the build cache's <hash>-d/name.
func temporary(executable string) bool {
	dir := filepath.Dir(executable)
	hash, cached := strings.CutSuffix(filepath.Base(dir), "-d")
	return cached && len(hash) == 64 || filepath.Base(dir) == "exe" && strings.Contains(dir, "go-build")
}
