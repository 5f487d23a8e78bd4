package assist

import (
	"slices"
	"strings"
	"time"
)

// defaultLimit suits the many clients that give up after a minute.
const defaultLimit = 45 * time.Second

// profile is what we know of a client.
type profile struct {
	// names are the ways in which its clientInfo.name begins, in lower case.
	names []string
	// limit is how soon a tool call must be answered; zero is no limit.
	limit time.Duration
	// namesTimeOuts says that it never times out without saying so.
	namesTimeOuts bool
}

var profiles = []profile{
	{limit: defaultLimit, names: []string{
		"claude-ai", "local-agent-mode-", "zed", "windsurf", "cline", "@cline/", "roo code", "kilo", "opencode",
		"continue-", "lmstudio", "kiro", "cherry studio", "jetbrains-ai-assistant",
	}},
	{limit: 25 * time.Second, names: []string{"cursor", "jetbrains-"}},
	{limit: 150 * time.Second, names: []string{"copilot-cli"}},
	{limit: 270 * time.Second, names: []string{"goose"}, namesTimeOuts: true},
	{limit: 270 * time.Second, names: []string{"codex"}},
	{limit: 9 * time.Minute, names: []string{"gemini"}},
	{names: []string{"claude-code"}, namesTimeOuts: true},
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
