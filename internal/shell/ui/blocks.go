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

func blockText(block timeline.Block, numbered bool) string {
	if numbered && block.Type == timeline.QuestionCard && block.Decision == "" {
		return NumberedQuestion(block)
	}
	return block.FullText()
}

func isMarkdown(block timeline.Block) bool {
	return block.Type == timeline.TextBlock && block.Format == "markdown"
}

// writeBlock adds a stored block, and ends its last row.
func (w *wrapper) writeBlock(block timeline.Block, numbered bool) {
	switch text := strings.Trim(blockText(block, numbered), "\n"); {
	case text == "":
	case isMarkdown(block):
		document := markdown{wrapper: w}
		// The renderer takes all that w holds, so that goes back in.
		w.out.WriteString(document.add(text+"\n") + document.flush())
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
