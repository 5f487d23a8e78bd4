package recent

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// machine gives the store as each terminal sees it; "" is a run without one.
func machine(t *testing.T) func(terminal string) Store {
	home := t.TempDir()
	return func(terminal string) Store {
		return Store{StateHome: home, Node: "http://node.test", Terminal: terminal}
	}
}

func set(t *testing.T, store Store, id string) {
	t.Helper()
	time.Sleep(20 * time.Millisecond) // longer than a tick of any system's clock
	if err := store.Set(id); err != nil {
		t.Fatal(err)
	}
}

func wantLast(t *testing.T, in func(string) Store, want map[string]string) {
	t.Helper()
	for terminal, id := range want {
		if got, err := in(terminal).Get(); got != id || err != nil {
			t.Errorf("in terminal %q, last is %q and not %q: %v", terminal, got, id, err)
		}
	}
}

func TestEachTerminalHasItsOwnLast(t *testing.T) {
	in := machine(t)
	set(t, in(""), "cron")
	wantLast(t, in, map[string]string{"": "cron", "new": ""})
	set(t, in("a"), "one")
	set(t, in("b"), "two")
	set(t, in(""), "cron again")
	wantLast(t, in, map[string]string{"a": "one", "b": "two", "new": "two", "": "cron again"})
	set(t, in("a"), "one")
	wantLast(t, in, map[string]string{"b": "two", "new": "one"})
}

func TestTheReleasedFormatOpens(t *testing.T) {
	in := machine(t)
	// The name is the start of: printf http://node.test | sha256sum
	path := filepath.Join(in("").StateHome, "clarkcant", "last", "f5f74fa5ae87dc3d675b282f")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte("old\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantLast(t, in, map[string]string{"": "old", "a": "old"})
	set(t, in("a"), "one")
	wantLast(t, in, map[string]string{"": "old", "b": "one"})
}

func TestWhichQuestionsWereMissed(t *testing.T) {
	in := machine(t)
	set(t, in("a"), "ours")
	for terminal, question := range map[string]string{"b": "seen", "": "mailed"} {
		if err := in(terminal).MarkShown("ours", question); err != nil {
			t.Fatal(err)
		}
	}
	set(t, in("a"), "ours")
	for question, want := range map[string]bool{"seen": false, "mailed": true, "later": true} {
		if got := in("a").Missed("ours", question); got != want {
			t.Errorf("%s: missed is %v", question, got)
		}
	}
	if in("a").Missed("the app's", "later") {
		t.Error("a question is missed in a conversation that was never used here")
	}
}

func TestTheStoreStopsGrowing(t *testing.T) {
	for _, varied := range []string{"terminal", "node"} {
		store := machine(t)("a")
		var counts []int
		for n := range kept + 20 {
			if varied == "node" {
				store.Node = fmt.Sprint(n)
			} else {
				store.Terminal = fmt.Sprint(n)
			}
			if err := store.Set(fmt.Sprint("conv_", n)); err != nil {
				t.Fatal(err)
			}
			if n == kept || n == kept+19 {
				count := 0
				_ = filepath.WalkDir(store.StateHome, func(string, fs.DirEntry, error) error { count++; return nil })
				counts = append(counts, count)
			}
		}
		if last, _ := store.Get(); counts[1] != counts[0] || last != fmt.Sprint("conv_", kept+19) {
			t.Errorf("with a new %s each time: %v files, and last is %q", varied, counts, last)
		}
	}
}
