package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"clarkcant/internal/node/fields"
	"clarkcant/internal/node/rest"
)

// Suggest writes a command line for the user to paste, from the words after the program's name.
type Suggest func(words ...string) string

// PrintInbox writes what waits, the notices, and the snoozed notices, each under a heading. A terminal
// gets them the other way round, so that what waits and the newest notices stay on the screen.
func PrintInbox(out Screen, inbox rest.Inbox, suggest Suggest) {
	type section struct {
		title   string
		waiting []rest.Waiting
		notices []rest.Notice
	}
	sections := []section{{"Waiting", inbox.Waiting, nil}, {"Notices", nil, slices.Clone(inbox.Notices)}, {"Snoozed", nil, inbox.SnoozedNotices()}}
	if out.Terminal {
		slices.Reverse(sections[1].notices)
		slices.Reverse(sections[2].notices)
		slices.Reverse(sections)
	}
	gap := ""
	for _, section := range sections {
		if count := len(section.waiting) + len(section.notices); count > 0 {
			out.printSpans("", span{text: fmt.Sprintf("%s%s (%d)", gap, section.title, count), style: Bold})
			gap = "\n"
		}
		for _, item := range section.waiting {
			printWaiting(out, item, suggest)
		}
		for _, notice := range section.notices {
			printNotice(out, notice)
		}
	}
}

// PrintArrivals writes what is new in the inbox: as PrintInbox would, or as a line of JSON each.
func PrintArrivals(out Screen, arrivals []rest.Arrival, asJSON bool, suggest Suggest) {
	for _, arrival := range arrivals {
		switch {
		case asJSON:
			out.Printf("%s\n", arrival.Body)
		case arrival.Waiting != nil:
			printWaiting(out, *arrival.Waiting, suggest)
		default:
			printNotice(out, *arrival.Notice)
		}
	}
}

// printWaiting writes a question with the command that answers it, or an approval.
func printWaiting(out Screen, item rest.Waiting, suggest Suggest) {
	printEntry(out, item.ID(), Yellow, item.Kind, cmp.Or(item.Prompt, item.Description))
	printOrigin(out, item.RequestedAt, item.ConversationID)
	printDetail(out, "command: ", item.Command)
	printOthers(out, item.Others)
	printDetail(out, "expires: ", out.Time(item.ExpiresAt))
	switch {
	case item.Kind != "question":
		printDetail(out, "", "only a person can decide this, in the ClarkCant app")
	case out.Terminal:
		printDetail(out, "to answer: ", suggest("answer", item.QuestionID)+" <answer>")
	default:
		printDetail(out, "to answer: ", suggest("answer", item.ConversationID, "--question", item.QuestionID)+" <answer>")
	}
}

// printNotice writes a notice with the actions that the shell may take on it.
func printNotice(out Screen, notice rest.Notice) {
	style := map[string]Style{"error": Red, "warning": Yellow, "success": Green}[notice.Severity]
	state := notice.Severity
	if notice.ReadAt == "" {
		state += ", unread"
	}
	printEntry(out, notice.NoticeID, cmp.Or(style, Dim), state, notice.Title)
	printOrigin(out, notice.CreatedAt, cmp.Or(notice.ConversationID, notice.Subject.ConversationID))
	printDetail(out, "", notice.Body)
	printDetail(out, "from another node: ", notice.OriginNodeID)
	if out.Terminal {
		printDetail(out, "kind: ", strings.TrimSpace(notice.SourceKind+" "+notice.Category))
	}
	printOthers(out, notice.Others)
	printDetail(out, "until: ", out.Time(notice.SnoozedUntil))
	printDetail(out, "actions: ", strings.Join(notice.MachineActions(), ", "))
}

// PrintActed writes what came of an action on a notice.
func PrintActed(out Screen, action, notice string, acted rest.Acted) {
	out.Printf("%s %s: %s", action, notice, acted.Outcome)
	for _, detail := range [][2]string{
		{"until", out.Time(acted.SnoozedUntil)}, {"work", acted.WorkID}, {"question", acted.QuestionID}, {"version", acted.Version},
	} {
		if detail[1] != "" {
			out.Printf(", %s %s", detail[0], detail[1])
		}
	}
	out.Printf("\n")
}

func printEntry(out Screen, id string, style Style, kind, title string) {
	out.printLine("    ", span{text: "  " + id + "  ", style: Cyan}, span{text: "[" + kind + "]", style: style}, span{text: " " + title})
}

// printOrigin says when and where an entry arose. Only a terminal gets it, since scripts read the lines of a pipe.
func printOrigin(out Screen, instant, conversation string) {
	origin := When(instant, time.Now())
	if conversation != "" {
		origin = strings.TrimSpace(origin + " in " + conversation)
	}
	if out.Terminal && origin != "" {
		out.printLine("      ", span{text: "    " + origin, style: Dim})
	}
}

// printOthers writes the fields that we have no words for.
func printOthers(out Screen, others []fields.Field) {
	for _, field := range others {
		printDetail(out, OneLine(field.Name)+": ", fields.Shorten(field.Value))
	}
}

func printDetail(out Screen, label, text string) {
	if text != "" {
		out.printLine("      ", span{text: "    " + label, style: Dim}, span{text: text, whole: strings.HasPrefix(text, "clarkcant ")})
	}
}
