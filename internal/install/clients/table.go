package clients

import (
	"time"

	"clarkcant/internal/install/configfile"
)

// A turn can take many minutes, so a client's limit on a tool call is raised where it has a setting.
const (
	hourInSeconds      configfile.Int = 3600
	hourInMilliseconds configfile.Int = 3_600_000
)

var table = []Client{
	{
		Name: "claude-desktop", Title: "Claude Desktop",
		Syntax: configfile.StrictJSON, RejectsMark: true, Key: "mcpServers",
		user: place{base: appData, file: "Claude/claude_desktop_config.json", msix: "Claude_"},
		Next: "Quit Claude Desktop fully, from its menu or tray icon, and open it again.",
	},
	{
		Name: "cursor", Title: "Cursor",
		Syntax: configfile.RelaxedJSON, Key: "mcpServers", Shape: Shape{Type: "stdio", EnvFile: true},
		user: place{file: ".cursor/mcp.json"}, project: ".cursor/mcp.json",
		Next: "Restart Cursor.",
	},
	{
		// Its own limit is about 28 hours, so any value of ours would lower it.
		Name: "claude-code", Title: "Claude Code",
		Syntax: configfile.StrictJSON, Key: "mcpServers", FoldersKey: "projects", Shape: Shape{Type: "stdio"},
		Lists: []List{
			{Key: []string{"disabledMcpServers"}, PerFolder: true},
			{Key: []string{"disabledMcpjsonServers"}, PerFolder: true, OnlyForProjectEntries: true},
			{Key: []string{"disabledMcpjsonServers"}, OnlyForProjectEntries: true, files: []string{".claude/settings.json", ".claude/settings.local.json"}},
		},
		user:    place{file: ".claude.json", marker: ".claude", moves: []move{{"CLAUDE_CONFIG_DIR", ".claude.json"}}},
		project: ".mcp.json",
		Next:    "Start a new Claude Code session.",
	},
	{
		Name: "vscode", Title: "VS Code",
		Syntax: configfile.RelaxedJSON, Key: "servers", Shape: Shape{Type: "stdio", EnvFile: true},
		user: place{base: appData, file: "Code/User/mcp.json", flatpak: "com.visualstudio.code"}, project: ".vscode/mcp.json",
		Next: `In VS Code, press F1, run "MCP: List Servers", pick the entry and choose "Start Server" (or "Restart Server").`,
	},
	{
		Name: "windsurf", Title: "Windsurf",
		Syntax: configfile.RelaxedJSON, Key: "mcpServers",
		user: place{file: ".codeium/windsurf/mcp_config.json"},
		Next: "Restart Windsurf.",
	},
	{
		Name: "devin", Title: "Devin Desktop",
		Syntax: configfile.RelaxedJSON, Key: "mcpServers",
		user: place{base: dotConfig, file: "devin/mcp_config.json"}, project: ".devin/mcp_config.json",
		Next: "Restart Devin Desktop. If its Cascade panel shows no Clark, run `clarkcant install windsurf` too.",
	},
	{
		Name: "zed", Title: "Zed",
		Syntax: configfile.RelaxedJSON, Key: "context_servers",
		Shape: Shape{
			Defaults: configfile.Object{{Name: "timeout", Value: configfile.Int(600)}},
			Timeout:  Timeout{Key: "timeout", Unit: time.Second, Usual: time.Minute, Most: 10 * time.Minute},
		},
		user:    place{base: dotConfig, file: "zed/settings.json", windowsFile: "Zed/settings.json", flatpak: "dev.zed.Zed"},
		project: ".zed/settings.json",
		Next:    "Restart Zed.",
	},
	{
		Name: "codex", Title: "Codex",
		Syntax: configfile.TOML, Key: "mcp_servers",
		Shape: Shape{
			Defaults: configfile.Object{{Name: "tool_timeout_sec", Value: hourInSeconds}},
			Timeout:  Timeout{Key: "tool_timeout_sec", Unit: time.Second, Usual: 5 * time.Minute},
		},
		user: place{file: ".codex/config.toml", moves: []move{{"CODEX_HOME", "config.toml"}}}, project: ".codex/config.toml",
		Next: "Start a new Codex session.",
	},
	{
		Name: "gemini", Title: "Gemini CLI",
		Syntax: configfile.CommentedJSON, Key: "mcpServers", Placeholders: []string{"$"},
		Shape: Shape{
			Defaults: configfile.Object{{Name: "timeout", Value: hourInMilliseconds}},
			Timeout:  Timeout{Key: "timeout", Unit: time.Millisecond, Usual: 10 * time.Minute},
		},
		Lists:   []List{{Key: []string{"mcp", "allowed"}, Allows: true}, {Key: []string{"mcp", "excluded"}}},
		user:    place{file: ".gemini/settings.json", sharedWith: "config", moves: []move{{"GEMINI_CLI_HOME", ".gemini/settings.json"}}},
		project: ".gemini/settings.json",
		Next:    "Start a new Gemini CLI session, in a folder that it trusts.",
	},
	{
		Name: "antigravity", Title: "Antigravity",
		Syntax: configfile.RelaxedJSON, Key: "mcpServers",
		user: place{file: ".gemini/config/mcp_config.json"},
		Next: "Restart Antigravity.",
	},
	{
		Name: "copilot", Title: "Copilot CLI",
		Syntax: configfile.RelaxedJSON, Key: "mcpServers", Placeholders: []string{"$"},
		Shape: Shape{Type: "local", Defaults: configfile.Object{
			{Name: "tools", Value: configfile.Strings{"*"}}, {Name: "timeout", Value: hourInMilliseconds},
		}},
		user:    place{file: ".copilot/mcp-config.json", moves: []move{{"COPILOT_HOME", "mcp-config.json"}}},
		project: ".github/mcp.json",
		Next:    "Start a new Copilot CLI session.",
	},
	{
		// Progress restarts its limit, so that needs no raising.
		Name: "opencode", Title: "opencode",
		Syntax: configfile.RelaxedJSON, Key: "mcp", NewerKey: "servers", Placeholders: []string{"{env:", "{file:"},
		Shape:   Shape{Type: "local", OneList: true, EnvKey: "environment"},
		user:    place{file: ".config/opencode/opencode.json", jsonc: true, moves: []move{{"XDG_CONFIG_HOME", "opencode/opencode.json"}}},
		project: "opencode.json",
		Next:    "Start a new opencode session.",
	},
	{
		Name: "cline", Title: "Cline",
		Syntax: configfile.StrictJSON, Key: "mcpServers",
		Shape: Shape{
			Defaults: configfile.Object{{Name: "timeout", Value: hourInSeconds}},
			Timeout:  Timeout{Key: "timeout", Unit: time.Second, Usual: time.Minute, Most: time.Hour},
		},
		user: place{file: ".cline/data/settings/cline_mcp_settings.json", marker: ".cline", moves: []move{
			{"CLINE_MCP_SETTINGS_PATH", ""},
			{"CLINE_DATA_DIR", "settings/cline_mcp_settings.json"},
			{"CLINE_DIR", "data/settings/cline_mcp_settings.json"},
		}},
		Next: "Start a new Cline task.",
	},
	{
		Name: "lm-studio", Title: "LM Studio",
		Syntax: configfile.RelaxedJSON, Key: "mcpServers",
		Shape: Shape{Defaults: configfile.Object{{Name: "timeout", Value: hourInMilliseconds}}},
		user:  place{file: ".lmstudio/mcp.json", pointer: ".lmstudio-home-pointer"},
		Next:  "Restart LM Studio, and switch the entry on among a chat's integrations.",
	},
	{
		// Its time-out is in seconds or in milliseconds, by version, so none is written.
		Name: "kiro", Title: "Kiro",
		Syntax: configfile.RelaxedJSON, Key: "mcpServers",
		user: place{file: ".kiro/settings/mcp.json", marker: ".kiro"}, project: ".kiro/settings/mcp.json",
		Next: "Restart Kiro.",
	},
	{
		Name: "goose", Title: "Goose",
		Syntax: configfile.YAML, Key: "extensions",
		Shape: Shape{Type: "stdio", CommandKey: "cmd", EnvKey: "envs", Named: true, Defaults: configfile.Object{
			{Name: "enabled", Value: configfile.Bool(true)}, {Name: "timeout", Value: hourInSeconds},
		}},
		user: place{
			base: dotConfig, file: "goose/config.yaml", windowsFile: "Block/goose/config/config.yaml",
			moves: []move{{"GOOSE_PATH_ROOT", "config/config.yaml"}},
		},
		Next: "Restart Goose.",
	},
	{
		Name: "continue", Title: "Continue",
		Syntax: configfile.YAML, Key: "mcpServers", Shape: Shape{Named: true, Listed: true},
		user: place{file: ".continue/config.yaml"},
		Next: "Restart Continue.",
	},
}
