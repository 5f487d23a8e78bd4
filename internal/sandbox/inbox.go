package sandbox

import (
	"cmp"
	"slices"
	"time"

	"clarkcant/internal/node/timeline"
)

// waitingItem is a question or an approval that waits for the person.
type waitingItem struct {
	Kind            string `json:"kind"`
	ConversationID  string `json:"conversationId"`
	RequestedAt     string `json:"requestedAt"`
	ExpiresAt       string `json:"expiresAt"`
	QuestionID      string `json:"questionId,omitempty"`
	Prompt          string `json:"prompt,omitempty"`
	TaskID          string `json:"taskId,omitempty"`
	ApprovalID      string `json:"approvalId,omitempty"`
	Description     string `json:"description,omitempty"`
	OperationDigest string `json:"operationDigest,omitempty"`
	Command         string `json:"command,omitempty"`
	EffectCategory  string `json:"effectCategory,omitempty"`
}

type notice struct {
	ID             string         `json:"noticeId"`
	SourceKind     string         `json:"sourceKind"`
	Category       string         `json:"category"`
	Severity       string         `json:"severity"`
	Title          string         `json:"title"`
	Body           string         `json:"body,omitempty"`
	CreatedAt      string         `json:"createdAt"`
	ReadAt         string         `json:"readAt,omitempty"`
	SnoozedUntil   string         `json:"snoozedUntil,omitempty"`
	ConversationID string         `json:"conversationId,omitempty"`
	OriginNodeID   string         `json:"originNodeId,omitempty"`
	Subject        subject        `json:"subject,omitzero"`
	Actions        []noticeAction `json:"actions"`

	// offers are the actions peculiar to this notice.
	offers     []string
	dismissed  time.Time
	suppressed bool
	// What retry, ask-again and skip-version act on.
	work     string
	question *question
	version  string
}

// subject names the work or the task that a notice is about.
type subject struct {
	Kind           string `json:"kind"`
	WorkID         string `json:"workId,omitempty"`
	TaskID         string `json:"taskId,omitempty"`
	ConversationID string `json:"conversationId"`
}

type noticeAction struct {
	ID        string `json:"id"`
	Placement string `json:"placement"`
}

type suppression struct {
	SourceKind string `json:"sourceKind"`
	Category   string `json:"category"`
}

type skippedVersion struct {
	Version string `json:"version"`
}

type inbox struct {
	Waiting         []waitingItem    `json:"waiting"`
	Notices         []notice         `json:"notices"`
	Unread          int              `json:"unread"`
	Snoozed         []notice         `json:"snoozed"`
	Suppressions    []suppression    `json:"suppressions"`
	SkippedVersions []skippedVersion `json:"skippedVersions"`
	ReadAt          string           `json:"readAt"`
}

// practiceNotices between them offer every action. The oldest comes first.
func practiceNotices(now time.Time) []*notice {
	notices := []*notice{
		{
			ID: "notice_question", SourceKind: "system", Category: "message", Severity: "info",
			Title: "A practice question expired", Body: "Clark can ask it again.",
			offers:   []string{"ask-again"},
			question: &question{card: block{QuestionID: "question_practice", QuestionType: timeline.Confirm}, decision: "expired"},
		},
		{
			ID: "notice_update", SourceKind: "package", Category: "update", Severity: "info",
			Title: "A practice package has version 2.0.0", Body: "Only a person may install it, but anyone may skip it.",
			offers: []string{"update", "skip-version"}, version: "2.0.0",
		},
		{
			ID: "notice_failed", SourceKind: "background", Category: "result", Severity: "error",
			Title: "Practice work failed", Body: "It can be retried once.",
			offers: []string{"retry"}, work: "Do the practice work",
		},
		{
			ID: "notice_welcome", SourceKind: "system", Category: "alert", Severity: "info",
			Title: "Welcome to the sandbox", Body: "Nothing here is real, and nothing is saved.",
		},
	}
	for _, practice := range notices {
		practice.CreatedAt = instant(now)
	}
	return notices
}

// notifyLocked adds a notice about a conversation.
func (n *Node) notifyLocked(c *conversation, added notice) {
	added.ConversationID = c.ID
	added.CreatedAt = c.nextStamp(n.now())
	n.addNoticeLocked(added)
}

// notifyFromPeerLocked adds a notice that another node left here.
func (n *Node) notifyFromPeerLocked(title, body string) {
	n.addNoticeLocked(notice{
		SourceKind: "peer", Category: "message", Severity: "info", Title: title, Body: body,
		OriginNodeID: PeerNodeID, CreatedAt: instant(n.now()),
	})
}

// addNoticeLocked redacts a notice and adds it. A suppressed kind arrives already read.
func (n *Node) addNoticeLocked(added notice) {
	added.ID = n.newIDLocked("notice")
	added.Title = noticeText(added.Title, maxNoticeTitle)
	added.Body = noticeText(added.Body, maxNoticeBody)
	if slices.ContainsFunc(n.notices, func(other *notice) bool { return other.suppressed && other.kind() == added.kind() }) {
		added.ReadAt = added.CreatedAt
	}
	n.notices = append(n.notices, &added)
}

func (n *Node) readInbox() inbox {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.expireQuestionsLocked()
	box := inbox{
		Waiting: n.waitingLocked(), Notices: []notice{}, Snoozed: []notice{}, Suppressions: []suppression{},
		SkippedVersions: append([]skippedVersion{}, n.skipped...), ReadAt: instant(n.now()),
	}
	for _, stored := range slices.Backward(n.notices) {
		if stored.suppressed {
			box.Suppressions = append(box.Suppressions, stored.kind())
		}
		listed := *stored
		listed.Actions = stored.actions(n.now())
		switch {
		case !stored.dismissed.IsZero():
		case stored.snoozed(n.now()):
			box.Snoozed = append(box.Snoozed, listed)
		default:
			listed.SnoozedUntil = ""
			box.Notices = append(box.Notices, listed)
			if listed.ReadAt == "" {
				box.Unread++
			}
		}
	}
	box.Notices = box.Notices[:min(len(box.Notices), maxListed)]
	return box
}

// waitingLocked lists the open questions and approvals, oldest first. Instants sort as text.
func (n *Node) waitingLocked() []waitingItem {
	waiting := []waitingItem{}
	for _, q := range n.questions {
		// The node scans only recent messages, so a long turn's question leaves the list early.
		if q.decision == "" && q.stamp > instant(n.now().Add(-waitingLife)) {
			waiting = append(waiting, waitingItem{
				Kind: "question", ConversationID: q.conversation.ID, RequestedAt: instant(q.asked),
				ExpiresAt: q.card.ExpiresAt, QuestionID: q.card.QuestionID, Prompt: q.card.Prompt,
			})
		}
	}
	for _, approval := range n.approvals {
		if n.pending(approval) {
			waiting = append(waiting, approval.waitingItem)
		}
	}
	slices.SortStableFunc(waiting, func(a, b waitingItem) int { return cmp.Compare(a.RequestedAt, b.RequestedAt) })
	return waiting
}

func (t *notice) kind() suppression { return suppression{t.SourceKind, t.Category} }

func (t *notice) snoozed(now time.Time) bool { return t.SnoozedUntil > instant(now) }

// actions lists what the notice offers now, with some that only the app can take.
func (t *notice) actions(now time.Time) []noticeAction {
	var actions []noticeAction
	for _, id := range t.offers {
		actions = append(actions, noticeAction{id, "primary"})
	}
	actions = append(actions, noticeAction{"ask-clark", "secondary"}, noticeAction{"dismiss", "secondary"})
	toggle := func(isOn bool, turnOn, turnOff string) noticeAction {
		if isOn {
			return noticeAction{turnOff, "menu"}
		}
		return noticeAction{turnOn, "menu"}
	}
	return append(actions,
		toggle(t.ReadAt != "", "mark-read", "mark-unread"),
		toggle(t.snoozed(now), "snooze", "unsnooze"),
		toggle(t.suppressed, "suppress", "unsuppress"),
	)
}
