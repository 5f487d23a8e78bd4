package rest

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/wire/rpc"
)

// Work implements conversation.ActivitySource.
func (t Turns) Work(ctx context.Context, id string) (list []conversation.Work, _ error) {
	listed, err := t.Node.Work(ctx, id, true)
	if errors.Is(err, ErrNoRoute) || rpc.RouteClosed(err) || rpc.IsFault(err, rpc.Unusable) {
		return nil, conversation.ErrNoWorkList
	}
	for _, entry := range listed.Value.Work {
		if entry.IsTerminal() {
			continue
		}
		work := conversation.Work{
			ID: entry.WorkID, Title: entry.Title, IsCommand: entry.Kind == "command", SeenUnfinished: entry.Active(),
			Started: conversation.Instant(entry.StartedAt), Ended: conversation.Instant(entry.EndedAt),
		}
		switch {
		case entry.Active():
			work.State = conversation.Unfinished
		case entry.State == "done":
			work.State = conversation.Succeeded
		default:
			work.State = conversation.Unsuccessful
			work.Cause = "the node lists it as " + entry.State
		}
		list = append(list, work)
	}
	return list, err
}

// Inbox implements conversation.ActivitySource. A node with no inbox has nothing in it.
func (t Turns) Inbox(ctx context.Context, id string) (conversation.Inbox, error) {
	inbox, err := t.Node.Inbox(ctx)
	if rpc.RouteClosed(err) {
		return conversation.Inbox{}, nil
	}
	return inbox.Value.About(id), err
}

// About returns what the inbox says of a conversation's work, and all approvals.
func (i Inbox) About(id string) (about conversation.Inbox) {
	for _, item := range i.Waiting {
		if item.ApprovalID != "" {
			about.Approvals = append(about.Approvals, conversation.Approval{
				ID: item.ApprovalID, Conversation: item.ConversationID, TaskID: item.TaskID,
				Description: item.Description, Command: item.Command,
			})
		}
	}
	for _, notice := range slices.Concat(i.Notices, i.SnoozedNotices()) {
		if cmp.Or(notice.Subject.ConversationID, notice.ConversationID) != id {
			continue
		}
		work := notice.endedWork()
		hasNewer := slices.ContainsFunc(about.Ended, func(newer conversation.Work) bool { return newer.ID == work.ID })
		switch {
		case work.ID != "" && !hasNewer:
			about.Ended = append(about.Ended, work)
		case notice.isOfPackageJob() && work.State == conversation.Unsuccessful:
			work.ID = notice.NoticeID
			about.UnnamedFailures = append(about.UnnamedFailures, work)
		}
	}
	return about
}

func (n Notice) isOfPackageJob() bool {
	return n.Subject.Kind == "conversation" && n.Category == "result"
}

// endedWork reads the notice as a report that some work has ended. A task's work id is its task id.
func (n Notice) endedWork() conversation.Work {
	work := conversation.Work{
		ID: cmp.Or(n.Subject.WorkID, n.Subject.TaskID), State: conversation.Succeeded, Ended: conversation.Instant(n.CreatedAt),
		NoResult: n.Subject.Kind == "background-work" && n.Body == "",
	}
	if n.Severity == "error" || n.Severity == "warning" {
		work.State = conversation.Unsuccessful
		work.Cause = n.Title
	}
	return work
}
