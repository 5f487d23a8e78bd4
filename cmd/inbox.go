package cmd

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/schema"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/shell/input"
	"clarkcant/internal/shell/ui"
)

func (a *app) inboxCommand() *cobra.Command {
	command := a.shellCommand(&cobra.Command{
		Use:   "inbox [<action> <notice>... [time]]",
		Short: "Show questions, approvals and notices, or act on notices",
		Long: `Show the questions and approvals that wait, and the notices with the actions
that you can take from here. With an action and the ids of notices, take that
action.

Actions: mark-read, mark-unread, dismiss, restore, snooze, unsnooze, suppress,
unsuppress, retry, skip-version, ask-again.

snooze needs a time at most 30 days ahead: a length (45m, 2h, 3d), a local time
(17:30, 9am), a date (YYYY-MM-DD or tomorrow), or a date and a time.`,
		Example: `  clarkcant inbox
  clarkcant inbox dismiss notice_1 notice_2
  clarkcant inbox snooze notice_1 tomorrow 9:00
  clarkcant inbox --watch --json | jq -r '.notice.title // empty'`,
		ValidArgsFunction: a.completeInbox,
	}, a.inbox)
	command.Flags().BoolP("watch", "w", false, "print what waits and is unread, then whatever arrives; waits for a node that is off")
	return command
}

func (a *app) inbox(cmd *cobra.Command, node rest.Node, args []string) error {
	watch, _ := cmd.Flags().GetBool("watch")
	switch {
	case watch && len(args) > 0:
		return usagef("--watch takes no action or notice\nRun the two as separate commands")
	case watch:
		return a.untilReaderLeaves(cmd.Context(), a.shell(cmd, node).WatchInbox)
	case len(args) > 0:
		return a.actOnNotices(cmd, node, args[0], args[1:])
	}
	inbox, err := node.Inbox(cmd.Context())
	if err != nil {
		return err
	}
	a.shell(cmd, node).MarkListed(inbox.Value.Waiting...)
	return a.showReply(inbox.Body, func(out ui.Screen) {
		if inbox.Value.Empty() {
			a.notef("the inbox is empty")
		}
		ui.PrintInbox(out, inbox.Value, suggester(cmd))
	})
}

func (a *app) actOnNotices(cmd *cobra.Command, node rest.Node, action string, notices []string) (err error) {
	// These are real actions, so they get the person-only refusal and not a spelling hint.
	forPeople := []string{"update", "reconcile-confirmed", "reconcile-failed"}
	var until time.Time
	switch {
	case action == "approve" || action == "deny":
		return errors.New("only a person can decide an approval\nOpen the ClarkCant app to do it")
	case !slices.Contains(tools.NoticeActions, action) && !slices.Contains(forPeople, action):
		return usagef("%w", schema.Unknown("action", action, tools.NoticeActions))
	case action == "snooze":
		notices, until, err = splitSnooze(cmd, node, notices)
		if err != nil {
			return err
		}
	case len(notices) == 0:
		return usagef("%s needs the id of a notice\n\"clarkcant inbox\" lists them", action)
	}
	return a.forEachID(notices, func(notice string) error {
		acted, err := node.Act(cmd.Context(), notice, action, until)
		if err != nil {
			return err
		}
		return a.showReply(acted.Body, func(out ui.Screen) { ui.PrintActed(out, action, notice, acted.Value) })
	})
}

// splitSnooze tells the notices from the time that follows them.
func splitSnooze(cmd *cobra.Command, node rest.Node, words []string) (notices []string, until time.Time, err error) {
	if len(words) < 2 {
		return nil, until, usagef("snooze needs a notice and a time\nFor example: %s", suggest(cmd, "inbox", "snooze", "notice_1", "2h"))
	}
	count := 1
	if len(words) > 2 && !input.IsTime(strings.Join(words[1:], " ")) {
		// Only the inbox can tell a further notice from part of a time that we cannot read, as in "monday 9am".
		inbox, err := node.Inbox(cmd.Context())
		if err != nil {
			return nil, until, err
		}
		for count < len(words) && inbox.Value.Has(words[count]) {
			count++
		}
	}
	switch {
	case count == len(words):
		return nil, until, usagef("snooze needs a time after the notices\nAdd one such as 2h, 17:30 or tomorrow")
	case count < len(words)-1 && strings.Contains(words[count], "_"): // an id has one, and a time has none
		return nil, until, usagef("%w", rest.NoNotice(words[count]))
	}
	until, err = input.SnoozeUntil(strings.Join(words[count:], " "), time.Now())
	if err != nil {
		return nil, until, usagef("%w", err)
	}
	return words[:count], until, nil
}
