package assist

import (
	"slices"
	"strings"
	"time"
)

const (
	// defaultLimit suits the many clients that give up after a minute.
	defaultLimit = 45 * time.Second
	// usualPage is how many bytes a page of messages may take as JSON. Every client that has no room of its own takes that.
	usualPage = 38_000
	// claudeCodeLimit is what we tell Claude Code of a result's length. Without that it moves 60 kB to a file.
	claudeCodeLimit = 200_000
	// ownWords is the part of a client's limit that is kept for our own lines.
	ownWords = 2_000
)

// profile is what we know of a client.
type profile struct {
	// names are the ways in which its clientInfo.name begins, in lower case.
	names []string
	// limit is how soon a tool call must be answered; zero is no limit.
	limit time.Duration
	// namesTimeOuts says that it never times out without saying so.
	namesTimeOuts bool
	// room is how many bytes of stored text a result may hold before the client cuts it or moves it to a file; zero is unknown.
	room int
	// showsBoth says that it shows its model both the text and structuredContent, or counts both against its limit.
	showsBoth bool
}

var profiles = []profile{
	{limit: defaultLimit, names: []string{
		"claude-ai", "local-agent-mode-", "zed", "windsurf", "roo code", "kilo", "opencode",
		"continue-", "lmstudio", "kiro", "cherry studio", "jetbrains-ai-assistant",
	}},
	{limit: defaultLimit, names: []string{"cline", "@cline/"}, showsBoth: true},
	{limit: 25 * time.Second, names: []string{"cursor", "jetbrains-"}},
	{limit: 150 * time.Second, names: []string{"antigravity"}},
	{limit: 150 * time.Second, names: []string{"copilot-cli"}, room: 20_000 - ownWords, showsBoth: true},
	{limit: 240 * time.Second, names: []string{"vscode-agent-host"}, room: 20_000 - ownWords, showsBoth: true},
	{limit: 270 * time.Second, names: []string{"goose"}, namesTimeOuts: true},
	// Codex takes more for a model that it knows, but does not tell us whether it does.
	{limit: 270 * time.Second, names: []string{"codex"}, room: 12_000 - ownWords, showsBoth: true},
	{limit: 9 * time.Minute, names: []string{"gemini"}},
	{names: []string{"claude-code"}, namesTimeOuts: true, room: claudeCodeLimit - ownWords},
	{names: []string{"visual studio code", "code-server", "code - oss", "vscodium"}, namesTimeOuts: true},
}

func profileOf(clientName string) (_ profile, known bool) {
	clientName = strings.ToLower(clientName)
	for _, p := range profiles {
		if slices.ContainsFunc(p.names, func(name string) bool { return strings.HasPrefix(clientName, name) }) {
			return p, true
		}
	}
	return profile{limit: defaultLimit}, false
}

// pageSize is how many bytes a page of messages may take.
func (p profile) pageSize() int {
	if p.hasLittleRoom() {
		return p.room
	}
	return usualPage
}

// hasLittleRoom reports whether even a list may be too long for the client.
func (p profile) hasLittleRoom() bool { return p.room > 0 && p.room < usualPage }
