package clients

import (
	"os"
	"path/filepath"
	"testing"
)

// The usual places are checked by internal/install/setup, with their files.
func TestUnusualPlaces(t *testing.T) {
	const (
		roaming = "AppData/Roaming/Claude/claude_desktop_config.json"
		msix    = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json"
		pkg     = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/Settings"
	)
	for _, tt := range []struct {
		client, os, variable string
		present              []string
		want                 string
		installed            bool
	}{
		{"claude-desktop", "windows", "", nil, roaming, false},
		{"claude-desktop", "windows", "", []string{roaming, msix}, msix, true},
		{"claude-desktop", "windows", "", []string{pkg}, msix, false},
		{"claude-desktop", "windows", "", []string{pkg, roaming}, roaming, true},
		{"vscode", "windows", "APPDATA", nil, "moved/Code/User/mcp.json", false},
		{"zed", "linux", "XDG_CONFIG_HOME", []string{"moved/zed/keymap.json"}, "moved/zed/settings.json", true},
		{"zed", "darwin", "XDG_CONFIG_HOME", nil, ".config/zed/settings.json", false},
		{"codex", "linux", "CODEX_HOME", nil, "moved/config.toml", false},
		{"gemini", "linux", "GEMINI_CLI_HOME", nil, "moved/.gemini/settings.json", false},
		{"claude-code", "linux", "CLAUDE_CONFIG_DIR", nil, "moved/.claude.json", false},
		{"copilot", "linux", "COPILOT_HOME", nil, "moved/mcp-config.json", false},
		{"opencode", "darwin", "XDG_CONFIG_HOME", nil, "moved/opencode/opencode.json", false},
		{"cline", "linux", "CLINE_DATA_DIR", nil, "moved/settings/cline_mcp_settings.json", false},
		{"goose", "linux", "GOOSE_PATH_ROOT", nil, "moved/config/config.yaml", false},
		{"gemini", "linux", "", []string{".gemini/config"}, ".gemini/settings.json", false},
		{"gemini", "linux", "", []string{".gemini/config", ".gemini/settings.json"}, ".gemini/settings.json", true},
		{"antigravity", "linux", "", []string{".gemini/settings.json"}, ".gemini/config/mcp_config.json", false},
		{"cline", "linux", "", []string{".cline/hooks"}, ".cline/data/settings/cline_mcp_settings.json", true},
		{"claude-code", "linux", "", nil, ".claude.json", false},
		{"claude-code", "linux", "", []string{".claude/settings.json"}, ".claude.json", true},
	} {
		home := t.TempDir()
		for _, file := range tt.present {
			if err := os.MkdirAll(filepath.Join(home, file), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		variables := map[string]string{tt.variable: filepath.Join(home, "moved")}
		m := Machine{OS: tt.os, Home: home, Getenv: func(name string) string { return variables[name] }}
		client, _ := Find(tt.client)
		if got := client.UserFile(m); got != filepath.Join(home, tt.want) || client.Installed(m) != tt.installed {
			t.Errorf("%+v: got %s, installed %v", tt, got, client.Installed(m))
		}
	}
}

func TestLMStudioFollowsItsPointer(t *testing.T) {
	home := t.TempDir()
	moved := filepath.Join(home, "big disk", "lm")
	client, _ := Find("lm-studio")
	for text, want := range map[string]string{moved: moved, "\ufeff" + moved + "\r\n": moved, "": filepath.Join(home, ".lmstudio")} {
		if err := os.WriteFile(filepath.Join(home, ".lmstudio-home-pointer"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := client.UserFile(Machine{OS: "linux", Home: home, Getenv: func(string) string { return "" }}); got != filepath.Join(want, "mcp.json") {
			t.Errorf("%q: got %s", text, got)
		}
	}
}
