package assist

import (
	"strings"
	"time"
)

// Patience returns how soon the client with that clientInfo.name needs a call
// answered. A zero limit means none.
func Patience(clientName string) (limit time.Duration, known bool) {
	for name, limit := range map[string]time.Duration{
		"claude-ai": DefaultLimit, "zed": DefaultLimit, "windsurf": DefaultLimit, "cursor": 25 * time.Second,
		"codex": 270 * time.Second, "gemini": 9 * time.Minute, "claude-code": 0, "visual studio code": 0,
	} {
		if strings.HasPrefix(strings.ToLower(clientName), name) {
			return limit, true
		}
	}
	return 0, false
}
