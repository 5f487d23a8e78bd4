package ui

import (
	"cmp"
	"slices"
	"strings"

	"clarkcant/internal/node/timeline"
)

// BlockText renders a block for a person: the node's own line for it, and then what that line leaves out.
func BlockText(block timeline.Block) string {
	lines := []string{block.Text()}
	add := func(parts ...string) {
		if line := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": "); line != "" {
			lines = append(lines, "  "+strings.ReplaceAll(line, "\n", "\n  "))
		}
	}
	switch block.Type {
	case timeline.TextBlock, timeline.Reasoning, timeline.ToolActivity:
		return lines[0]
	case timeline.QuestionCard:
		block.Options = described(block.Options)
		return block.Text()
	case timeline.ApprovalCard:
		if block.Decision != "" && block.Decision != "pending" {
			lines[0] += " (" + block.Decision + ")"
		}
	}
	add(block.Purpose)
	add(block.Detail)
	for _, field := range block.Fields {
		add(field.Label, field.Value)
	}
	for _, row := range block.Rows {
		add(rowText(row))
	}
	if len(block.Rows) == 0 {
		add(block.Empty)
	}
	return strings.Join(lines, "\n")
}

// NumberedQuestion renders a question whose options can be chosen by number.
func NumberedQuestion(question timeline.Block) string {
	lines := []string{"? " + question.Prompt}
	for _, option := range described(question.Numbered().Options) {
		lines = append(lines, "  "+option.ID+". "+option.Label)
	}
	return strings.Join(lines, "\n")
}

// described returns options whose labels include their descriptions.
func described(options []timeline.Option) []timeline.Option {
	options = slices.Clone(options)
	for i, option := range options {
		options[i].Label = OneLine(option.Label + inBrackets(option.Description))
	}
	return options
}

func rowText(row timeline.Row) string {
	mark := "- "
	if row.Current {
		mark = "* "
	}
	text := mark + row.Label + inBrackets(row.Badge)
	if row.Note != "" {
		text += ": " + row.Note
	}
	return OneLine(text)
}

func inBrackets(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

// shownBlocks returns what a person wants of a message: no reasoning, and in
// place of the bookkeeping card only the news that the reply failed or was stopped.
func shownBlocks(message timeline.Message) []timeline.Block {
	var shown []timeline.Block
	for _, block := range message.Blocks {
		switch {
		case block.Closing() && block.Failed():
			shown = append(shown, timeline.Block{Type: "failed", Title: cmp.Or(block.Detail, block.Title)})
		case !block.Closing() && block.Type != timeline.Reasoning:
			shown = append(shown, block)
		}
	}
	if message.Stopped() {
		shown = append(shown, timeline.Block{Type: "stopped", Title: "This reply is incomplete."})
	}
	return shown
}
