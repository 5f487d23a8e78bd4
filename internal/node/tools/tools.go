// Package tools describes the node's MCP tools: their names, their schemas and
// what calling each one does to the node.
package tools

import (
	"encoding/json"
	"slices"
)

// The node's ten tools, and those that assist adds.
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

	WaitForReply        = "wait_for_reply"
	SearchConversations = "search_conversations"
	ListWork            = "list_work"
	StopWork            = "stop_work"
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

// All holds the node's tools, and then those that assist adds.
var All = slices.Concat(Node, Added)

// Find returns the tool of All with that name.
func Find(name string) (Tool, bool) {
	for i := range All {
		if All[i].Name == name {
			return All[i], true
		}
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
