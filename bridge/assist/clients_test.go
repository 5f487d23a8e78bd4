package assist

import (
	"testing"
	"time"
)

func TestPatience(t *testing.T) {
	for _, tt := range []struct {
		name  string
		limit time.Duration
		known bool
	}{
		{"claude-ai", 45 * time.Second, true},
		{"Cursor-vscode", 25 * time.Second, true},
		{"zed", 45 * time.Second, true},
		{"Windsurf", 45 * time.Second, true},
		{"codex-mcp-client", 270 * time.Second, true},
		{"gemini-cli-mcp-client", 9 * time.Minute, true},
		{"claude-code", 0, true},
		{"Visual Studio Code - Insiders", 0, true},
		{"claude", 0, false},
		{"inspector-cli", 0, false},
		{"", 0, false},
	} {
		if limit, known := Patience(tt.name); limit != tt.limit || known != tt.known {
			t.Errorf("Patience(%q) = %v, %v; want %v, %v", tt.name, limit, known, tt.limit, tt.known)
		}
	}
}
