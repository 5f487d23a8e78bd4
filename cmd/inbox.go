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
		return a.showReply(inbox.Body, func(out screen) { a.printInbox(cmd, out, inbox.Value) })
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
	return a.showReply(acted.Body, func(out screen) {
		out.printf("%s %s: %s", action, args[0], acted.Value.Outcome)
		for _, detail := range [][2]string{
			{"until", localTime(acted.Value.SnoozedUntil)}, {"work", acted.Value.WorkID},
			{"question", acted.Value.QuestionID}, {"version", acted.Value.Version},
		} {
			if detail[1] != "" {
				out.printf(", %s %s", detail[0], detail[1])
			}
		}
		out.printf("\n")
	})
}

func (a *app) printInbox(cmd *cobra.Command, out screen, inbox rest.Inbox) {
	gap := ""
	heading := func(title string, count int) {
		if count > 0 {
			out.printf("%s", gap)
			out.paintf(styleBold, "%s (%d)", title, count)
			out.printf("\n")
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

func printWaiting(cmd *cobra.Command, out screen, item rest.Waiting) {
	printEntry(out, cmp.Or(item.QuestionID, item.ApprovalID), styleYellow, item.Kind, cmp.Or(item.Prompt, item.Description))
	printDetail(out, "command: ", item.Command)
	printDetail(out, "expires: ", localTime(item.ExpiresAt))
	if item.Kind == "question" {
		printDetail(out, "to answer: ", suggest(cmd, "answer", item.ConversationID, "--question", item.QuestionID)+" <answer>")
	} else {
		printDetail(out, "", "only a person can decide this, in the ClarkCant app")
	}
}

func printNotice(out screen, notice rest.Notice) {
	look := map[string]style{"error": styleRed, "warning": styleYellow, "success": styleGreen}[notice.Severity]
	state := notice.Severity
	if notice.ReadAt == "" {
		state += ", unread"
	}
	printEntry(out, notice.NoticeID, cmp.Or(look, styleDim), state, notice.Title)
	printDetail(out, "", notice.Body)
	printDetail(out, "until: ", localTime(notice.SnoozedUntil))
	printDetail(out, "actions: ", strings.Join(notice.MachineActions(), ", "))
}

func printEntry(out screen, id string, look style, kind, title string) {
	out.paintf(styleCyan, "  %s  ", oneLine(id))
	out.paintf(look, "[%s]", oneLine(kind))
	out.printf(" %s\n", oneLine(title))
}

func printDetail(out screen, label, text string) {
	if text != "" {
		out.paintf(styleDim, "    %s", label)
		out.printf("%s\n", oneLine(text))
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
