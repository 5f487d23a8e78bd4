package harness

import (
	"os"
	"path/filepath"
	"testing"
)

// WriteFile writes a file that only its owner can read, and makes its folder if need be.
func WriteFile(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
