package ui

import (
	"io"
	"math"
	"strings"
	"unicode"

	"clarkcant/internal/node/timeline"
)

// Reply shows one of Clark's replies: its text as it streams, and then whatever the stream did not carry.
// A terminal gets Markdown rendered, and anything else gets the exact text.
type Reply struct {
	// Out gets the reply, and Notes the tools, the spinner and what to know about the reply.
	Out, Notes Screen
	// Numbered shows questions the way chat takes their answers.
	Numbered bool
	// Suggest writes the command that saves an artifact. Without it there is none.
	Suggest Suggest

	working    Spinner
	streamed   strings.Builder
	markdown   *markdown         // once text has streamed to a terminal
	tools      int               // how many were shown as they began
	toolLabels map[string]string // by the call's id
	midLine    bool              // Out's last line has not ended
	broken     bool              // a note on the terminal has ended it there
	// unmatched is, during End, the streamed text that no stored block has yet accounted for.
	unmatched string
	err       error
}

// Wait shows that Clark is working, until something else is shown.
func (r *Reply) Wait() {
	// Once there is text, only a terminal that we write to ourselves gets the spinner. A pager or tee would write over it.
	onFreshRow := r.Out.Terminal && !r.midLine
	if r.streamed.Len() == 0 || onFreshRow {
		r.working.On = r.Notes
		r.working.Start()
	}
}

// Text shows the next piece of the reply's text. It fails once Out has.
func (r *Reply) Text(piece string) error {
	r.streamed.WriteString(piece)
	r.writeText(piece)
	r.Wait()
	return r.err
}

func (r *Reply) writeText(piece string) {
	if !r.Out.Terminal {
		r.write(piece)
		return
	}
	if r.markdown == nil {
		r.markdown = &markdown{wrapper: r.Out.newWrapper()}
	}
	r.markdown.add(piece)
	r.write(r.markdown.update())
	r.midLine = r.markdown.midRow()
}

// write writes output that is ready for Out: rendered, if that is a terminal.
func (r *Reply) write(output string) {
	if output != "" && r.err == nil {
		r.working.Stop()
		r.midLine = !strings.HasSuffix(output, "\n")
		r.broken = false
		_, r.err = io.WriteString(r.Out.Out, output)
	}
}

func (r *Reply) endLine() {
	if r.markdown != nil {
		r.markdown.flush()
		r.write(r.markdown.update())
	} else if r.midLine {
		r.write("\n")
	}
}

// Pause makes room for a note on a line of its own, without adding to text that goes to a pipe.
func (r *Reply) Pause() {
	r.working.Stop()
	switch {
	case r.Out.Terminal:
		r.endLine()
	case r.Notes.Terminal && r.midLine && !r.broken:
		r.Notes.Printf("\n")
		r.broken = true
	}
}

// End shows what the reply's stored messages, if any, hold beyond the stream, and ends the last line.
func (r *Reply) End(stored []timeline.Message) error {
	r.working.Stop()
	r.unmatched = r.streamed.String()
	shownCards := map[string]bool{} // a node may store a card twice
	for n, message := range stored {
		needsGap := n > 0
		for _, block := range message.Blocks {
			if block.Type == timeline.TextBlock {
				block.Raw = nil // scripts take the reply's text as it is, and read shows the rest
			}
			card := block.QuestionID + block.ApprovalID
			if r.finishStreamed(block) || shownCards[card] {
				continue
			}
			if block.FullText() == "" || block.Closing() {
				continue
			}
			r.endLine()
			if needsGap {
				r.write("\n")
				needsGap = false
			}
			r.writeBlock(block)
			shownCards[card] = card != ""
		}
	}
	r.endLine()
	r.noteExtras(stored)
	return r.err
}

// finishStreamed reports whether the stream has shown a stored block. Of text that it broke off, it shows the rest.
func (r *Reply) finishStreamed(block timeline.Block) bool {
	if block.Type == timeline.ToolActivity && r.tools > 0 {
		r.tools--
		return true
	}
	if block.Type != timeline.TextBlock {
		return false
	}
	text := block.FullText()
	streamedLeft, storedLeft, same := cutCommon(r.unmatched, text)
	if !same {
		return strings.Contains(r.streamed.String(), strings.TrimSpace(text))
	}
	r.unmatched = streamedLeft
	r.writeText(storedLeft)
	return true
}

func (r *Reply) writeBlock(block timeline.Block) {
	if r.Numbered {
		block = numbered(block)
	}
	if !r.Out.Terminal {
		r.write(block.FullText())
		return
	}
	rows := r.Out.newWrapper()
	rows.writeBlock(block)
	r.write(rows.take())
}

// noteExtras says what a person should know of a reply, and a script does not want in its text.
func (r *Reply) noteExtras(stored []timeline.Message) {
	for _, message := range stored {
		for _, block := range message.Blocks {
			noteArtifact(r.Notes, block, r.Suggest)
		}
		noteCut(r.Notes, message, r.Suggest)
		if caveat := message.Caveat(); caveat != "" {
			r.Notes.Notef(Yellow, "[note] %s", OneLine(caveat))
		}
	}
}

// ReplyText renders messages as a reply: without tools, reasoning and the bookkeeping card.
func ReplyText(messages []timeline.Message) string {
	var text strings.Builder
	reply := Reply{Out: Screen{Out: &text}, Notes: Screen{Out: io.Discard}, tools: math.MaxInt}
	_ = reply.End(messages) // a builder cannot fail
	return strings.TrimSpace(text.String())
}

// cutCommon takes the same words, however spaced, off the start of streamed and stored
// until one of them ends. It reports false if they differ first, or nothing was streamed.
func cutCommon(streamed, stored string) (streamedLeft, storedLeft string, same bool) {
	if left, found := strings.CutPrefix(streamed, stored); found {
		return left, "", true
	}
	for {
		nextStreamed := strings.TrimLeftFunc(streamed, unicode.IsSpace)
		nextStored := strings.TrimLeftFunc(stored, unicode.IsSpace)
		switch {
		case nextStored == "":
			return nextStreamed, "", same
		case streamed == "":
			return "", stored, same
		case nextStreamed == "": // the stream has shown a space already
			return "", nextStored, same
		case nextStreamed[0] != nextStored[0]:
			return "", "", false
		}
		streamed = nextStreamed[1:]
		stored = nextStored[1:]
		same = true
	}
}
