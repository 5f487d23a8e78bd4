package setup

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"clarkcant/discovery"
)

// releasedUser has the files that the first release wrote, moved to a home of this test's.
func releasedUser(t *testing.T) *user {
	u := newUser(t)
	archive, err := txtar.ParseFile(filepath.Join("testdata", "released-home.txtar"))
	u.must(err)
	// A folder of backups is named after a hash of its file's path.
	var renames []string
	for _, file := range archive.Files {
		if strings.HasSuffix(file.Name, "/path!") {
			old := strings.TrimSpace(string(file.Data))
			before, after := sha256.Sum256([]byte(old)), sha256.Sum256([]byte(u.moved(old)))
			renames = append(renames, fmt.Sprintf("%x", before[:6]), fmt.Sprintf("%x", after[:6]))
		}
	}
	for _, file := range archive.Files {
		name, isPath := strings.CutSuffix(strings.NewReplacer(renames...).Replace(file.Name), "!")
		text := u.expandHome(strings.ReplaceAll(string(file.Data), "/home/user/.local/", "HOME/"))
		if isPath {
			text = u.moved(strings.TrimSpace(string(file.Data)))
		}
		u.write(u.moved("/home/user/"+name), text)
	}
	return u
}

func (u *user) moved(path string) string {
	return filepath.Join(u.home, strings.TrimPrefix(strings.TrimPrefix(path, "/home/user/"), ".local/"))
}

// gets sums up what an entry would start the bridge with.
func (u *user) gets(client string) string {
	u.Helper()
	s, err := u.entry(u.target(client)).Settings(u.setup().Env)
	u.must(err)
	denied := slices.Sorted(slices.Values(s.Get(discovery.KeyDenyTool).Values))
	return fmt.Sprintf("%s %s %v %v %v %v", s.Address, tokenOf(s), s.Header["X-Key"], denied, s.AnswerWithin, s.Get(discovery.KeyReadOnly).On())
}

func TestReleasedEntriesWorkBeforeAndAfterAnUpgrade(t *testing.T) {
	u := releasedUser(t)
	want := map[string]string{
		"cursor": "http://localhost:9000 config-token [config-header] [stop_all_work] 30s false",
		"codex":  "http://localhost:9000 config-token [config-header] [stop_all_work] 30s true",
		"zed":    "http://localhost:9100 other-token [] [read_inbox stop_all_work] 30s false",
	}
	check := func(when string) {
		for client, settings := range want {
			if got := u.gets(client); got != settings {
				t.Errorf("%s, %s gets %q, want %q", when, client, got, settings)
			}
		}
	}
	check("before")

	cursor := u.install(u.target("cursor"))
	u.wantArgs(cursor, "mcp")
	u.wantNote("no longer repeats")
	check("halfway")
	codex := u.install(u.target("codex"))
	u.wantArgs(codex, "mcp --read-only")
	if zed := u.install(u.target("zed")); zed.Action != Unchanged || len(cursor.Deleted) != 0 || len(codex.Deleted) != 2 {
		t.Errorf("zed was %s; the copies of the secrets went with %q and %q", zed.Action, cursor.Deleted, codex.Deleted)
	}
	check("after")

	u.write(u.setup().Env.ConfigFile(), "url = 'localhost:9000'\ntoken = 'rotated'\ndeny-tool = ['ask_clark']")
	if got := u.gets("cursor"); got != "http://localhost:9000 rotated [] [ask_clark] 0s false" {
		t.Errorf("after a change to config.toml, cursor gets %q", got)
	}
}

func TestReleasedRecordsUndoTheInstall(t *testing.T) {
	u := releasedUser(t)
	for _, client := range []string{"cursor", "codex", "zed"} {
		u.uninstall(u.target(client))
	}
	u.want(u.target("cursor").Path, "{\n  // Mine.\n  \"mcpServers\": { }\n}\n")
	if left, _ := filepath.Glob(filepath.Join(u.home, "state", "clarkcant", "nodes", "*")); left != nil || exists(u.target("codex").Path) || exists(u.target("zed").Path) {
		t.Errorf("a file that install made is left; secrets: %q", left)
	}
}
