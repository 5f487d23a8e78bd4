// Package clients is the one table of MCP clients: where and how each lists its servers.
package clients

import (
	"strings"

	"clarkcant/internal/install/configfile"
)

// Client is one program that can start the bridge.
type Client struct {
	// Name is what the user types, and Title what the makers call it.
	Name, Title string

	Syntax configfile.Syntax
	// Key is the top-level key that holds the servers.
	Key string
	// Typed clients want "type": "stdio" in an entry.
	Typed bool
	// TimeoutField, if set, is the entry's limit on a tool call, and Timeout a
	// generous value in the client's own unit.
	TimeoutField string
	Timeout      int64
	// BareVariables marks a client that expands $NAME, not only ${NAME}.
	BareVariables bool

	user place
	// project is the file of a project, relative to its folder, if there is one.
	project string
	// FoldersKey, if set, holds each folder's own servers inside the user's file.
	FoldersKey string

	// Next is what makes the client read its file again.
	Next string
}

var table = [...]Client{
	{
		Name: "claude-desktop", Title: "Claude Desktop",
		Syntax: configfile.StrictJSON, Key: "mcpServers",
		user: place{base: appData, folder: "Claude", file: "claude_desktop_config.json", msix: "Claude_"},
		Next: "Quit Claude Desktop fully, from its menu or tray icon, and open it again.",
	},
	{
		Name: "cursor", Title: "Cursor",
		Syntax: configfile.RelaxedJSON, Key: "mcpServers", Typed: true,
		user: place{folder: ".cursor", file: "mcp.json"}, project: ".cursor/mcp.json",
		Next: "Restart Cursor.",
	},
	{
		// Its own limit is about 28 hours, so any value of ours would lower it.
		Name: "claude-code", Title: "Claude Code",
		Syntax: configfile.StrictJSON, Key: "mcpServers", Typed: true,
		user: place{file: ".claude.json", marker: ".claude", folderVariable: "CLAUDE_CONFIG_DIR"}, project: ".mcp.json", FoldersKey: "projects",
		Next: "Start a new Claude Code session.",
	},
	{
		Name: "vscode", Title: "VS Code",
		Syntax: configfile.RelaxedJSON, Key: "servers", Typed: true,
		user: place{base: appData, folder: "Code/User", file: "mcp.json"}, project: ".vscode/mcp.json",
		Next: "Restart VS Code.",
	},
	{
		Name: "windsurf", Title: "Windsurf",
		Syntax: configfile.RelaxedJSON, Key: "mcpServers",
		user: place{folder: ".codeium/windsurf", file: "mcp_config.json"},
		Next: "Restart Windsurf.",
	},
	{
		Name: "zed", Title: "Zed",
		Syntax: configfile.RelaxedJSON, Key: "context_servers", TimeoutField: "timeout", Timeout: 600,
		user: place{base: dotConfig, folder: "zed", windowsFolder: "Zed", file: "settings.json"}, project: ".zed/settings.json",
		Next: "Restart Zed.",
	},
	{
		Name: "codex", Title: "Codex",
		Syntax: configfile.TOML, Key: "mcp_servers", TimeoutField: "tool_timeout_sec", Timeout: 3600,
		user: place{folder: ".codex", file: "config.toml", folderVariable: "CODEX_HOME"}, project: ".codex/config.toml",
		Next: "Start a new Codex session.",
	},
	{
		Name: "gemini", Title: "Gemini CLI",
		Syntax: configfile.CommentedJSON, Key: "mcpServers", TimeoutField: "timeout", Timeout: 3_600_000, BareVariables: true,
		user: place{folder: ".gemini", file: "settings.json", homeVariable: "GEMINI_CLI_HOME"}, project: ".gemini/settings.json",
		Next: "Start a new Gemini CLI session, in a folder that it trusts.",
	},
}

// All returns every client, in the order in which they are shown.
func All() []Client { return table[:] }

// Other stands for a client that is not in the table, with the commonest format.
func Other() Client { return Client{Syntax: configfile.StrictJSON, Key: "mcpServers"} }

// Find returns the client that the user calls name.
func Find(name string) (Client, bool) {
	for _, client := range All() {
		if strings.EqualFold(client.Name, name) {
			return client, true
		}
	}
	return Client{}, false
}

// Expands reports whether the client may replace part of value with a variable.
func (c Client) Expands(value string) bool {
	return strings.Contains(value, "${") || (c.BareVariables && strings.Contains(value, "$"))
}
