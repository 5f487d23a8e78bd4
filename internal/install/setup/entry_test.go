package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"clarkcant/internal/install/configfile"
)

func TestFormOfAnEntry(t *testing.T) {
	renamed, _ := os.Executable()
	for _, c := range []struct {
		line configfile.Strings
		want Form
	}{
		{[]string{`C:\bin\ClarkCant.exe`, "mcp", "--read-only"}, Bridge},
		{[]string{renamed, "mcp"}, Bridge},
		{[]string{"", "other"}, Foreign},
		{[]string{"node", "/src/main.ts", "mcp", "--data-dir", "/clarkcant/.data"}, Script},
		{[]string{"pnpm", "--dir", "/src/clarkcant", "clarkcant", "mcp"}, Script},
		{[]string{"node", "--import", "/clarkcant/node_modules/tsx", "/clarkcant/main.ts", "mcp"}, Script},
		{[]string{"/home/me/with-vpn.sh", "mcp"}, Foreign},
		{[]string{"npx", "mcp"}, Foreign},
		{[]string{"clarkcant", "mcp", "--unknown"}, Bridge},
	} {
		u := newUser(t)
		target := u.target("cursor")
		text := fmt.Sprintf(`{"mcpServers": {"clarkcant": {"command": %s, "args": %s}}}`, configfile.Inline(configfile.String(c.line[0])), configfile.Inline(c.line[1:]))
		u.write(target.Path, text)
		if entry := u.entry(target); entry.Form != c.want {
			t.Errorf("%q has form %d, want %d", c.line, entry.Form, c.want)
		}
		if _, err := u.setup().Uninstall(target, Selection{}); (err != nil) != (c.want == Foreign) {
			t.Errorf("uninstalling %q: %v", c.line, err)
		}
	}
}

func TestAnEntryWithoutACommandKeepsItsArguments(t *testing.T) {
	u := newUser(t)
	target := u.target("codex")
	u.write(target.Path, "[mcp_servers.clarkcant]\nargs = ['mcp', '--url', 'localhost:9', '--read-only']")
	u.wantArgs(u.install(target), "mcp --node localhost-9 --read-only")
}

func TestSavedDataFolderLeavesAnEntryWithATokenAlone(t *testing.T) {
	u := newUser(t)
	target := u.target("cursor")
	u.install(target, "--token", "one")
	u.write(u.setup().Env.ConfigFile(), "data-dir = '"+filepath.Join(u.home, ".data")+"'")
	if change := u.install(target); change.Action != Unchanged {
		t.Errorf("a second run changed it: %q", change.Edits)
	}
}

func TestArgumentsThatAreNoSettings(t *testing.T) {
	u := newUser(t)
	target := u.target("cursor")
	u.write(target.Path, `{"mcpServers": {"clarkcant": {"command": "clarkcant", "args": ["--json", "mcp", "--timeout", "1h", "-q"]}}}`)
	u.wantArgs(u.install(target, "--read-only"), "mcp --read-only --timeout 1h --json --quiet")
	if u.uninstall(target); u.entry(target) != nil {
		t.Error("the entry is left")
	}

	u.write(target.Path, `{"mcpServers": {"clarkcant": {"command": "clarkcant", "args": ["mcp", "--raed-only"]}}}`)
	u.refused(target, "an argument that clarkcant mcp does not take")
}
