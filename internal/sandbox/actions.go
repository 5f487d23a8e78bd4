package sandbox

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"clarkcant/internal/node/tools"
)

const (
	restoreWithin = 5 * time.Minute
	maxSnooze     = 30 * 24 * time.Hour
)

type actionDone struct {
	NoticeID     string `json:"noticeId"`
	Action       string `json:"action"`
	Outcome      string `json:"outcome"`
	SnoozedUntil string `json:"snoozedUntil,omitempty"`
	WorkID       string `json:"workId,omitempty"`
	State        string `json:"state,omitempty"`
	Position     int    `json:"position,omitempty"`
	Version      string `json:"version,omitempty"`
	QuestionID   string `json:"questionId,omitempty"`
}

// actOnNotice takes an action, refusing in the order that the real node does.
func (n *Node) actOnNotice(id, action string, body fields) (*actionDone, error) {
	until, err := readActionBody(body)
	if err != nil {
		return nil, err
	}
	if err := checkAction(action); err != nil {
		return nil, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	i := slices.IndexFunc(n.notices, func(t *notice) bool { return t.ID == id })
	if i < 0 {
		return nil, notFound("notice")
	}
	if err := n.notices[i].allows(action, until, n.now()); err != nil {
		return nil, err
	}
	return n.applyLocked(n.notices[i], action, until)
}

// readActionBody checks the body and returns its until, or the zero time.
func readActionBody(body fields) (until time.Time, err error) {
	for name := range body {
		switch value := body.text(name); name {
		case "until":
			until, err = time.Parse(time.RFC3339, value)
			if err != nil || !strings.HasSuffix(value, "Z") {
				return until, invalid("until must be a UTC time such as 2030-01-31T09:00:00Z")
			}
		case "source":
			if value != "click" && value != "chat" && value != "voice" {
				return until, invalid("source must be click, chat or voice")
			}
		default:
			return until, invalid("the body takes only until and source")
		}
	}
	return until, nil
}

func checkAction(action string) error {
	switch action {
	// The real node lets some callers install an update. The sandbox has no person, so none may.
	case "update", "reconcile-confirmed", "reconcile-failed":
		return refuse(http.StatusForbidden, "PERSON_ONLY", "only the person can decide this, in the app")
	case "open", "ask-clark", "add-to-context", "copy-details", "review-update":
		return refuse(http.StatusConflict, "SURFACE_ACTION", "only the app can take this action")
	}
	if !slices.Contains(tools.NoticeActions, action) {
		return refuse(http.StatusBadRequest, "UNKNOWN_ACTION", "no such action")
	}
	return nil
}

func (t *notice) allows(action string, until, now time.Time) error {
	dismissed := !t.dismissed.IsZero()
	alwaysOffered := slices.Contains([]string{"restore", "mark-read", "mark-unread"}, action)
	offered := alwaysOffered || slices.ContainsFunc(t.actions(now), func(a noticeAction) bool { return a.ID == action })
	inSnoozeRange := until.After(now) && until.Sub(now) <= maxSnooze
	switch {
	case dismissed && action != "restore":
		return notFound("notice")
	case dismissed && now.Sub(t.dismissed) > restoreWithin:
		return refuse(http.StatusConflict, "UNDO_EXPIRED", "a notice can be restored for five minutes")
	case !offered:
		return refuse(http.StatusConflict, "ACTION_NOT_OFFERED", "the notice does not offer this action now")
	case action == "snooze" && until.IsZero():
		return invalid("snooze needs until")
	case action == "snooze" && !inSnoozeRange:
		return refuse(http.StatusBadRequest, "SNOOZE_OUT_OF_RANGE", "until must be in the future, at most 30 days ahead")
	}
	return nil
}

func (n *Node) applyLocked(t *notice, action string, until time.Time) (*actionDone, error) {
	done := &actionDone{NoticeID: t.ID, Action: action, Outcome: "done"}
	switch action {
	case "mark-read":
		t.ReadAt = instant(n.now())
	case "mark-unread":
		t.ReadAt = ""
	case "dismiss":
		t.dismissed = n.now()
	case "restore":
		t.dismissed = time.Time{}
	case "snooze":
		t.SnoozedUntil = instant(until)
		done.SnoozedUntil = t.SnoozedUntil
	case "unsnooze":
		t.SnoozedUntil = ""
	case "suppress", "unsuppress":
		t.suppressed = action == "suppress"
	case "skip-version":
		t.dismissed = n.now()
		t.offers = nil
		n.skipped = append(n.skipped, skippedVersion{t.version})
		done.Version = t.version
	case "retry":
		j, err := n.startBackgroundLocked(n.homeLocked(t), t.work)
		if err != nil {
			return nil, err
		}
		t.offers = nil
		done.WorkID = j.id
		done.State = j.state
		done.Position = n.positionLocked(j)
	case "ask-again":
		t.question.conversation = n.homeLocked(t)
		id, err := n.askAgainLocked(t.question)
		if err != nil {
			return nil, err
		}
		t.offers = nil
		done.QuestionID = id
	}
	return done, nil
}

// homeLocked returns a notice's conversation. A practice notice gets one only
// when it is needed, so that a new node has none.
func (n *Node) homeLocked(t *notice) *conversation {
	if t.ConversationID == "" {
		t.ConversationID = n.openLocked(t.Title).ID
	}
	return n.conversations[t.ConversationID]
}
