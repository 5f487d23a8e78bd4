package ui

import (
	"strings"
	"time"

	"clarkcant/internal/node/timeline"
)

const hostContinued = "(the node told Clark to continue)"

// Transcript prints a conversation's messages, one after another. A terminal gets times and
// whole cards. A pipe gets the node's own rendering, which scripts rely on.
type Transcript struct {
	// Markdown asks for a document instead.
	Markdown bool
	// InChat numbers the options of open questions, and leaves the lines between messages to the caller.
	InChat bool

	started bool
	day     string // of the last message
}

// Print prints the next message.
func (t *Transcript) Print(out Screen, message timeline.Message) {
	if t.started && !t.InChat {
		out.Printf("\n")
	}
	t.started = true
	switch {
	case t.Markdown:
		out.Printf("%s\n", markdownOf(message))
		return
	case out.Terminal:
		t.printTime(out, message.CreatedAt)
	}
	switch {
	case message.ByHost():
		out.Paintf(Dim, hostContinued)
		out.Printf("\n")
		return
	case message.Role == timeline.User:
		out.Paintf(Green, "you:")
	default:
		out.Paintf(Cyan, "clark:")
	}
	out.Printf(" %s\n", t.text(out, message))
}

// printTime prints the local time, under the date when that has changed.
func (t *Transcript) printTime(out Screen, instant string) {
	at, err := time.Parse(time.RFC3339, instant)
	if err != nil {
		return
	}
	if day := at.Local().Format("Monday 2 January 2006"); day != t.day {
		t.day = day
		out.Paintf(Bold, "%s", day)
		out.Printf("\n")
	}
	out.Paintf(Dim, "%s ", at.Local().Format("15:04"))
}

func (t *Transcript) text(out Screen, message timeline.Message) string {
	if !out.Terminal && !t.InChat {
		if cause := message.Failure(); cause != "" {
			return message.Text() + "\n  " + OneLine(cause)
		}
		return message.Text()
	}
	var lines []string
	for _, block := range shownBlocks(message) {
		lines = append(lines, blockText(block, t.InChat))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func blockText(block timeline.Block, numbered bool) string {
	if numbered && block.Type == timeline.QuestionCard && block.Decision == "" {
		return NumberedQuestion(block)
	}
	return BlockText(block)
}
