// Package tools describes the node's MCP tools: their names, their schemas and
// what calling each one does to the node.
package tools

import "encoding/json"

// The node's ten tools, and the one that the bridge adds.
const (
	AskClark           = "ask_clark"
	ListConversations  = "list_conversations"
	CreateConversation = "create_conversation"
	ReadConversation   = "read_conversation"
	AnswerQuestion     = "answer_question"
	StopReply          = "stop_reply"
	StopAllWork        = "stop_all_work"
	NodeStatus         = "node_status"
	ReadInbox          = "read_inbox"
	ActOnNotice        = "act_on_notice"

	WaitForReply = "wait_for_reply"
)

// Effect is what a call does to the node.
type Effect int

const (
	// Writes is the zero value, so a tool that we do not know counts as writing.
	Writes Effect = iota
	Reads
	StartsTurn
	StopsTurn
)

// Tool is one entry of tools/list. It encodes as the node lists it.
type Tool struct {
	Name        string          `json:"name"`
	Title       string          `json:"title"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`

	Effect Effect `json:"-"`
	// Destructive marks a tool that can end work or hide something.
	Destructive bool `json:"-"`
}

// Find returns the tool with that name, wait_for_reply included.
func Find(name string) (Tool, bool) {
	for i := range Node {
		if Node[i].Name == name {
			return Node[i], true
		}
	}
	if name == WaitForReply {
		return Wait, true
	}
	return Tool{}, false
}

// EffectOf returns what the named tool does; an unknown one writes.
func EffectOf(name string) Effect {
	tool, _ := Find(name)
	return tool.Effect
}

// ProtocolVersions are the MCP revisions that the node speaks, its favourite first.
var ProtocolVersions = []string{"2025-06-18", "2025-03-26", "2024-11-05"}
