package compose

import (
	"fmt"
	"os"
	"os/exec"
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
		"app/web/index.ts ./a.py": "app/web/index.ts=1 ./a.py=a",
		"**/index.ts":             "index.ts=0 app/api/index.ts=2 app/web/index.ts=1 old/api/index.ts=3",
		"b.py *.py":               "b.py=b a.py=a",
		"**/[cd].py":              "lib/c.py=c",
		filepath.Join("lib", "*"): "lib/c.py=c",
		"[id].tsx":                "[id].tsx=id",
		"~/a.py":                  "~/a.py=a",
		"~/lib/*.py":              filepath.ToSlash(home) + "/lib/c.py=c",
	} {
		if got, err := namesAndTexts(strings.Fields(given)...); got != want {
			t.Errorf("%s gave %q, %v", given, got, err)
		}
	}
	files, _ := ReadFiles([]string{"stdin"})
	if message, _ := New("", files.Sources); message.Text != "stdin:\n```\ns\n```" {
		t.Errorf("a file named stdin is sent as %q", message.Text)
	}
}

func namesAndTexts(given ...string) (string, error) {
	files, err := ReadFiles(given)
	var got []string
	for _, source := range files.Sources {
		got = append(got, filepath.ToSlash(source.Name)+"="+source.Text)
	}
	return strings.Join(got, " "), err
}

func TestAPatternSkipsWhatGitIgnores(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	inFolderWith(t, map[string]string{
		"app/.gitignore": "node_modules/\n*.local.js\n", "app/a.js": "a", "app/key.local.js": "k", "app/kept.local.js": "t",
		"app/node_modules/m/m.js": "m", "app/new/b.js": "b", "app/new/deep/é 1.local.js": "k", "app/new/deep/c.js": "c",
		"app/inner/.gitignore": "secret.js\n", "app/inner/secret.js": "k", "app/inner/d.js": "d", "loose.js": "l",
	})
	for _, args := range []string{"init app", "init app/inner", "-C app add -f kept.local.js"} {
		if output, err := exec.Command("git", strings.Fields(args)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	for given, want := range map[string]string{
		"**/*.js":                   "loose.js=l app/a.js=a app/kept.local.js=t app/inner/d.js=d app/new/b.js=b app/new/deep/c.js=c",
		"app/new/deep/*":            "app/new/deep/c.js=c",
		"app/*.js app/key.local.js": "app/a.js=a app/kept.local.js=t app/key.local.js=k",
	} {
		if got, err := namesAndTexts(strings.Fields(given)...); got != want {
			t.Errorf("%s gave %q, %v", given, got, err)
		}
	}
	if files, _ := ReadFiles([]string{"**/*.js"}); fmt.Sprint(files.Notes) != "[**/*.js leaves out 4 file(s) that git ignores]" {
		t.Errorf("the notes are %q", files.Notes)
	}
	t.Chdir("app/node_modules")
	if _, err := ReadFiles([]string{"m/*.js"}); err == nil || !strings.Contains(err.Error(), "git ignores every file") {
		t.Errorf("in an ignored folder: %v", err)
	}
	t.Setenv("PATH", "")
	if _, err := ReadFiles([]string{"../*.js"}); err == nil || !strings.Contains(err.Error(), "cannot ask git") {
		t.Errorf("without git: %v", err)
	}
}

func TestALinkDoesNotBringWhatGitIgnores(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	inFolderWith(t, map[string]string{
		"app/.gitignore": "build/\nkey.js\nvendor\n", "app/src/a.js": "a", "app/key.js": "k", "app/build/out.js": "o", "shared/s.js": "s",
	})
	if output, err := exec.Command("git", "init", "app").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for link, target := range map[string]string{
		"app/src/alias.js": "../key.js", "app/src/built": "../build", "app/vendor": "../shared", "app/src/same.js": "a.js",
		"shortcut": "app", "sources": "app/src",
	} {
		if err := os.Symlink(filepath.FromSlash(target), link); err != nil {
			t.Skip(err)
		}
	}
	for given, want := range map[string]string{
		"app/**/*.js":      "app/src/a.js=a app/src/same.js=a",
		"sho*/**/*.js":     "shortcut/src/a.js=a shortcut/src/same.js=a",
		"shortcut/**/*.js": "shortcut/src/a.js=a shortcut/src/same.js=a",
		"app/src/alias.js": "app/src/alias.js=k",
	} {
		if got, err := namesAndTexts(given); got != want {
			t.Errorf("%s gave %q, %v", given, got, err)
		}
	}
	if runtime.GOOS == "windows" { // where .. leads back through the link
		return
	}
	linked, _ := filepath.Abs("sources")
	t.Chdir(linked)
	if got, err := namesAndTexts("../**/*.js"); got != "../src/a.js=a ../src/same.js=a" {
		t.Errorf("from a linked folder, the pattern gave %q, %v", got, err)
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
