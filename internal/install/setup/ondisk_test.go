package setup

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"clarkcant/discovery"
	"clarkcant/internal/install/configfile"

	"clarkcant/internal/sys/files"
	"golang.org/x/text/encoding/unicode"
)

func TestHardLinkStaysWhole(t *testing.T) {
	u := newUser(t)
	target, other := u.target("cursor"), filepath.Join(u.home, "dotfiles.json")
	u.write(target.Path, "{}\n")
	u.must(os.Link(target.Path, other))
	u.install(target)
	if u.want(other, u.read(target.Path)); u.entry(target) == nil {
		t.Error("there is no entry")
	}
	u.uninstall(target)
	u.want(other, "{}\n")
}

// Windows cannot rename over, or delete, a file that is open.
func TestFileThatAClientHasOpen(t *testing.T) {
	u := newUser(t)
	target := u.target("cursor")
	u.install(target)
	file, err := os.Open(target.Path)
	u.must(err)
	defer file.Close()
	u.install(target, "--read-only")
	if !strings.Contains(u.read(target.Path), "--read-only") {
		t.Error("it was not changed")
	}
	if u.uninstall(target); u.entry(target) != nil {
		t.Error("the entry is left")
	}
}

func TestAFileThatItsClientSavesMeanwhile(t *testing.T) {
	u := newUser(t)
	target, s := u.target("cursor"), u.setup()
	s.Check = func(*discovery.Settings) error { u.write(target.Path, "{}"); return nil }
	if _, err := s.installAll(target); !errors.Is(err, configfile.ErrChanged) {
		t.Fatalf("got %v", err)
	}
	u.want(target.Path, "{}")
}

func TestInstallsAtOnceLoseNothing(t *testing.T) {
	u := newUser(t)
	target := u.target("cursor")
	var runs sync.WaitGroup
	for _, args := range [][]string{{"--read-only"}, {"--verbose"}, {"--sequential"}, {"--deny-tool", "a"}, {"--assist", "off"}} {
		s := u.setup(args...)
		s.Note = t.Logf
		runs.Go(func() {
			if _, err := s.installAll(target); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	u.wantArgs(&Change{Entry: u.entry(target)}, "mcp --assist off --sequential --read-only --deny-tool a --verbose")
}

func TestLeftoversOfAKilledRun(t *testing.T) {
	u := newUser(t)
	target := u.target("claude-code")
	leftovers := []string{filepath.Join(u.home, ".clarkcant-1234567890"), u.setup().record("another client's file", ".clarkcant-0000012345")}
	leftovers = append(leftovers, filepath.Join(u.setup().Env.NodesFolder(), ".clarkcant-0000012345"))
	own := []string{filepath.Join(u.home, ".clarkcant-notes"), filepath.Join(u.home, ".clarkcant-2026")}
	for _, path := range append(own, leftovers...) {
		u.write(path, "text")
	}
	u.uninstall(target)
	for _, path := range leftovers {
		if files.Exists(path) {
			t.Errorf("%s is left", path)
		}
	}
	for _, path := range own {
		u.want(path, "text")
	}
}

func TestClaudeDesktopLosesItsByteOrderMark(t *testing.T) {
	utf16 := func(text string) string {
		text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return text
	}
	for _, mark := range []func(string) string{func(text string) string { return "\ufeff" + text }, utf16} {
		u := newUser(t)
		target := u.target("claude-desktop")
		u.write(target.Path, `{"é": 1}`)
		u.install(target)
		clean := u.read(target.Path)
		u.write(target.Path, mark(clean))
		if contents, _ := target.Read(); contents.Unreadable == "" {
			t.Error("the mark is not reported")
		}
		if change := u.install(target); len(change.Edits) != 1 || !strings.Contains(change.Edits[0], "cannot read") {
			t.Errorf("edits: %q", change.Edits)
		}
		u.want(target.Path, clean)
	}
}

func TestFlatpak(t *testing.T) {
	u := newUser(t)
	file := filepath.Join(u.home, ".var/app/dev.zed.Zed/config/zed/settings.json")
	u.write(file, "{}")
	s := u.setup()
	found := Found(s.Machine, s.Dir, false)
	if len(found) != 1 || found[0].Path != file {
		t.Fatalf("found %+v", found)
	}
	u.refused(found[0], "Copy it to ~/.local/bin")

	s.Command = filepath.Join(u.home, ".local", "bin", "clarkcant")
	u.write(s.Command, "")
	change, err := s.installAll(found[0])
	if u.must(err); change.Entry.env["XDG_CONFIG_HOME"] != s.Env.ConfigHome || change.Entry.env["XDG_STATE_HOME"] != s.Env.StateHome {
		t.Errorf("its variables are %v", change.Entry.env)
	}

	u.write(filepath.Join(u.home, ".config/zed/settings.json"), "{}")
	if found := Found(s.Machine, s.Dir, false); len(found) != 2 {
		t.Errorf("with both kinds, found %+v", found)
	}
}

func TestSudoWritesNothingForAnotherUser(t *testing.T) {
	u := newUser(t)
	target := u.target("cursor")
	u.write(target.Path, "{}")
	_ = os.Chown(u.home, 1000, 1000) // only root's home would be root's
	s := u.setup("--token", "one")
	s.SudoUser = "kim"
	_, installErr := s.installAll(target)
	_, printErr := s.Print(target.Client)
	_, uninstallErr := s.Uninstall(target, Selection{})
	for _, err := range []error{installErr, printErr, uninstallErr} {
		if err == nil || !strings.Contains(err.Error(), "without sudo") || files.Exists(s.Env.StateHome) {
			t.Errorf("got %v", err)
		}
	}
}

func TestOpencodeFileWithComments(t *testing.T) {
	u := newUser(t)
	plain := u.target("opencode").Path
	u.write(plain+"c", "{} // Mine.")
	u.install(u.target("opencode"))
	if files.Exists(plain) {
		t.Error("a second file was made")
	}
	u.write(plain, "{}")
	u.uninstall(u.target("opencode"))
	u.want(plain+"c", "{} // Mine.")
}
