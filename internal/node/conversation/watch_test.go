package conversation

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
)

// steppedNode is changed by its test between two reads, which the sandbox never is: it takes several steps at once.
type steppedNode struct {
	Node
	// log is in the words of stretch.
	log      string
	work     []Work
	inbox    Inbox
	unlisted bool
}

func (n *steppedNode) Read(_ context.Context, _ string, query Query) (page Page, _ error) {
	messages := stretch(n.log)
	for i := max(query.After, 0); i < len(messages); i++ {
		messages[i].MessageID = fmt.Sprint(i + 1)
		raw, _ := json.Marshal(messages[i])
		page.Raw = append(page.Raw, raw)
	}
	return page, nil
}

func (n *steppedNode) Work(context.Context, string) ([]Work, error) {
	if n.unlisted {
		return nil, ErrNoWorkList
	}
	return slices.Clone(n.work), nil
}

func (n *steppedNode) Inbox(context.Context, string) (Inbox, error) { return n.inbox, nil }
func (*steppedNode) LastRefused() (time.Time, bool)                 { return time.Time{}, false }
func (*steppedNode) Now() time.Time                                 { return time.Now() }
func (*steppedNode) Origin() string                                 { return "mcp" }

func withWatch(t *testing.T, name string, test func(t *testing.T, node *steppedNode, w *Watch, look func() Activity)) {
	h.Fake(t, name, func(t *testing.T) {
		node := &steppedNode{}
		w := Open(node, "c").Watch(node, Activity{})
		test(t, node, w, func() Activity {
			h.Equal(t, "error", w.Look(t.Context()), nil)
			return w.Activity()
		})
	})
}

func TestWatch(t *testing.T) {
	withWatch(t, "the result of work that ended since the log was read is in the log", func(t *testing.T, node *steppedNode, w *Watch, look func() Activity) {
		node.work = []Work{{ID: "a"}, {ID: "b"}}
		look()
		node.work[0].State = Succeeded
		node.log = "text@1"
		look()
		h.Equal(t, "end", w.conversation.Log().End, 1)
	})
	withWatch(t, "nothing is concluded between a grant and its command, or that and its receipt", func(t *testing.T, node *steppedNode, _ *Watch, look func() Activity) {
		node.inbox.Approvals = []Approval{{ID: "a", Conversation: "c"}}
		look()
		node.inbox.Approvals = nil
		h.Equal(t, "pending after the grant", look().Pending(), true)
		time.Sleep(time.Minute)
		node.work = []Work{{ID: "command"}}
		look()
		node.work = nil
		h.Equal(t, "pending after the command", look().Pending(), true)
		time.Sleep(time.Minute)
		h.Equal(t, "pending later", look().Pending(), false)
	})
	withWatch(t, "a task goes on while it waits off the list, for an approval that names no conversation", func(t *testing.T, node *steppedNode, _ *Watch, look func() Activity) {
		node.work = []Work{{ID: "task"}}
		look()
		node.work = nil
		node.inbox.Approvals = []Approval{{ID: "ours", TaskID: "task"}, {ID: "theirs", TaskID: "other"}}
		activity := look()
		h.Equal(t, "waits", fmt.Sprint(activity.Waits("ours"), activity.Waits("theirs")), "true false")
		h.Equal(t, "state", activity.Work[0].State, Unfinished)
	})
	withWatch(t, "where no work is listed, only a later notice ends it", func(t *testing.T, node *steppedNode, w *Watch, look func() Activity) {
		node.unlisted = true
		taken := time.Unix(1e9, 0)
		w.Expect(taken)
		node.inbox.Ended = []Work{{ID: "old", State: Succeeded, Ended: taken.Add(-time.Second)}}
		h.Equal(t, "pending after an older notice", look().Pending(), true)
		node.inbox.Ended = append(node.inbox.Ended, Work{ID: "new", State: Succeeded, Ended: taken.Add(time.Second)})
		h.Equal(t, "pending after a later one", look().Pending(), false)
	})
}

// withSequel follows a turn that the node answered with that response.
func withSequel(t *testing.T, name string, response Response, test func(t *testing.T, node *steppedNode, look func() Progress)) {
	h.Fake(t, name, func(t *testing.T) {
		node := &steppedNode{}
		turn := &Turn{conversation: Open(node, "c"), request: request{endedAt: time.Now(), response: response}}
		sequel := turn.Sequel(node, nil, Activity{})
		test(t, node, func() Progress {
			h.Equal(t, "error", sequel.Conversation.Refresh(t.Context()), nil)
			progress, err := sequel.Look(t.Context())
			h.Equal(t, "error", err, nil)
			return progress
		})
	})
}

func TestSequel(t *testing.T) {
	named := Response{Resolution: "background", WorkID: "ours", Complete: true}
	withSequel(t, "work that the node named is the only work", named, func(t *testing.T, node *steppedNode, look func() Progress) {
		node.work = []Work{{ID: "theirs"}, {ID: "ours", State: Succeeded}}
		h.Equal(t, "done", look().Done, true)
	})
	withSequel(t, "a result may be stored just after its work has gone", named, func(t *testing.T, node *steppedNode, look func() Progress) {
		node.work = []Work{{ID: "ours"}}
		look()
		node.work = nil
		h.Equal(t, "done", look().Done, false)
		node.log = "text@1"
		time.Sleep(time.Second)
		h.Equal(t, "results", len(look().Results), 1)
	})
	withSequel(t, "or just before the list shows its end", named, func(t *testing.T, node *steppedNode, look func() Progress) {
		node.work = []Work{{ID: "ours"}}
		node.log = "text@1"
		h.Equal(t, "asides", len(look().Asides), 0)
		node.work[0].State = Succeeded
		time.Sleep(5 * time.Second)
		h.Equal(t, "results", len(look().Results), 1)
	})
}
