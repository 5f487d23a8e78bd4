package compose

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// inFolderWith moves the test to a new folder with these files.
func inFolderWith(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for path, content := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWhichFilesAreSentAndTheirNames(t *testing.T) {
	inFolderWith(t, map[string]string{
		"index.ts": "0", "app/web/index.ts": "1", "app/api/index.ts": "2", "old/api/index.ts": "3",
		"a.py": "a", "b.py": "b", "__init__.py": "", "lib/c.py": "c", "[id].tsx": "id", "i.tsx": "i", "stdin": "s",
		"lib/.env": "secret", ".venv/d.py": "d",
	})
	home, _ := os.Getwd()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for given, want := range map[string]string{
		"app/web/index.ts a.py":             "index.ts=1 a.py=a",
		"app/web/index.ts app/api/index.ts": "web/index.ts=1 api/index.ts=2",
		"**/index.ts":                       "index.ts=0 app/api/index.ts=2 web/index.ts=1 old/api/index.ts=3",
		"b.py *.py ./b.py":                  "b.py=b __init__.py= a.py=a",
		"**/[cd].py":                        "c.py=c",
		filepath.Join("lib", "*"):           "c.py=c",
		"[id].tsx":                          "[id].tsx=id",
		"~/lib/*.py":                        "c.py=c",
	} {
		sources, err := ReadFiles(strings.Fields(given))
		var got []string
		for _, source := range sources {
			got = append(got, source.Name+"="+source.Text)
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s gave %q, %v", given, got, err)
		}
	}
	sources, _ := ReadFiles([]string{"stdin"})
	if message, _ := New("", sources); message.Text != "stdin:\n```\ns\n```" {
		t.Errorf("a file named stdin is sent as %q", message.Text)
	}
}

func TestWhatCannotBeSentIsNamed(t *testing.T) {
	inFolderWith(t, map[string]string{
		"latin.txt": "fine\nh\xe0\n", "a.zip": "PK\x03\x04\x00\x00", "crash.log": "up\n\x00\x00up\n", "empty.txt": "\n",
		"big.png": png + strings.Repeat("x", 25<<20), "src/a": "a",
	})
	for path, want := range map[string]string{
		"latin.txt": "latin.txt is not UTF-8 text (line 2)",
		"a.zip":     "is not UTF-8 text, a PDF, or",
		"crash.log": "crash.log has a zero byte on line 2",
		"empty.txt": "empty.txt is empty",
		"big.png":   "big.png is 25.1 MiB, and the node takes 25 MiB",
		"src":       "src is a folder",
		"*.rs":      "no file matches *.rs",
		"none.txt":  "cannot read none.txt",
	} {
		if _, err := ReadFiles([]string{path}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestTooMuchIsRefusedBeforeItIsRead(t *testing.T) {
	files := map[string]string{}
	for n := range 12 {
		files[fmt.Sprint(n, ".png")] = png + strings.Repeat("x", 1<<20)
		files[fmt.Sprint(n, ".log")] = strings.Repeat("x", 1<<20)
	}
	inFolderWith(t, files)
	for pattern, want := range map[string]string{"*.png": "needs 12 attachments", "*.log": "256 KiB of text"} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := ReadFiles([]string{pattern})
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), want) || used > 1<<20 {
			t.Errorf("%s took %d bytes: %v", pattern, used, err)
		}
	}
}
