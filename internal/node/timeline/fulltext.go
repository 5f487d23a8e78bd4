package timeline

import (
	"slices"
	"strings"

	"clarkcant/internal/node/fields"
	"clarkcant/internal/node/tools"
)

// The types of block that Shown puts in place of a closing card. The node stores none of them.
const (
	FailedNote  = "failed"
	StoppedNote = "stopped"
	CaveatNote  = "note"
	// aboutMessage holds the unknown fields of the message itself.
	aboutMessage = "about this message"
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
	shown = append(shown, m.others...)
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
	switch {
	case b.Type == QuestionCard:
		return b.Described().Text() + b.Details()
	case b.Type == ApprovalCard && b.Decision != "pending":
		return b.Text() + inBrackets(b.Decision) + b.Details()
	}
	return b.Text() + b.Details()
}

// Details returns the indented lines that follow the node's own, each after a line break.
func (b Block) Details() string {
	var text strings.Builder
	for _, item := range b.details() {
		if !b.uncut {
			item = fields.Shorten(item)
		}
		text.WriteString(indented(item))
	}
	return text.String()
}

// IsCut reports whether FullText leaves out part of a long value.
func (m Message) IsCut() bool {
	isLong := func(item string) bool { return len(item) > fields.MaxValue }
	return slices.ContainsFunc(m.Shown(), func(block Block) bool { return !block.uncut && slices.ContainsFunc(block.details(), isLong) })
}

// Uncut returns the message so that its long values are shown whole.
func (m Message) Uncut() Message {
	m.Blocks = slices.Clone(m.Blocks)
	m.others = slices.Clone(m.others)
	for _, blocks := range [][]Block{m.Blocks, m.others} {
		for i := range blocks {
			blocks[i].uncut = true
		}
	}
	return m
}

// DetailedText is Text with each block's Details.
func (m Message) DetailedText() string {
	var lines []string
	for _, block := range slices.Concat(m.Blocks, m.others) {
		switch {
		case block.Type == Reasoning:
		case block.Closing():
			lines = append(lines, block.Text())
		default:
			lines = append(lines, block.Text()+block.Details())
		}
	}
	return tools.Trim(strings.Join(lines, "\n"))
}

// Described returns the question with each option's description in its label, on one line.
func (b Block) Described() Block {
	b.Options = slices.Clone(b.Options)
	for i, option := range b.Options {
		b.Options[i] = Option{ID: option.ID, Label: tools.CollapseSpaces(option.Label + inBrackets(option.Description))}
	}
	return b
}
