package ui

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"clarkcant/internal/node/timeline"
)

const hostContinued = "(the node told Clark to continue)"

// Transcript prints a conversation's messages, one after another. A terminal gets times, rendered
// Markdown and whole cards. A pipe gets the node's own lines, which scripts rely on, with the details indented under them.
type Transcript struct {
	// Markdown asks for a document instead.
	Markdown bool
	// InChat numbers the options of open questions, and leaves the lines between messages to the caller.
	InChat bool
	// Suggest writes the commands that save an artifact and show a message whole. Without it there are none.
	Suggest Suggest

	started bool
	day     string // of the last message
}

// Print prints the next message, in whole lines.
func (t *Transcript) Print(out Screen, message timeline.Message) {
	if !out.Terminal || t.Markdown {
		message = message.Uncut() // a file has room, and nobody to follow a hint
	}
	if t.InChat {
		message.Blocks = slices.Clone(message.Blocks)
		for i, block := range message.Blocks {
			message.Blocks[i] = numbered(block)
		}
	} else if t.started {
		out.Printf("\n")
	}
	t.started = true
	switch cause := cmp.Or(message.Failure(), message.Caveat()); {
	case t.Markdown:
		out.Printf("%s\n", markdownOf(message))
	case out.Terminal:
		t.printOnTerminal(out, message)
	case message.ByHost():
		out.Printf("%s\n", hostContinued)
	case t.InChat:
		out.Printf("%s %s\n", speaker(message).text, message.FullText())
	case cause != "":
		out.Printf("%s %s\n  %s\n", speaker(message).text, message.DetailedText(), OneLine(cause))
	default:
		out.Printf("%s %s\n", speaker(message).text, message.DetailedText())
	}
	noteCut(out, message, t.Suggest)
}

func speaker(message timeline.Message) span {
	if message.Role == timeline.User {
		return span{text: "you:", style: Green}
	}
	return span{text: "clark:", style: Cyan}
}

func (t *Transcript) printOnTerminal(out Screen, message timeline.Message) {
	const dayLayout = "Monday 2 January 2006"
	rows := out.newWrapper()
	if at, err := time.Parse(time.RFC3339, message.CreatedAt); err == nil {
		if day := at.Local().Format(dayLayout); day != t.day {
			// In a chat, what has just arrived needs no date.
			if t.day != "" || !t.InChat || day != time.Now().Format(dayLayout) {
				rows.writeLines(Bold, day)
			}
			t.day = day
		}
		rows.write(span{text: at.Local().Format("15:04 "), style: Dim})
	}
	if message.ByHost() {
		rows.writeLines(Dim, hostContinued)
	} else {
		rows.write(speaker(message), span{text: " "})
		for _, block := range message.Shown() {
			if message.Role == timeline.User {
				block.Format = "plain" // what was typed is shown as it was typed
			}
			rows.writeBlock(block)
		}
	}
	rows.startRow()
	fmt.Fprint(out.Out, rows.take())
	for _, block := range message.Blocks {
		noteArtifact(out, block, t.Suggest)
	}
}
