package rest

import (
	"net/http"
	"slices"
	"strings"

	"clarkcant/internal/node/silence"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

// turnRoutes answer only when Clark's turn has ended.
var turnRoutes = []string{
	"/conversations/*/messages",
	"/conversations/*/messages/stream",
	"/conversations/*/questions/*/answer",
}

// effectOf returns what a request does to the node.
func effectOf(request transport.Request) tools.Effect {
	path, _, _ := strings.Cut(request.Path, "?")
	switch {
	case request.Method != http.MethodPost || path == searchPath:
		return tools.Reads // the guard lets no other write through
	case slices.ContainsFunc(turnRoutes, func(pattern string) bool { return matches(pattern, path) }):
		return tools.StartsTurn
	case path == "/mcp":
		// A batch has no method of its own, and may hold a turn.
		message, err := rpc.Parse(request.Body)
		if err != nil || message.Method == "" || silence.IsExpected(&message) {
			return tools.StartsTurn
		}
		return tools.EffectOfMessage(&message)
	}
	return tools.Writes
}
