package cmd

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"clarkcant/internal/input"
	"clarkcant/internal/rest"
	"clarkcant/internal/tools"
	"clarkcant/internal/ui"
)

func (a *app) inboxCommand() *cobra.Command {
	return a.shellCommand(&cobra.Command{
		Use:   "inbox [<action> <notice> [time]]",
		Short: "Show what waits and the notices, or act on a notice",
		Long: `Show the questions and approvals that wait, and the notices with the actions that
a machine may take. With an action and a notice's id, take that action.

Actions: ` + strings.Join(tools.NoticeActions, ", ") + `.

snooze needs a time at most 30 days ahead: a length (45m, 2h, 3d), a local time
(17:30, 9am), a date (YYYY-MM-DD or tomorrow), or a date and a time.`,
		Example: `  clarkcant inbox
  clarkcant inbox dismiss notice_1
  clarkcant inbox snooze notice_1 2h
  clarkcant inbox snooze notice_1 tomorrow 9:00`,
		ValidArgsFunction: a.completeInbox,
	}, func(cmd *cobra.Command, node rest.Node, args []string) error {
		if len(args) > 0 {
			return a.actOnNotice(cmd, node, args[0], args[1:])
		}
		inbox, err := node.Inbox(cmd.Context())
		if err != nil {
			return err
		}
		return a.showReply(inbox.Body, func(out ui.Screen) { a.printInbox(cmd, out, inbox.Value) })
	})
}

func (a *app) actOnNotice(cmd *cobra.Command, node rest.Node, action string, args []string) error {
	// These are real actions, so they get the person-only refusal and not a spelling hint.
	forPeople := []string{"update", "reconcile-confirmed", "reconcile-failed"}
	var until time.Time
	var err error
	switch {
	case action == "approve" || action == "deny":
		return errors.New("only a person can decide an approval, in the ClarkCant app")
	case !slices.Contains(tools.NoticeActions, action) && !slices.Contains(forPeople, action):
		err = input.Unknown("action", action, tools.NoticeActions)
	case action == "snooze" && len(args) < 2:
		err = errors.New("snooze needs a notice and a time, such as: clarkcant inbox snooze <notice> 2h")
	case action == "snooze":
		until, err = input.SnoozeUntil(strings.Join(args[1:], " "), time.Now())
	case len(args) != 1:
		return usagef(`%s needs one notice's id; "clarkcant inbox" lists them`, action)
	}
	if err != nil {
		return usageError{err}
	}

	acted, err := node.Act(cmd.Context(), args[0], action, until)
	if err != nil {
		return err
	}
	return a.showReply(acted.Body, func(out ui.Screen) {
		out.Printf("%s %s: %s", action, args[0], acted.Value.Outcome)
		for _, detail := range [][2]string{
			{"until", localTime(acted.Value.SnoozedUntil)}, {"work", acted.Value.WorkID},
			{"question", acted.Value.QuestionID}, {"version", acted.Value.Version},
		} {
			if detail[1] != "" {
				out.Printf(", %s %s", detail[0], detail[1])
			}
		}
		out.Printf("\n")
	})
}

func (a *app) printInbox(cmd *cobra.Command, out ui.Screen, inbox rest.Inbox) {
	gap := ""
	heading := func(title string, count int) {
		if count > 0 {
			out.Printf("%s", gap)
			out.Paintf(ui.Bold, "%s (%d)", title, count)
			out.Printf("\n")
			gap = "\n"
		}
	}
	heading("Waiting", len(inbox.Waiting))
	for _, item := range inbox.Waiting {
		printWaiting(cmd, out, item)
	}
	heading("Notices", len(inbox.Notices))
	for _, notice := range inbox.Notices {
		printNotice(out, notice)
	}
	snoozed := inbox.SnoozedNotices()
	heading("Snoozed", len(snoozed))
	for _, notice := range snoozed {
		printNotice(out, notice)
	}
	if gap == "" {
		a.notef("the inbox is empty")
	}
}

func printWaiting(cmd *cobra.Command, out ui.Screen, item rest.Waiting) {
	printEntry(out, cmp.Or(item.QuestionID, item.ApprovalID), ui.Yellow, item.Kind, cmp.Or(item.Prompt, item.Description))
	printDetail(out, "command: ", item.Command)
	printDetail(out, "expires: ", localTime(item.ExpiresAt))
	if item.Kind == "question" {
		printDetail(out, "to answer: ", suggest(cmd, "answer", item.ConversationID, "--question", item.QuestionID)+" <answer>")
	} else {
		printDetail(out, "", "only a person can decide this, in the ClarkCant app")
	}
}

func printNotice(out ui.Screen, notice rest.Notice) {
	look := map[string]ui.Style{"error": ui.Red, "warning": ui.Yellow, "success": ui.Green}[notice.Severity]
	state := notice.Severity
	if notice.ReadAt == "" {
		state += ", unread"
	}
	printEntry(out, notice.NoticeID, cmp.Or(look, ui.Dim), state, notice.Title)
	printDetail(out, "", notice.Body)
	printDetail(out, "until: ", localTime(notice.SnoozedUntil))
	printDetail(out, "actions: ", strings.Join(notice.MachineActions(), ", "))
}

func printEntry(out ui.Screen, id string, look ui.Style, kind, title string) {
	out.Paintf(ui.Cyan, "  %s  ", ui.OneLine(id))
	out.Paintf(look, "[%s]", ui.OneLine(kind))
	out.Printf(" %s\n", ui.OneLine(title))
}

func printDetail(out ui.Screen, label, text string) {
	if text != "" {
		out.Paintf(ui.Dim, "    %s", label)
		out.Printf("%s\n", ui.OneLine(text))
	}
}

// localTime shows one of the node's instants in the user's time zone.
func localTime(instant string) string {
	parsed, err := time.Parse(time.RFC3339, instant)
	if err != nil {
		return instant
	}
	return parsed.Local().Format("2006-01-02 15:04 MST")
}
