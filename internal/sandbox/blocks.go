package sandbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
)

// storedMessage is a message as the node sends it. The sandbox does not store the
// client's type, so that it can send fields that the client does not know.
type storedMessage struct {
	MessageID      string          `json:"messageId"`
	ConversationID string          `json:"conversationId"`
	Role           string          `json:"role"`
	Blocks         []block         `json:"blocks"`
	AuthorNodeID   string          `json:"authorNodeId"`
	CreatedAt      string          `json:"createdAt"`
	Delivery       string          `json:"delivery"`
	TaskID         string          `json:"taskId,omitempty"`
	Surface        string          `json:"surface,omitempty"`
	Origin         string          `json:"origin,omitempty"`
	HostWritten    json.RawMessage `json:"hostWritten,omitempty"`
}

// block is one part of a message. Type says which of the other fields are set.
type block struct {
	Type string `json:"type"`

	// Text and reasoning.
	Format  string `json:"format,omitempty"`
	Content string `json:"content,omitempty"`

	// Tool activity and its evidence.
	ToolCallID string   `json:"toolCallId,omitempty"`
	Name       string   `json:"name,omitempty"`
	Args       toolArgs `json:"args,omitzero"`
	Result     string   `json:"result,omitempty"`
	Verdict    string   `json:"verdict,omitempty"`

	// Approval cards.
	ApprovalID           string `json:"approvalId,omitempty"`
	OperationDescription string `json:"operationDescription,omitempty"`
	OperationDigest      string `json:"operationDigest,omitempty"`
	Decision             string `json:"decision,omitempty"`
	Payload              string `json:"payload,omitempty"`
	EffectCategory       string `json:"effectCategory,omitempty"`
	Origin               string `json:"origin,omitempty"`

	// Question cards.
	QuestionID   string   `json:"questionId,omitempty"`
	Prompt       string   `json:"prompt,omitempty"`
	QuestionType string   `json:"questionType,omitempty"`
	Options      []option `json:"options,omitempty"`

	// System cards and forms.
	Owner     string      `json:"owner,omitempty"`
	Subject   string      `json:"subject,omitempty"`
	Detail    string      `json:"detail,omitempty"`
	FormID    string      `json:"formId,omitempty"`
	Fields    []cardField `json:"fields,omitempty"`
	ModelNote modelNote   `json:"modelNote,omitzero"`

	// Artifacts.
	ArtifactID string `json:"artifactId,omitempty"`
	MimeType   string `json:"mimeType,omitempty"`
	SizeBytes  int    `json:"sizeBytes,omitempty"`
	Digest     string `json:"digest,omitempty"`

	// Command cards.
	Rows  []commandRow `json:"rows,omitempty"`
	Empty string       `json:"empty,omitempty"`

	// Credential cards.
	Purpose string `json:"purpose,omitempty"`

	// Terminal cards.
	Cwd string `json:"cwd,omitempty"`
	Ran string `json:"ran,omitempty"`

	// The card of a kind that no client knows.
	BookingCode string `json:"bookingCode,omitempty"`
	Legs        []leg  `json:"legs,omitempty"`

	// Shared by several types.
	Status    string `json:"status,omitempty"`
	ExpiresAt string `json:"expiresAt,omitempty"`
	Title     string `json:"title,omitempty"`
	Summary   string `json:"summary,omitempty"`
	Label     string `json:"label,omitempty"`

	Snapshot   snapshot     `json:"snapshot,omitzero"`
	Attachment attachedFile `json:"attachment,omitzero"`
}

type toolArgs struct {
	QuestionID string `json:"questionId,omitempty"`
	ApprovalID string `json:"approvalId,omitempty"`
	Decision   string `json:"decision,omitempty"`
	Command    string `json:"command,omitempty"`
}

type option struct {
	ID    string `json:"id"`
	Label string `json:"label"`
}

// cardField is a system card's labelled value, or a form's input.
type cardField struct {
	ID          string   `json:"id,omitempty"`
	Label       string   `json:"label"`
	Value       string   `json:"value,omitempty"`
	Kind        string   `json:"kind,omitempty"`
	Options     []string `json:"options,omitempty"`
	Required    bool     `json:"required,omitempty"`
	Placeholder string   `json:"placeholder,omitempty"`
}

type modelNote struct {
	Version  int  `json:"version"`
	Fallback bool `json:"fallback,omitempty"`
}

type commandRow struct {
	Label   string `json:"label"`
	Note    string `json:"note,omitempty"`
	Badge   badge  `json:"badge,omitzero"`
	Current bool   `json:"current,omitempty"`
}

type badge struct {
	Text string `json:"text"`
	Tone string `json:"tone"`
}

type leg struct {
	From    string `json:"from"`
	To      string `json:"to"`
	Minutes int    `json:"minutes"`
}

type snapshot struct {
	TextAlternative string `json:"textAlternative"`
}

type attachedFile struct {
	Filename string `json:"filename"`
}

// text renders the message as the node's MCP tools do.
func (m storedMessage) text() string {
	var lines []string
	for _, b := range m.Blocks {
		if b.Type != timeline.Reasoning {
			lines = append(lines, b.text())
		}
	}
	return tools.Trim(strings.Join(lines, "\n"))
}

func (b block) text() string {
	switch b.Type {
	case timeline.TextBlock:
		return b.Content
	case timeline.ToolActivity:
		return fmt.Sprintf("[tool %s: %s — %s]", b.Name, b.Label, b.Status)
	case "surface":
		return b.Snapshot.TextAlternative
	case timeline.Attachment:
		return "[attachment " + b.Attachment.Filename + "]"
	case timeline.ApprovalCard:
		return fmt.Sprintf("[approval %s] %s", b.ApprovalID, b.OperationDescription)
	case timeline.QuestionCard:
		text := fmt.Sprintf("[question %s — %s] %s", b.QuestionID, b.Status, b.Prompt)
		for _, o := range b.Options {
			text += "\n  - " + o.ID + ": " + o.Label
		}
		return text
	}
	return strings.TrimSpace("[" + b.Type + "] " + cmp.Or(b.Title, b.Summary, b.Label))
}

// edited returns the message after a test has edited the client's reading of it.
// A block that the test left alone keeps the fields that the client does not know.
func (m storedMessage) edited(edit func(*timeline.Message)) storedMessage {
	before := convert[timeline.Message](m)
	after := convert[timeline.Message](m)
	edit(&after)
	result := convert[storedMessage](after)
	for i, b := range after.Blocks {
		same := slices.IndexFunc(before.Blocks, func(old timeline.Block) bool { return reflect.DeepEqual(old, b) })
		if same >= 0 {
			result.Blocks[i] = m.Blocks[same]
		}
	}
	return result
}

// convert reads a value's JSON as another type. A failure is a mistake in a test.
func convert[T any](value any) (converted T) {
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &converted)
	}
	if err != nil {
		panic(err)
	}
	return converted
}
