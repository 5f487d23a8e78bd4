package setup

import (
	"path/filepath"
	"strings"
	"testing"

	"clarkcant/discovery"
	"clarkcant/internal/sys/files"
)

func TestSettingsOfAnEntry(t *testing.T) {
	u := newUser(t)
	target := u.target("cursor")
	u.wantArgs(u.install(target), "mcp")
	u.wantArgs(u.install(target, "--token", "one"), "mcp --node 127-0-0-1-8765")
	u.wantArgs(u.install(target, "--data-dir", "~/d", "--deny-tool", "a", "--deny-tool", "b", "--read-only"),
		"mcp --node 127-0-0-1-8765-2 --read-only --deny-tool a --deny-tool b")
	u.write(filepath.Join(u.home, "d", "identity.json"), `{"localToken": "of-d"}`)
	u.wantGets("cursor", "http://127.0.0.1:8765 of-d []")

	// The shell's node neither moves the entry nor lends it a token.
	u.variables = map[string]string{"CLARKCANT_URL": "https://other.example.com", "CLARKCANT_TOKEN": "two"}
	if change := u.install(target); change.Action != Unchanged || change.Wrote != nil {
		t.Errorf("%+v", change)
	}
	u.wantArgs(u.install(u.target("zed")), "mcp --node other-example-com")

	// --url moves it, and leaves the old node's credentials behind.
	u.variables = nil
	u.wantArgs(u.install(u.target("zed"), "--url", "https://other.example.com/mcp"), "mcp --node other-example-com")
	u.wantArgs(u.install(u.target("zed"), "--url", "localhost:9/mcp"), "mcp --node localhost-9")
	u.wantGets("zed", "http://localhost:9  []")
}

func TestAnEntryKeepsWhatConfigFileSaysToo(t *testing.T) {
	u := newUser(t)
	target := u.target("cursor")
	u.install(target, "--read-only")
	u.write(u.setup().Env.ConfigFile(), "read-only = true")
	u.install(target)
	u.write(u.setup().Env.ConfigFile(), "")
	if !u.settingsOf("cursor").Get("read-only").On() {
		t.Error("the entry has every tool")
	}
}

func TestDenialsAddUp(t *testing.T) {
	u := newUser(t)
	u.install(u.target("cursor"), "--deny-tool", "a")
	u.wantArgs(u.install(u.target("cursor"), "--deny-tool", "b"), "mcp --deny-tool a --deny-tool b")
	if change := u.install(u.target("cursor"), "--deny-tool", "a"); change.Action != Unchanged {
		t.Errorf("a denial that it has changed it: %q", change.Edits)
	}
}

func TestConfigFileTokenStaysWithItsNode(t *testing.T) {
	u := newUser(t)
	u.write(u.setup().Env.ConfigFile(), "url = 'localhost:9'\ntoken = 'one'\nheader = ['A: b']\n")
	u.wantArgs(u.install(u.target("zed")), "mcp")
	u.wantArgs(u.install(u.target("cursor"), "--url", "localhost:10"), "mcp --node localhost-10")
	u.wantGets("cursor", "http://localhost:10  []")
	if header := u.settingsOf("cursor").Header; len(header) > 0 {
		t.Errorf("it gets %v", header)
	}
}

func TestTextThatAClientWouldExpand(t *testing.T) {
	u := newUser(t)
	u.refused(u.target("gemini"), "as a variable", "--allow-tool", "a$b")
	u.refused(u.target("opencode"), "as a variable", "--allow-tool", "{env:A}")
	u.refused(u.target("cursor"), "not valid UTF-8", "--deny-tool", "\xff")
	u.wantArgs(u.install(u.target("codex"), "--allow-tool", "a$b\"\\\n\x7fc"), filepath.ToSlash("mcp --allow-tool a$b\"\\\n\x7fc"))
}

func TestDataDirSearch(t *testing.T) {
	const config = "# Mine.\r\nverbose = false # quiet\r\n"
	for _, tt := range []struct {
		name, url, right, saved string
	}{
		{"a checkout here", "localhost:9", "work/.data", "work/.data"},
		{"a checkout in the home", "localhost:9", "clarkcant/.data", "clarkcant/.data"},
		{"the default folder", "localhost:9", ".clarkcant", ""},
		{"a remote node", "node.example.com", "work/.data", ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			u := newUser(t)
			for _, dir := range []string{".clarkcant", "work/.data", "clarkcant/.data"} {
				u.write(filepath.Join(u.home, dir, "identity.json"), `{"localToken": "`+dir+`"}`)
			}
			before := "url = '" + tt.url + "'\r\n" + config
			u.write(u.setup().Env.ConfigFile(), before)
			u.node = nodeAccepting(tt.right)
			if tt.url == "node.example.com" {
				u.refused(u.target("zed"), "there is no token")
			} else {
				u.wantArgs(u.install(u.target("zed")), "mcp")
				u.wantGets("zed", "http://localhost:9 "+tt.right+" []")
			}
			if tt.saved != "" {
				before += u.expandHome(`data-dir = "HOME/` + tt.saved + "\"\r\n")
			}
			u.want(u.setup().Env.ConfigFile(), before)
		})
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
	u.wantArgs(u.install(target), "mcp --node 127-0-0-1-8765")
}

func TestAnInterruptedProbeWritesNothing(t *testing.T) {
	u := newUser(t)
	s, interrupt := u.setup("--token", "one"), make(chan struct{})
	s.Interrupted, s.Probe = interrupt, func(*discovery.Settings) error { close(interrupt); return nodeOff(nil) }
	if _, err := s.installAll(u.target("zed")); err == nil || files.Exists(u.target("zed").Path) || s.Env.NodeNames() != nil {
		t.Errorf("it went on: %v", err)
	}
}
