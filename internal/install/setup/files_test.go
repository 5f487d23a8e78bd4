package setup

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/configfile"
	"clarkcant/internal/sys/files"
	"clarkcant/internal/sys/private"
)

var update = flag.Bool("update", false, "rewrite the after files in testdata")

// systems gives each client's file on Linux, macOS and Windows, and how an
// editor of that system saves it.
var systems = []struct {
	os    string
	save  func(string) string
	files map[string]string
}{
	{"linux", func(text string) string { return text }, map[string]string{
		"claude-desktop": ".config/Claude/claude_desktop_config.json",
		"vscode":         ".config/Code/User/mcp.json",
		"devin":          ".config/devin/mcp_config.json",
		"zed":            ".config/zed/settings.json",
	}},
	{"darwin", func(text string) string { return text }, map[string]string{
		"claude-desktop": "Library/Application Support/Claude/claude_desktop_config.json",
		"vscode":         "Library/Application Support/Code/User/mcp.json",
		"devin":          ".config/devin/mcp_config.json",
		"zed":            ".config/zed/settings.json",
	}},
	{"windows", func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }, map[string]string{
		"claude-desktop": "AppData/Roaming/Claude/claude_desktop_config.json",
		"vscode":         "AppData/Roaming/Code/User/mcp.json",
		"devin":          "AppData/Roaming/devin/mcp_config.json",
		"zed":            "AppData/Roaming/Zed/settings.json",
	}},
}

var everywhere = map[string]string{
	"cursor": ".cursor/mcp.json", "claude-code": ".claude.json", "windsurf": ".codeium/windsurf/mcp_config.json",
	"codex": ".codex/config.toml", "gemini": ".gemini/settings.json", "copilot": ".copilot/mcp-config.json",
	"opencode": ".config/opencode/opencode.json", "cline": ".cline/data/settings/cline_mcp_settings.json",
	"antigravity": ".gemini/config/mcp_config.json", "lm-studio": ".lmstudio/mcp.json", "kiro": ".kiro/settings/mcp.json",
}

// expandHome writes the user's home, as this system spells it, into each quoted path that begins with HOME.
func (u *user) expandHome(text string) string {
	return regexp.MustCompile(`"HOME/[^"]*"`).ReplaceAllStringFunc(text, func(quoted string) string {
		return configfile.Inline(configfile.String(filepath.Join(u.home, strings.Trim(quoted, `"`)[len("HOME"):])))
	})
}

func TestBeforeAndAfter(t *testing.T) {
	for _, client := range clients.Editable() {
		golden := filepath.Join("testdata", client.Name+".txtar")
		archive, err := txtar.ParseFile(golden)
		if err != nil {
			t.Fatal(err)
		}
		for i := 0; i < len(archive.Files); i += 2 {
			name, before, after := filepath.Dir(archive.Files[i].Name), archive.Files[i], &archive.Files[i+1]
			for _, system := range systems {
				t.Run(client.Name+"/"+name+"/"+system.os, func(t *testing.T) {
					u := newUser(t)
					u.os = system.os
					path, save := filepath.Join(u.home, system.files[client.Name]+everywhere[client.Name]), system.save
					if name == "empty" {
						save = systems[0].save
					}
					u.write(path, save(string(before.Data)))
					target := u.target(client.Name)

					change := u.install(target)
					if *update && system.os == "linux" {
						after.Data = []byte(strings.ReplaceAll(u.read(path), u.home, "HOME"))
						u.must(os.WriteFile(golden, txtar.Format(archive), 0o600))
					}
					want, restored := save(u.expandHome(string(after.Data))), save(string(before.Data))
					if client.Name == "claude-desktop" {
						want, restored = strings.TrimPrefix(want, "\ufeff"), strings.TrimPrefix(restored, "\ufeff")
					}
					u.want(path, want)
					if name != "empty" {
						u.want(change.Backup, save(string(before.Data)))
					}
					if strings.Contains(want+strings.Join(change.Edits, ""), "old-secret") {
						t.Error("a secret stayed in the file or is in the log")
					}
					settings, err := change.Entry.Settings(u.setup().Env)
					u.must(err)
					if token, _ := settings.Token.Get(""); strings.Contains(string(before.Data), "old-secret") && token != "old-secret" {
						t.Errorf("the entry's token is %q", token)
					}

					if again := u.install(target); again.Action != Unchanged || again.Wrote != nil {
						t.Errorf("a second install: %+v", again)
					}
					u.want(path, want)
					if u.uninstall(target); !strings.HasPrefix(name, "upgrade") {
						u.want(path, restored)
					} else if entry := u.entry(target); entry != nil {
						t.Errorf("after uninstall: %v", entry)
					}
				})
			}
		}
	}
}

func TestUTF16IsSavedAsUTF8(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		u := newUser(t)
		target := u.target("cursor")
		before, _ := unicode.UTF16(order, unicode.ExpectBOM).NewEncoder().String(`{"é😀": 1}`)
		u.write(target.Path, before)
		change := u.install(target)
		u.want(target.Path, `{"mcpServers": { "clarkcant": { "type": "stdio", "command": "/opt/bin/clarkcant", "args": ["mcp"] } }, "é😀": 1}`)
		if u.want(change.Backup, before); !strings.Contains(change.Edits[0], "UTF-16") {
			t.Errorf("edits: %q", change.Edits)
		}
		u.uninstall(target)
		u.want(target.Path, `{"é😀": 1}`)

		u.write(target.Path, before[:len(before)-1])
		u.refused(target, "not valid UTF-16")
	}
}

func TestLeftAlone(t *testing.T) {
	entry := func(fields string) string { return `{"mcpServers": {"clarkcant": {` + fields + `}}}` }
	bearer := func(url, token string) string {
		return entry(`"url": "` + url + `", "headers": {"Authorization": "Bearer ` + token + `"}`)
	}
	for _, tt := range []struct{ client, text, want string }{
		{"cursor", "{\n\"a\": 1\n\"b\": 2}", "line 3: not valid JSON"},
		{"cursor", "{\n\"a\": \"C:\\old-secret\"}", `line 2: not valid JSON: a value lacks its quotes`},
		{"cursor", "{\"a\": [\n", "line 2: not valid JSON"},
		{"cursor", "```json\n{}\n```", "line 1: not valid JSON: a ``` line"},
		{"cursor", "[]", "line 1: the top level must be an object"},
		{"cursor", "{\n\"mcpServers\": []}", `line 2: "mcpServers" must be an object`},
		{"cursor", "{\"mcpServers\": {},\n\"mcp\\u0053ervers\": {}}", `line 2: "mcpServers" appears twice`},
		{"cursor", entry("\"url\": \"a\",\n\"url\": \"b\""), `line 2: "url" appears twice`},
		{"cursor", `{"mcpServers": {"clarkcant": 3}}`, `"clarkcant" must be an object`},
		{"cursor", strings.Repeat("[", 200_000), "max depth"},
		{"codex", "a = " + strings.Repeat("[", 200_000), "nested more than"},
		{"codex", strings.Repeat("# note\n", 40_000), "larger than 256 KiB"},
		{"codex", "a = 1\nb = 1e999_0\n", "line 2: not valid TOML"},
		{"claude-code", "{\n\n// note\n}", "line 3: a comment"},
		{"gemini", "{\n\"a\": [1,]}", "line 2: a trailing comma"},
		{"codex", "a = 1\nb = old-secret\n", "line 2: not valid TOML"},
		{"codex", "[mcp_servers.a]\n[mcp_servers.a]\n", "line 2: not valid TOML"},
		{"codex", "\n[[mcp_servers]]\n", "line 2: mcp_servers must be a table"},
		{"codex", "[mcp_servers.clarkcant]\nurl = 'localhost:9'\nbearer_token_env_var = 'T'", "its token is a placeholder"},
		{"cursor", bearer("http://node.example.com/mcp", "old-secret"), "plain http"},
		{"cursor", bearer("http://127.0.0.1:9/mcp", "<token>"), "<placeholder>"},
		{"cursor", bearer("http://127.0.0.1:9/mcp", "${env:T}"), "its token is a placeholder"},
		{"gemini", bearer("http://127.0.0.1:9/mcp", "$T"), "its token is a placeholder"},
		{"cursor", entry(`"url": "https://node.example.com/mcp"`), "there is no token"},
		{"cursor", entry(`"url": "localhost:9", "command": "a"`), "both a command and a URL"},
		{"cursor", entry(`"command": "clarkcant", "args": "mcp"`), "args must be a list"},
		{"cursor", entry(`"command": "clarkcant", "args": ["mcp", "--data-dir", ".data"]`), "relative path"},
		{"cursor", entry(`"command": "wsl", "args": ["clarkcant", "mcp"]`), "starts another program"},
	} {
		u := newUser(t)
		target := u.target(tt.client)
		u.write(target.Path, tt.text)
		_, err := u.setup().installAll(target)
		if err == nil || !strings.Contains(err.Error(), tt.want) || strings.Contains(err.Error(), "old-secret") {
			t.Errorf("%.60q: got %v, want %q", tt.text, err, tt.want)
		}
		u.want(target.Path, tt.text)
		if files.Exists(u.setup().backupsDir()) || u.setup().Env.NodeNames() != nil {
			t.Errorf("%.60q: something was written", tt.text)
		}
	}
}

func TestUninstallKeepsLaterChanges(t *testing.T) {
	u := newUser(t)
	target := u.target("zed")
	u.write(target.Path, "{\n  \"a\": 1\n}\n")
	u.install(target)
	u.write(target.Path, strings.Replace(u.read(target.Path), `"a": 1`, `"a": 2 // new`, 1))
	u.uninstall(target)
	u.want(target.Path, "{\n  \"a\": 2 // new\n}\n")

	// A client that rewrites its file may put our entry last.
	u.write(target.Path, "{\"context_servers\": {\n  \"a\": {}, // mine\n  \"clarkcant\": {\"command\": \"clarkcant\", \"args\": [\"mcp\"]}\n}}")
	u.uninstall(target)
	u.want(target.Path, "{\"context_servers\": {\n  \"a\": {} // mine\n}}")
}

func TestCreatedFileGoesAgain(t *testing.T) {
	u := newUser(t)
	target := u.target("codex")
	u.install(target)
	if u.uninstall(target); files.Exists(target.Path) {
		t.Error("the file is still there")
	}
}

func TestBackupsArePrivateAndFew(t *testing.T) {
	u := newUser(t)
	target := u.target("cursor")
	var change *Change
	for i := range keptBackups + 3 {
		change = u.install(target, "--allow-tool", strings.Repeat("a", i+1))
	}
	backups, _ := filepath.Glob(filepath.Join(filepath.Dir(change.Backup), "*"+backupSuffix))
	if open, err := private.ReadableByOthers(change.Backup); err != nil || open || len(backups) != keptBackups {
		t.Errorf("open to others: %v, %v; %d backups", open, err, len(backups))
	}
}
