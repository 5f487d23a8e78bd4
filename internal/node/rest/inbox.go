package rest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/fields"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// Inbox is the body of GET /inbox.
type Inbox struct {
	Waiting []Waiting
	Notices []Notice
	// Snoozed is a list of notices; it stays raw in case a node only counts them.
	Snoozed jsontext.Value
	// Unread also counts the notices that are not listed.
	Unread int
	Others []fields.Field `json:"-"`
}

// Waiting is a question or an approval.
type Waiting struct {
	Kind, ConversationID    string
	RequestedAt, ExpiresAt  string
	QuestionID, Prompt      string
	ApprovalID, Description string
	TaskID, Command         string
	Others                  []fields.Field `json:"-"`
}

// Notice is something that the node wants the person to know.
type Notice struct {
	NoticeID, Severity, Title, Body string
	SourceKind, Category            string
	// OriginNodeID is set if another node sent it.
	OriginNodeID                    string
	CreatedAt, ReadAt, SnoozedUntil string
	ConversationID                  string
	Subject                         Subject
	Actions                         []struct {
		ID          string
		Unavailable jsontext.Value
	}
	Others []fields.Field `json:"-"`
}

// Subject is what a notice is about. Its Kind is "background-work" or "task" for a result.
type Subject struct {
	Kind, WorkID, TaskID, ConversationID string
}

// Acted is the answer to an action on a notice.
type Acted struct {
	Outcome, SnoozedUntil, WorkID, QuestionID, Version string
}

// SnoozedNotices returns the notices that are put off until later.
func (i Inbox) SnoozedNotices() []Notice {
	reply, _ := decode[[]Notice](i.Snoozed, nil)
	return reply.Value
}

// Empty reports whether there is nothing to show.
func (i Inbox) Empty() bool { return len(i.Waiting)+len(i.Notices)+len(i.SnoozedNotices()) == 0 }

// Has reports whether the notice is listed, snoozed or not.
func (i Inbox) Has(id string) bool {
	return slices.ContainsFunc(slices.Concat(i.Notices, i.SnoozedNotices()), func(notice Notice) bool { return notice.NoticeID == id })
}

// ID returns the question's or the approval's id.
func (w Waiting) ID() string { return cmp.Or(w.QuestionID, w.ApprovalID) }

// MachineActions returns the actions on offer that a machine may take now.
func (n Notice) MachineActions() []string {
	var actions []string
	for _, action := range n.Actions {
		available := action.Unavailable == nil || action.Unavailable.Kind() == 'n' || action.Unavailable.Kind() == 'f'
		if available && slices.Contains(tools.NoticeActions, action.ID) {
			actions = append(actions, action.ID)
		}
	}
	return actions
}

// Inbox reads the inbox, which marks nothing as read.
func (n Node) Inbox(ctx context.Context) (Reply[Inbox], error) {
	return decode[Inbox](n.get(ctx, "/inbox"))
}

// Act takes an action on a notice; until is zero except for a snooze.
func (n Node) Act(ctx context.Context, notice, action string, until time.Time) (Reply[Acted], error) {
	path, err := pathTo("/inbox/notices/%s/actions/%s", notice, action)
	if err != nil {
		return Reply[Acted]{}, err
	}
	if !slices.Contains(tools.NoticeActions, action) {
		return Reply[Acted]{}, personOnly(http.MethodPost, path)
	}
	var body rawjson.Object
	if !until.IsZero() {
		body = body.With("until", rawjson.Quote(until.UTC().Format("2006-01-02T15:04:05.000Z")))
	}
	acted, err := decode[Acted](n.post(ctx, path, body.JSON()))
	switch fault, ok := errors.AsType[*rpc.Fault](err); {
	case !ok || fault.NodeCode == rpc.NotFound:
	case fault.NodeCode == "ACTION_NOT_OFFERED":
		fault.Cause = fmt.Sprintf("%s does not offer %s (%s)", notice, action, fault.NodeCode)
		fault.Next = `"clarkcant inbox" shows the actions that each notice offers now`
	case fault.Code == rpc.Refused || fault.Code == rpc.OutcomeUnknown:
		fault.Cause = fmt.Sprintf("%s %s: %s", action, notice, fault.Cause)
	}
	return acted, err
}
