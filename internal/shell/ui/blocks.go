package ui

import (
	"net/url"
	"strings"

	"clarkcant/internal/node/timeline"
)

// NumberedQuestion renders a question whose options can be chosen by number.
func NumberedQuestion(question timeline.Block) string {
	lines := []string{"? " + question.Prompt}
	for _, option := range question.Numbered().Described().Options {
		lines = append(lines, "  "+option.ID+". "+option.Label)
	}
	return strings.Join(lines, "\n")
}

// numbered returns an open question as the text that chat shows for it, and any other block as it is.
func numbered(block timeline.Block) timeline.Block {
	if block.Type == timeline.QuestionCard && block.Decision == "" {
		return timeline.Block{Type: timeline.TextBlock, Content: NumberedQuestion(block) + block.Details()}
	}
	return block
}

func isMarkdown(block timeline.Block) bool {
	return block.Type == timeline.TextBlock && block.Format == "markdown"
}

// writeBlock adds a stored block, and ends its last row.
func (w *wrapper) writeBlock(block timeline.Block) {
	switch text := strings.Trim(block.FullText(), "\n"); {
	case text == "":
	case isMarkdown(block):
		document := markdown{wrapper: w}
		document.add(text + "\n")
		document.flush()
	default:
		w.writeLines(styleOf(block), text)
	}
}

func styleOf(block timeline.Block) Style {
	switch {
	case block.Type == timeline.FailedNote, block.Type == timeline.ToolActivity && block.Status == "failed":
		return Red
	case block.Type == timeline.StoppedNote, block.Type == timeline.CaveatNote:
		return Yellow
	case block.Type == timeline.ToolActivity:
		return Dim
	}
	return Plain
}

// noteCut gives the command that shows a message whole, if a long value in it was cut.
func noteCut(out Screen, message timeline.Message, suggest Suggest) {
	if suggest != nil && message.IsCut() {
		out.Notef(Dim, "to see it whole: %s", suggest("read", message.ConversationID, "--message", message.MessageID))
	}
}

var unsafeInFileName = lazyRegexp(`[^\pL\pN._]+`)

// noteArtifact gives the command that saves a block's artifact, if it has one. The file's name
// starts with the id, so that a label cannot choose a file of the user's to overwrite.
func noteArtifact(out Screen, block timeline.Block, suggest Suggest) {
	if block.ArtifactID == "" || suggest == nil {
		return
	}
	file := strings.Trim(unsafeInFileName().ReplaceAllString(block.ArtifactID+" "+block.Label, "-"), "-.")
	out.Notef(Dim, "to save it: %s > %s", suggest("api", "GET", "artifacts/"+url.PathEscape(block.ArtifactID)+"/content"), file)
}
