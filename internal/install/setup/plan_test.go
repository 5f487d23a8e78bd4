package setup

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"clarkcant/discovery"
	"clarkcant/internal/install/clients"
	"clarkcant/internal/sys/private"
	"clarkcant/internal/wire/rpc"
)

func TestSettingsOfAnEntry(t *testing.T) {
	u := newUser(t)
	target := u.target("cursor")
	u.wantArgs(u.install(target), "mcp")
	u.wantArgs(u.install(target, "--token", "one"), "mcp --url http://127.0.0.1:8765 --token-file OURS.token")
	u.wantArgs(u.install(target, "--data-dir", "~/d", "--deny-tool", "a", "--deny-tool", "b", "--read-only"),
		"mcp --url http://127.0.0.1:8765 --data-dir HOME/d --read-only --deny-tool a --deny-tool b")

	// The shell's node neither moves the entry nor lends it a token.
	u.variables = map[string]string{"CLARKCANT_URL": "https://other.example.com", "CLARKCANT_TOKEN": "two"}
	u.wantArgs(u.install(target, "--deny-tool", "c"), "mcp --url http://127.0.0.1:8765 --data-dir HOME/d --read-only --deny-tool c")
	u.wantArgs(u.install(u.target("zed")), "mcp --url https://other.example.com --token-file OURS.token")

	// --url moves it, and leaves the old node's credentials behind.
	u.variables = nil
	moved := u.install(u.target("zed"), "--url", "localhost:9/mcp")
	if u.wantArgs(moved, "mcp --url http://localhost:9"); moved.Deleted != nil {
		t.Errorf("deleted %q, which its backup names", moved.Deleted)
	}
}

func TestConfigFileTokenStaysWithItsNode(t *testing.T) {
	u := newUser(t)
	u.write(u.setup().Env.ConfigFile(), "url = 'localhost:9'\ntoken = 'one'\nheader = ['A: b']\n")
	u.wantArgs(u.install(u.target("zed")), "mcp")
	u.wantArgs(u.install(u.target("cursor"), "--url", "localhost:10"), "mcp --url http://localhost:10")
}

func TestPathThatAClientWouldExpand(t *testing.T) {
	u := newUser(t)
	u.refused(u.target("gemini"), "as a variable", "--data-dir", "~/a$b")
	u.refused(u.target("opencode"), "as a variable", "--data-dir", "~/{env:A}")
	u.wantArgs(u.install(u.target("codex"), "--data-dir", "~/a$b\"\\\n\x7fc"), filepath.ToSlash("mcp --data-dir HOME/a$b\"\\\n\x7fc"))
}

func TestSecretsAreSharedAndGoWithTheLastEntry(t *testing.T) {
	u := newUser(t)
	zed, project := u.target("zed"), Target{Client: u.target("cursor").Client, Path: filepath.Join(u.home, "elsewhere", "mcp.json")}
	files := u.install(zed, "--token", "one", "--header", "A: 1").Wrote
	u.install(project, "--token", "one", "--header", "B: 2")
	u.want(files[0], "one\n")
	u.want(files[1], "A: 1\nB: 2\n")
	if open, err := private.ReadableByOthers(files[0]); open || err != nil {
		t.Errorf("open to others: %v, %v", open, err)
	}

	stale := u.target("windsurf")
	u.write(stale.Path, `{"mcpServers": {"clarkcant": {"serverUrl": "http://127.0.0.1:8765/mcp", "headers": {"Authorization": "Bearer two"}}}}`)
	if _, err := u.setup().Install(stale); err == nil || !strings.Contains(err.Error(), "differs") {
		t.Errorf("an old entry's token replaced the shared one: %v", err)
	}

	if deleted := u.uninstall(zed).Deleted; deleted != nil {
		t.Errorf("deleted %q while a project uses it", deleted)
	}
	if deleted := u.uninstall(project).Deleted; !slices.Equal(deleted, files) || exists(files[0]) {
		t.Errorf("deleted %q, want %q", deleted, files)
	}
}

func TestUninstallKeepsSecretsThatAreNotOnlyOurs(t *testing.T) {
	u := newUser(t)
	target, own := u.target("zed"), filepath.Join(u.home, "token")
	u.write(own, "one")
	u.install(target, "--token-file", own)
	u.uninstall(target)
	u.want(own, "one")

	ours := u.install(target, "--token", "one").Wrote[0]
	_, err := u.setup("--token", "one").Print(clients.Other())
	u.must(err)
	u.uninstall(target)
	u.want(ours, "one\n")
}

func TestDataDirSearch(t *testing.T) {
	off := func(*discovery.Settings) error { return &rpc.Fault{Code: rpc.NotSent} }
	on := func(s *discovery.Settings) error {
		if token, _ := s.Token.Get(""); token != "right" {
			return &rpc.Fault{Code: rpc.BadToken}
		}
		return nil
	}
	const config = "# Mine.\r\nverbose = false # quiet\r\n"
	for _, tt := range []struct {
		name  string
		probe Probe
		yes   bool
		dir   string
	}{
		{"on", on, false, "clarkcant/.data"},
		{"off and confirmed", off, true, "work/.data"},
		{"off and declined", off, false, ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			u := newUser(t)
			u.write(filepath.Join(u.home, "work/.data/identity.json"), `{"localToken": "wrong"}`)
			u.write(filepath.Join(u.home, "clarkcant/.data/identity.json"), `{"localToken": "right"}`)
			u.write(u.setup().Env.ConfigFile(), config)
			s := u.setup()
			s.Probe, s.Confirm = tt.probe, func(string) bool { return tt.yes }
			change, err := s.Install(u.target("zed"))
			u.must(err)
			if u.wantArgs(change, "mcp"); tt.dir == "" {
				u.want(s.Env.ConfigFile(), config)
				return
			}
			u.want(s.Env.ConfigFile(), config+u.expandHome(`data-dir = "HOME/`+tt.dir+"\"\r\n"))
		})
	}
}

func TestNoDataDirSearchForARemoteNode(t *testing.T) {
	u := newUser(t)
	u.write(filepath.Join(u.home, "clarkcant/.data/identity.json"), `{"localToken": "right"}`)
	if dirs := DataDirs(u.setup("--url", "https://node.example.com").Shell, u.home, u.home); dirs != nil {
		t.Errorf("would try %q", dirs)
	}
}

func TestNoteOnAFoldersOwnEntry(t *testing.T) {
	u := newUser(t)
	target := u.target("claude-code")
	u.write(target.Path, `{"projects": {"`+filepath.ToSlash(u.setup().Dir)+`": {"mcpServers": {"clarkcant": {}}}}}`)
	if u.install(target); len(u.notes) != 1 || !strings.Contains(u.notes[0], "wins here") {
		t.Errorf("notes: %q", u.notes)
	}
}

func TestAConfigFileThatOnlyTheShellSeesMovesNoEntry(t *testing.T) {
	u := newUser(t)
	target := u.target("cursor")
	u.write(target.Path, `{"mcpServers": {"clarkcant": {"command": "clarkcant", "args": ["mcp", "--token", "one"]}}}`)
	u.variables["XDG_CONFIG_HOME"] = filepath.Join(u.home, "shell")
	u.write(u.setup().Env.ConfigFile(), "url = 'https://other.example.com'")
	u.wantArgs(u.install(target), "mcp --url http://127.0.0.1:8765 --token-file OURS.token")
}

func TestInterruptedQuestionWritesNothing(t *testing.T) {
	u := newUser(t)
	u.write(filepath.Join(u.home, "work/.data/identity.json"), `{"localToken": "right"}`)
	s, interrupt := u.setup(), make(chan struct{})
	s.Probe = func(*discovery.Settings) error { return &rpc.Fault{Code: rpc.NotSent} }
	s.Interrupted, s.Confirm = interrupt, func(string) bool { close(interrupt); return false }
	if _, err := s.Install(u.target("zed")); err == nil || exists(u.target("zed").Path) {
		t.Errorf("it went on: %v", err)
	}
}
