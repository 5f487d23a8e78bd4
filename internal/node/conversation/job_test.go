package conversation

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/node/timeline"
)

// fixedNode has one page of messages, and fixed lists of work and notices.
type fixedNode struct {
	Node
	messages []timeline.Message
	work     []Work
	notices  []Notice
}

func (n fixedNode) Read(context.Context, string, Query) (page Page, _ error) {
	for _, message := range n.messages {
		raw, _ := json.Marshal(message)
		page.Raw = append(page.Raw, raw)
	}
	return page, nil
}

func (fixedNode) LastRefused() (time.Time, bool)                         { return time.Time{}, false }
func (fixedNode) Origin() string                                         { return "mcp" }
func (fixedNode) Now() time.Time                                         { return time.Now() }
func (n fixedNode) Work(context.Context, string, string) ([]Work, error) { return n.work, nil }
func (n fixedNode) Notices(context.Context) ([]Notice, error)            { return n.notices, nil }

func TestAResultIsTheMessageJustBeforeItsNotice(t *testing.T) {
	const ms = time.Millisecond
	noticeAt := time.Unix(1e9, 0)
	type said struct {
		text string
		at   time.Duration
	}
	for name, c := range map[string]struct {
		body, want string
		stored     []said
	}{
		"the nearest":                 {"[redacted]", "b", []said{{"a", -90 * ms}, {"b", -30 * ms}}},
		"not a nearer one after it":   {"[redacted]", "a", []said{{"a", -30 * ms}, {"b", 10 * ms}}},
		"one after it, for want":      {"[redacted]", "b", []said{{"a", -time.Hour}, {"b", 10 * ms}}},
		"the text helps to choose":    {"see [redacted] now…", "see /home/a now", []said{{"see /home/a now", -90 * ms}, {"b", -30 * ms}}},
		"the text need not match":     {"something else", "a", []said{{"a", -30 * ms}}},
		"nothing from long before":    {"a", "", []said{{"a", -time.Hour}}},
		"nothing for an empty result": {"", "", []said{{"a", -30 * ms}}},
	} {
		node := fixedNode{work: []Work{{ID: "w", State: "done"}}, notices: []Notice{{WorkID: "w", Body: c.body, At: noticeAt}}}
		for _, s := range c.stored {
			node.messages = append(node.messages, timeline.Message{Role: timeline.Assistant,
				CreatedAt: noticeAt.Add(s.at).Format(time.RFC3339Nano), Blocks: []timeline.Block{{Type: timeline.TextBlock, Content: s.text}}})
		}
		job := Job{conversation: Open(node, "c"), source: node, id: "w"}
		end, err := job.Check(t.Context(), nil)
		h.Equal(t, "error", err, nil)
		got := ""
		if end.Result != nil {
			got = end.Result.Message.Text()
		}
		h.Equal(t, name, got, c.want)
	}
}

func TestHowAJobEnds(t *testing.T) {
	at := time.Unix(1e9, 0)
	stored := func(block timeline.Block) []timeline.Message {
		return []timeline.Message{{Role: timeline.Assistant, CreatedAt: at.Format(time.RFC3339), Blocks: []timeline.Block{block}}}
	}
	text := stored(timeline.Block{Type: timeline.TextBlock, Content: "a"})
	for name, c := range map[string]struct {
		state, body string
		isTask      bool
		messages    []timeline.Message
		want        State
		hasResult   bool
	}{
		"done": {state: "done", body: "a", messages: text, want: Replied, hasResult: true},
		"stopped, which its notice calls no failure": {state: "stopped", want: Failed},
		"a task whose notice has no text":            {state: "done", isTask: true, messages: text, want: Replied, hasResult: true},
		"a request for approval is no result":        {state: "done", body: "a", messages: stored(timeline.Block{Type: timeline.ApprovalCard}), want: Replied},
		"nor is a question":                          {state: "done", body: "a", messages: stored(timeline.Block{Type: timeline.QuestionCard}), want: Replied},
	} {
		node := fixedNode{messages: c.messages, work: []Work{{ID: "w", State: c.state}}, notices: []Notice{{WorkID: "w", Body: c.body, At: at}}}
		job := Job{conversation: Open(node, "c"), source: node, id: "w", IsTask: c.isTask}
		end, err := job.Check(t.Context(), nil)
		if err != nil || end.State != c.want || (end.Result != nil) != c.hasResult || end.Inferred != "" {
			t.Errorf("%s: got %+v, %v", name, end, err)
		}
	}
}

// parkedTask is a node whose list has a task only when it is asked for by id.
type parkedTask struct{ fixedNode }

func (parkedTask) Work(_ context.Context, _, task string) ([]Work, error) {
	return []Work{{ID: task, Active: task != ""}}, nil
}

func TestAParkedTaskGoesOn(t *testing.T) {
	node := parkedTask{fixedNode{notices: []Notice{{WorkID: "task_1"}}}}
	job := Job{conversation: Open(node, "c"), source: node, id: "task_1", IsTask: true}
	if end, err := job.Check(t.Context(), nil); end != nil || err != nil {
		t.Errorf("got %+v, %v", end, err)
	}
}

func TestOnlyTheNodesOwnBackgroundCommandIsAJob(t *testing.T) {
	for resolution, want := range map[string]bool{timeline.Accepted: true, timeline.Model: false} {
		turn := Turn{conversation: Open(fixedNode{}, "c"), message: Message{Text: "/Background check"}}
		turn.request = request{endedAt: time.Now(), response: Response{Resolution: resolution, Complete: true}}
		h.Equal(t, resolution, turn.Job(nil) != nil, want)
	}
}
