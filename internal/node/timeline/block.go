package timeline

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/tools"
)

// The types of block that callers tell apart.
const (
	TextBlock    = "text"
	Reasoning    = "reasoning"
	ToolActivity = "tool-activity"
	ApprovalCard = "approval-card"
	QuestionCard = "question-card"
	SystemCard   = "system-card"
	Attachment   = "attachment"

	FormCard       = "form-card"
	CredentialCard = "credential-card"
	Artifact       = "artifact"
)

// The types of question.
const (
	TextQuestion = "text"
	Confirm      = "confirm"
	SingleChoice = "single-choice"
	MultiChoice  = "multi-choice"
)

// QuestionTool names the tool activity that closes a question.
const QuestionTool = "ask_user_question"

// Block is one part of a message, with the fields that we act on. Type says which of the other fields are set.
type Block struct {
	Type string `json:"type"`
	// Raw is the block as the node wrote it, from which its details are shown. It is nil for plain text, and for a block of our own.
	Raw   jsontext.Value `json:"-"`
	uncut bool

	// Text and reasoning.
	Format  string `json:"format,omitempty"`
	Content string `json:"content,omitempty"`

	// Tool activity.
	ToolCallID string   `json:"toolCallId,omitempty"`
	Name       string   `json:"name,omitempty"`
	Args       ToolArgs `json:"args,omitzero"`

	// Approval cards.
	ApprovalID           string `json:"approvalId,omitempty"`
	OperationDescription string `json:"operationDescription,omitempty"`
	OperationDigest      string `json:"operationDigest,omitempty"`
	Decision             string `json:"decision,omitempty"`
	Payload              string `json:"payload,omitempty"`

	// Question cards.
	QuestionID   string   `json:"questionId,omitempty"`
	Prompt       string   `json:"prompt,omitempty"`
	QuestionType string   `json:"questionType,omitempty"`
	Options      []Option `json:"options,omitempty"`
	AllowOther   bool     `json:"allowOther,omitempty"`

	// System cards.
	Subject string  `json:"subject,omitempty"`
	Detail  string  `json:"detail,omitempty"`
	Fields  []Field `json:"fields,omitempty"`

	// Closing cards.
	ModelNote ModelNote `json:"modelNote,omitzero"`

	// Artifacts.
	ArtifactID string `json:"artifactId,omitempty"`

	// Shared by several types.
	Status          string `json:"status,omitempty"`
	ExpiresAt       string `json:"expiresAt,omitempty"`
	Title           string `json:"title,omitempty"`
	Summary         string `json:"summary,omitempty"`
	Label           string `json:"label,omitempty"`
	Message         string `json:"message,omitempty"`
	TextAlternative string `json:"textAlternative,omitempty"`
	Description     string `json:"description,omitempty"`

	Snapshot struct {
		TextAlternative string `json:"textAlternative"`
	} `json:"snapshot,omitzero"`
	Attachment struct {
		Filename string `json:"filename"`
	} `json:"attachment,omitzero"`
	Reference struct {
		Kind  string `json:"kind"`
		Label string `json:"label"`
	} `json:"reference,omitzero"`
}

// ToolArgs holds the arguments of a tool activity that we read.
type ToolArgs struct {
	QuestionID string `json:"questionId,omitempty"`
	ApprovalID string `json:"approvalId,omitempty"`
	Decision   string `json:"decision,omitempty"`
}

// Field is one labelled value of a card.
type Field struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// ModelNote says how a reply was made.
type ModelNote struct {
	Version int `json:"version,omitempty"`
	// Fallback is present when another model than the chosen one answered.
	Fallback json.RawMessage `json:"fallback,omitempty"`
}

// Option is one choice that a question offers.
type Option struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

// Text renders the block as the node does. Reasoning is not shown.
func (b Block) Text() string {
	switch b.Type {
	case TextBlock:
		return b.Content
	case Reasoning:
		return ""
	case ToolActivity:
		return fmt.Sprintf("[tool %s: %s — %s]", b.Name, b.Label, b.Status)
	case "surface":
		return b.Snapshot.TextAlternative
	case "widget-ref":
		return b.TextAlternative
	case Attachment:
		return "[attachment " + b.Attachment.Filename + "]"
	case "reference":
		if b.Reference.Kind == "skill" {
			return "[reference /" + b.Reference.Label + "]"
		}
		return "[reference @" + b.Reference.Label + "]"
	case ApprovalCard:
		return fmt.Sprintf("[approval %s] %s", b.ApprovalID, b.OperationDescription)
	case QuestionCard:
		lines := []string{fmt.Sprintf("[question %s — %s] %s", b.QuestionID, b.Status, b.Prompt)}
		for _, option := range b.Options {
			lines = append(lines, fmt.Sprintf("  - %s: %s", option.ID, option.Label))
		}
		return strings.Join(lines, "\n")
	}
	if _, caption := b.caption(); caption != "" {
		return "[" + b.Type + "] " + caption
	}
	return "[" + b.Type + "]"
}

// caption returns the first field that can stand for a block of any other type, and its name.
func (b Block) caption() (name, text string) {
	for _, field := range []Field{
		{"title", b.Title}, {"summary", b.Summary}, {"label", b.Label},
		{"message", b.Message}, {"textAlternative", b.TextAlternative}, {"description", b.Description},
	} {
		if tools.Trim(field.Value) != "" {
			return field.Label, field.Value
		}
	}
	return "", ""
}
