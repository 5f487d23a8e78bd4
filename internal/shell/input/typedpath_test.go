package input

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

// inFolderWith makes the files in a new working folder, which is also the home folder, and returns that.
func inFolderWith(t *testing.T, names ...string) string {
	if runtime.GOOS == "windows" {
		t.Skip("the paths are written for Unix")
	}
	folder := t.TempDir()
	t.Chdir(folder)
	t.Setenv("HOME", folder)
	for _, name := range names {
		_ = os.MkdirAll(filepath.Dir(name), 0o700) // the write fails too
		if err := os.WriteFile(name, []byte("x"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestTypedPaths(t *testing.T) {
	inFolderWith(t, "my notes.md")
	t.Setenv("HOME", "/home")
	for typed, want := range map[string][]string{
		"my notes.md ":                     {"my notes.md"},
		"a.md\nb.md  ~/c.md":               {"a.md", "b.md", "/home/c.md"},
		`'/a b/c' "d e" f\ \(1\) `:         {"/a b/c", "d e", "f (1)"},
		`'it'\''s here' Bob's "Ann's a"`:   {"it's here", "Bob's", "Ann's a"},
		"Shot\\ at\\ 9.41\u202fAM.png":     {"Shot at 9.41\u202fAM.png"},
		"file:///a%20b/ch%C3%BA.md":        {"/a b/chú.md"},
		"file://localhost/a 'file:///b c'": {"/a", "/b c"},
		"file://elsewhere.invalid/a":       {"file://elsewhere.invalid/a"},
	} {
		if got := TypedPaths(typed); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
}

func TestABackslashIsNoEscapeOnWindows(t *testing.T) {
	got := splitWords(`C:\a\b.md "C:\My Files\" 'D:\x y'`, "windows")
	if want := []word{{`C:\a\b.md`, 0}, {`C:\My Files\`, 10}, {`D:\x y`, 25}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if got := splitWords(`my\ files`, "linux"); !slices.Equal(got, []word{{"my files", 0}}) {
		t.Errorf("elsewhere: got %v", got)
	}
}

func TestCompletePath(t *testing.T) {
	inFolderWith(t, "my docs/Bob's.md", "chú.md", "chù.md", ".hidden")
	for typed, want := range map[string][]string{
		"":           {"", "chù.md", "chú.md", "my docs/"},
		"c":          {"ch", "chù.md", "chú.md"},
		"a.md chú":   {"a.md chú.md "},
		`my\ `:       {`my\ docs/`},
		`"my docs/B`: {`my\ docs/Bob\'s.md `},
		"~/.":        {"~/.hidden "},
		"none/x":     {"none/x"},
	} {
		completed, choices := CompletePath(typed)
		if got := append([]string{completed}, choices...); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
}

func TestMentionedFiles(t *testing.T) {
	home := inFolderWith(t, "a b/c.png", "notes.md", "the")
	got := MentionedFiles("what's in the notes.md, (gone.md) or '~/a b/c.png'? and/or . /")
	if want := []string{"notes.md", filepath.Join(home, "a b/c.png")}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
