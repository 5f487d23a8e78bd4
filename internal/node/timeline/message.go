// Package timeline describes a conversation's messages as the node stores them,
// and renders them as text: tersely as the node does, or in full.
package timeline

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"clarkcant/internal/node/tools"
)

// The roles that take turns in a conversation.
const (
	User      = "user"
	Assistant = "assistant"
)

// Voice is the Surface of a message that was spoken.
const Voice = "voice"

// Message is one stored message.
type Message struct {
	MessageID      string          `json:"messageId"`
	ConversationID string          `json:"conversationId"`
	Role           string          `json:"role"`
	Blocks         []Block         `json:"blocks"`
	AuthorNodeID   string          `json:"authorNodeId"`
	CreatedAt      string          `json:"createdAt"`
	Delivery       string          `json:"delivery"`
	TaskID         string          `json:"taskId,omitempty"`
	Surface        string          `json:"surface,omitempty"`
	Origin         string          `json:"origin,omitempty"`
	HostWritten    json.RawMessage `json:"hostWritten,omitempty"`
}

// UnmarshalJSON leaves a field of an unexpected type empty instead of failing,
// because a newer kind of block may reuse a name that we know for another shape.
func (m *Message) UnmarshalJSON(data []byte) error {
	type fields Message
	err := json.Unmarshal(data, (*fields)(m))
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return nil
	}
	return err
}

// Text renders the message's blocks, one under another.
func (m Message) Text() string {
	var lines []string
	for _, block := range m.Blocks {
		if block.Type != Reasoning {
			lines = append(lines, block.Text())
		}
	}
	return tools.Trim(strings.Join(lines, "\n"))
}

// ByHost reports whether the node wrote this user message in the person's place.
func (m Message) ByHost() bool {
	return isSet(m.HostWritten)
}

func isSet(mark json.RawMessage) bool {
	return len(mark) > 0 && string(mark) != "null" && string(mark) != "false"
}

// Failure returns the cause given by the message's blocked or failed system
// card, or "" if it has none.
func (m Message) Failure() string {
	for _, block := range m.Blocks {
		if block.Failed() {
			return block.Cause()
		}
	}
	return ""
}

// Closes reports whether the message records the answer to that question, or its
// cancellation. The question's own card says "waiting" forever.
func (m Message) Closes(questionID string) bool {
	return slices.ContainsFunc(m.Blocks, func(block Block) bool {
		return block.Type == ToolActivity && block.Name == QuestionTool && block.Args.QuestionID == questionID
	})
}

// Reply renders the messages that are not the user's, with a blank line between.
func Reply(messages []Message) string { return joinReplies(messages, Message.Text) }

func joinReplies(messages []Message, render func(Message) string) string {
	var texts []string
	for _, message := range messages {
		if text := render(message); message.Role != User && text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// Failure returns the cause on the last failure card among messages, or "".
func Failure(messages []Message) string {
	for _, message := range slices.Backward(messages) {
		if cause := message.Failure(); cause != "" {
			return cause
		}
	}
	return ""
}
