// Package timeline describes a conversation's messages as the node stores them,
// and renders them as text: tersely as the node does, or in full.
package timeline

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/fields"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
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

	// others is a block of our own with the fields that we do not know, if there are any.
	others []Block
}

// UnmarshalJSON leaves a field of an unexpected type empty instead of failing,
// because a newer kind of block may reuse a name that we know for another shape.
func (m *Message) UnmarshalJSON(data []byte) error {
	type known Message
	err := json.Unmarshal(data, (*known)(m))
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err)
	if err != nil && (!isMismatch || mismatch.Field == "") {
		return err
	}
	m.keepUnknown(data)
	return nil
}

// keepUnknown keeps what the node sent beyond the fields of Message and Block.
func (m *Message) keepUnknown(data []byte) {
	message := fields.Read(fields.Message, data)
	for i, raw := range message.TakeRaw("blocks") {
		if i < len(m.Blocks) && !m.Blocks[i].isPlainText(raw) {
			m.Blocks[i].Raw = raw.Clone()
		}
	}
	message.DropIf("delivery", "accepted")
	var unknown rawjson.Object
	for _, field := range message.Drop("role", "createdAt", "origin", "hostWritten").Rest() {
		unknown = unknown.With(field.Name, rawjson.Quote(field.Value))
	}
	if unknown != nil {
		m.others = []Block{{Type: aboutMessage, Raw: unknown.JSON()}}
	}
}

func (b Block) isPlainText(raw jsontext.Value) bool {
	isText := b.Type == TextBlock && b.Content != ""
	return isText && len(fields.Read(fields.Block, raw).Drop("type", "content").Rest()) == 0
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
