package ui

import (
	"cmp"
	"fmt"
	"strings"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/tools"
)

// PrintStatus writes which node this is, where it is, and its model.
func PrintStatus(out Screen, identity rest.Identity, address string) {
	model := "none configured"
	if identity.Model != nil {
		model = identity.Model.Provider + "/" + identity.Model.ID
	}
	for _, row := range [][2]string{{"node", identity.Label + " (" + identity.NodeID + ")"}, {"url", address}, {"model", model}} {
		out.Paintf(Dim, "%-9s", row[0])
		out.Printf("%s\n", OneLine(row[1]))
	}
}

// PrintConversations writes a table. A pipe gets the upstream CLI's lines: id, two spaces, title.
func PrintConversations(out Screen, conversations []rest.Conversation) {
	if !out.Terminal {
		for _, conversation := range conversations {
			out.Printf("%s\n", tools.Trim(OneLine(conversation.ConversationID+"  "+tools.Trim(conversation.Title))))
		}
		return
	}
	var rows [][]string
	for _, conversation := range conversations {
		rows = append(rows, []string{conversation.ConversationID, out.Time(conversation.UpdatedAt), tools.Trim(conversation.Title)})
	}
	PrintTable(out, []Column{{"ID", Cyan}, {"UPDATED", Dim}, {"TITLE", Plain}}, rows)
}

// PrintWork writes a table of work. A pipe also gets each one's conversation, for which a window has no room.
func PrintWork(out Screen, list []rest.Work) {
	var rows [][]string
	for _, work := range list {
		row := []string{work.WorkID, work.State, work.Kind, work.StartedAt, work.ConversationID, work.Title}
		if out.Terminal {
			if work.IsTerminal() {
				work.State = "open"
			}
			if work.State == "queued" && work.Position > 0 {
				work.State += fmt.Sprintf(" #%d", work.Position)
			}
			row = []string{work.WorkID, work.State, work.Kind, out.Time(work.StartedAt), work.Title}
		}
		rows = append(rows, row)
	}
	PrintTable(out, []Column{{"ID", Cyan}, {"STATE", Plain}, {"KIND", Dim}, {"STARTED", Dim}, {"TITLE", Plain}}, rows)
}

// PrintCancelled writes what came of stopping a piece of work.
func PrintCancelled(out Screen, id string, cancelled rest.Cancelled) {
	words := map[string]string{"dequeued": "taken out of the queue", "already-ended": "had already ended"}
	out.Printf("%s: %s\n", id, cmp.Or(words[cancelled.Outcome], cancelled.Outcome))
}

// PrintMatches writes each match's conversation, date, snippet and message. A terminal also gets the
// conversation's title, from titles by id, and the command that opens the match.
func PrintMatches(out Screen, matches []rest.Match, titles map[string]string, suggest Suggest) {
	for n, match := range matches {
		from := match.Provenance
		if !out.Terminal {
			out.Printf("%s\t%s\t%s\t%s\n", OneLine(from.ConversationID), OneLine(from.CreatedAt), OneLine(match.Snippet), OneLine(match.MessageID()))
			continue
		}
		if n > 0 {
			out.Printf("\n")
		}
		if title := tools.Trim(titles[from.ConversationID]); title != "" {
			out.printLine("", span{text: shorten(title, out.columns()), style: Bold})
		}
		out.printLine("",
			span{text: cmp.Or(from.ConversationID, from.TaskID, "(no conversation)"), style: Cyan},
			span{text: "  "}, span{text: out.Time(from.CreatedAt), style: Dim, whole: true})
		out.printLine("  ", snippetSpans("  "+match.Snippet)...)
		printOthers(out, match.Others)
		if id := match.MessageID(); id != "" {
			out.printLine("    ", span{text: "  "}, span{text: suggest("read", from.ConversationID, "--message", id), style: Dim, whole: true})
		}
	}
}

// snippetSpans picks out the words that matched, which the node puts in square brackets.
func snippetSpans(snippet string) (spans []span) {
	for piece := range strings.SplitAfterSeq(snippet, "]") {
		start := strings.LastIndex(piece, "[")
		if start < 0 || !strings.HasSuffix(piece, "]") {
			start = len(piece)
		}
		spans = append(spans, span{text: piece[:start]}, span{text: piece[start:], style: Yellow})
	}
	return spans
}
