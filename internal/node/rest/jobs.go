package rest

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/wire/rpc"
)

// Work implements conversation.WorkSource.
func (t Turns) Work(ctx context.Context, id, task string) (list []conversation.Work, _ error) {
	listed, err := t.Node.Work(ctx, id, true)
	if errors.Is(err, ErrNoRoute) || rpc.RouteClosed(err) || rpc.IsFault(err, rpc.Unusable) {
		return nil, conversation.ErrNoWorkList
	}
	for _, work := range listed.Value.Work {
		list = append(list, conversation.Work{
			ID: work.WorkID, Title: work.Title, State: work.State, Background: work.Kind == "background", Active: work.Active(),
			Started: conversation.Instant(work.StartedAt), Ended: conversation.Instant(work.EndedAt),
		})
	}
	if err != nil || task == "" || slices.ContainsFunc(list, func(work conversation.Work) bool { return work.ID == task }) {
		return list, err
	}
	// A task that is parked is not listed, but its conversation names it.
	page, err := t.Read(ctx, id, conversation.Query{After: conversation.Newest, Limit: 1})
	if unfinished, _ := decode[struct{ ActiveTaskIDs []string }](page.Body, err); slices.Contains(unfinished.Value.ActiveTaskIDs, task) {
		list = append(list, conversation.Work{ID: task, Active: true})
	}
	return list, err
}

// Notices implements conversation.WorkSource.
func (t Turns) Notices(ctx context.Context) ([]conversation.Notice, error) {
	inbox, err := t.Node.Inbox(ctx)
	return inbox.Value.WorkNotices(), err
}

// WorkNotices returns the notices that report the end of work. A task's work id is its task id.
func (i Inbox) WorkNotices() (notices []conversation.Notice) {
	for _, n := range slices.Concat(i.Notices, i.SnoozedNotices()) {
		if id := cmp.Or(n.Subject.WorkID, n.Subject.TaskID); id != "" {
			notices = append(notices, conversation.Notice{
				WorkID: id, Conversation: n.Subject.ConversationID, Title: n.Title, Body: n.Body, Background: n.Subject.Kind == "background-work",
				Failed: n.Severity == "error" || n.Severity == "warning", At: conversation.Instant(n.CreatedAt),
			})
		}
	}
	return notices
}
