package timeline

import (
	"fmt"
	"slices"
	"strings"

	"clarkcant/internal/node/tools"
)

// The types of block that Shown puts in place of a closing card. The node stores none of them.
const (
	FailedNote  = "failed"
	StoppedNote = "stopped"
	CaveatNote  = "note"
)

// Shown returns the blocks that a reader wants: no reasoning, and in place of the closing
// card only the news that the reply failed, was stopped or has a caveat.
func (m Message) Shown() []Block {
	var shown []Block
	for _, block := range m.Blocks {
		switch {
		case block.Closing() && block.Failed():
			shown = append(shown, Block{Type: FailedNote, Title: block.Cause()})
		case !block.Closing() && block.Type != Reasoning:
			shown = append(shown, block)
		}
	}
	if m.Stopped() {
		shown = append(shown, Block{Type: StoppedNote, Title: "This reply is incomplete."})
	}
	if caveat := m.Caveat(); caveat != "" {
		shown = append(shown, Block{Type: CaveatNote, Title: caveat})
	}
	return shown
}

// FullText renders the shown blocks for a person or a model, one under another.
func (m Message) FullText() string {
	var lines []string
	for _, block := range m.Shown() {
		lines = append(lines, block.FullText())
	}
	return tools.Trim(strings.Join(lines, "\n"))
}

// FullReply is Reply with each message's FullText.
func FullReply(messages []Message) string { return joinReplies(messages, Message.FullText) }

// FullText renders the node's own line for the block, and indented under it what that line leaves out.
func (b Block) FullText() string {
	switch b.Type {
	case TextBlock, Reasoning, ToolActivity:
		return b.Text()
	case QuestionCard:
		return b.Described().Text()
	}
	text := b.Text()
	if b.Type == ApprovalCard && b.Decision != "pending" {
		text += inBrackets(b.Decision)
	}
	for _, detail := range b.details() {
		if detail != "" {
			text += "\n  " + strings.ReplaceAll(detail, "\n", "\n  ")
		}
	}
	return text
}

func (b Block) details() []string {
	details := []string{b.Purpose, b.Detail}
	if b.ArtifactID != "" {
		details = append(details, fmt.Sprintf("%s (%s, %d bytes)", b.ArtifactID, b.MimeType, b.SizeBytes))
	}
	for _, field := range b.Fields {
		details = append(details, labelled(field.Label, field.Value))
	}
	for _, row := range b.Rows {
		mark := "- "
		if row.Current {
			mark = "* "
		}
		details = append(details, mark+tools.CollapseSpaces(labelled(row.Label+inBrackets(row.Badge.Text), row.Note)))
	}
	if len(b.Rows) == 0 {
		details = append(details, b.Empty)
	}
	return details
}

// Described returns the question with each option's description in its label, on one line.
func (b Block) Described() Block {
	b.Options = slices.Clone(b.Options)
	for i, option := range b.Options {
		b.Options[i] = Option{ID: option.ID, Label: tools.CollapseSpaces(option.Label + inBrackets(option.Description))}
	}
	return b
}

func labelled(label, value string) string {
	if label == "" || value == "" {
		return label + value
	}
	return label + ": " + value
}

func inBrackets(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}
