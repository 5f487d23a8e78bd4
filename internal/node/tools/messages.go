package tools

import (
	"slices"

	"clarkcant/internal/wire/rpc"
)

// readingMethods are MCP's requests that change nothing, apart from tool calls.
var readingMethods = []string{
	rpc.Initialize, rpc.Ping, rpc.ToolsList,
	"prompts/list", "prompts/get", "resources/list", "resources/read", "resources/templates/list",
}

// EffectOfMessage returns what a JSON-RPC message does to the node.
func EffectOfMessage(m *rpc.Message) Effect {
	switch {
	case !m.IsRequest():
		return Writes
	case m.Method == rpc.ToolsCall:
		return EffectOf(m.Name)
	case slices.Contains(readingMethods, m.Method):
		return Reads
	}
	return Writes
}

// TraitsOf returns what the transport must know of a message to the node.
func TraitsOf(m *rpc.Message) rpc.Traits {
	tool := m.Tool()
	startsConversation := tool == AskClark && m.Conversation == ""
	return rpc.Traits{
		Reads:   EffectOfMessage(m) == Reads,
		Creates: tool == CreateConversation || startsConversation,
	}
}
