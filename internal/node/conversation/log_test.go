package conversation

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"

	"clarkcant/internal/node/timeline"
)

// stretch builds a log from words such as "user@1": a kind of message, and its createdAt in minutes.
// "ours" says "hi" by our route, and "mcp" says something else by it.
func stretch(text string) []timeline.Message {
	closing := timeline.Block{Type: timeline.SystemCard, Subject: "connection", Status: "done"}
	var messages []timeline.Message
	for word := range strings.FieldsSeq(text) {
		kind, minutes, _ := strings.Cut(word, "@")
		offset, _ := time.ParseDuration(minutes + "m")
		m := timeline.Message{Role: timeline.Assistant, Blocks: []timeline.Block{{Type: timeline.TextBlock, Content: "words"}},
			CreatedAt: time.Unix(1e9, 0).Add(offset).UTC().Format("2006-01-02T15:04:05.000Z")}
		switch kind {
		case "user":
			m.Role, m.Origin = timeline.User, "person"
		case "twin":
			m.Role, m.Origin, m.Blocks[0].Content = timeline.User, "person", "hi"
		case "mcp":
			m.Role, m.Origin = timeline.User, "mcp"
		case "ours":
			m.Role, m.Origin, m.Blocks[0].Content = timeline.User, "mcp", "hi"
		case "redacted":
			m.Role, m.Origin, m.Blocks[0].Content = timeline.User, "mcp", "h[redacted]"
		case "voice":
			m.Role, m.Origin, m.Surface = timeline.User, "person", timeline.Voice
		case "files":
			m.Role, m.Origin = timeline.User, "person"
			m.Blocks = append(m.Blocks, timeline.Block{Type: timeline.Attachment})
		case "continue":
			m.Role, m.HostWritten = timeline.User, []byte(`{"kind":"host-continuation","version":1}`)
		case "reply":
			m.Blocks = append(m.Blocks, closing)
		case "stopped":
			m.Blocks = append(m.Blocks, closing)
			m.Blocks[1].Title = "Stopped on request"
		case "failed":
			m.Blocks = []timeline.Block{closing}
			m.Blocks[0].Status = "blocked"
		case "task":
			m.TaskID = "task_1"
		case "taskReply":
			m.TaskID, m.Blocks = "task_1", append(m.Blocks, closing)
		case "parked":
			m.TaskID, m.Blocks = "task_1", []timeline.Block{{Type: timeline.SystemCard, Status: "blocked", Title: "No model"}}
		case "question":
			m.Blocks = []timeline.Block{{Type: timeline.QuestionCard, QuestionID: "q"}}
		case "record":
			m.Blocks = []timeline.Block{{Type: timeline.ToolActivity, Name: timeline.QuestionTool, Args: timeline.ToolArgs{QuestionID: "q"}}}
		}
		messages = append(messages, m)
	}
	return messages
}

func logOf(text string, start int) (l Log) {
	l.Add(stretch(text), start, time.Time{})
	return l
}

func TestInterpret(t *testing.T) {
	// A reply is followed by the position of the message that it answers, and "?" if that is
	// inferred. A user message has "*" while it is open.
	for name, c := range map[string]struct{ log, want string }{
		"a turn":                         {"user@1 reply@1", "said reply1"},
		"a running turn":                 {"user@1 reply@1 user@2", "said reply1 said*"},
		"an interruption":                {"user@1 user@2 reply@1", "said said* reply1"},
		"and its end":                    {"user@1 user@2 reply@1 reply@2", "said said reply1 reply2"},
		"a host message in mid-turn":     {"user@1 text@2", "said* host"},
		"a parked or dispatched turn":    {"user@1 text@1", "said reply1"},
		"a reply in two messages":        {"user@1 text@1 user@2 reply@1", "said reply1 said* reply1"},
		"carrying on":                    {"text@5 continue@5 reply@5", "host continuation carried2"},
		"a later reply settles a crash":  {"user@1 user@2 reply@2", "said said reply2"},
		"a later parked turn does not":   {"user@1 user@2 text@2", "said* said reply2"},
		"two in one millisecond":         {"user@1 user@1 reply@1 reply@1", "said said reply1 reply2"},
		"other stamps":                   {"user@1 user@2 reply@3 reply@4", "said said reply1? reply2?"},
		"other stamps, after a crash":    {"user@1 user@40 reply@41", "said said* reply1?"},
		"a steered message stays open":   {"user@1 user@2 reply@1 text@9000", "said said* reply1 host"},
		"a reply to what was not read":   {"user@2 reply@1", "said* reply"},
		"a question's card stored twice": {"user@1 question@1 reply@1", "said host reply1"},
	} {
		var got []string
		log := logOf(c.log, 0)
		for _, entry := range log.Entries {
			word := map[Kind]string{Said: "said", Continuation: "continuation", Reply: "reply", CarriedOn: "carried", FromHost: "host"}[entry.Kind]
			switch {
			case entry.Answers > 0:
				word += fmt.Sprint(entry.Answers) + map[bool]string{true: "?"}[entry.Inferred]
			case slices.Contains(log.Open(), entry):
				word += "*"
			}
			got = append(got, word)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: %s is %v, want %s", name, c.log, got, c.want)
		}
	}
}

func TestMayBeBusy(t *testing.T) {
	for name, c := range map[string]struct {
		log                     string
		start, settled, stopped int
		want                    bool
	}{
		"an empty log":                           {},
		"every message has its reply":            {log: "user@1 reply@1 text@2"},
		"a message is open, however old":         {log: "user@1 text@9000", want: true},
		"a stop found nothing since":             {log: "user@1", settled: 1},
		"a stop has ended it":                    {log: "user@1", stopped: 1},
		"but not a later one":                    {log: "user@1 user@2", stopped: 1, want: true},
		"a message came after that stop":         {log: "user@1 user@2", settled: 1, want: true},
		"one that was skipped may be open":       {log: "text@1", start: 500, want: true},
		"a reply to what was skipped shows none": {log: "reply@1", start: 500, want: true},
		"a whole later turn settles those":       {log: "user@1 reply@1", start: 500},
	} {
		log := logOf(c.log, c.start)
		log.Settle(c.settled)
		log.stopped = c.stopped
		h.Equal(t, name, log.MayBeBusy(), c.want)
	}
}

func TestPagesMayOverlap(t *testing.T) {
	log := logOf("user@1 text@2", 0)
	before := log
	added := log.Add(stretch("text@2 reply@1"), 1, time.Time{})
	h.Equal(t, "added", fmt.Sprint(len(added), added[0].Position, added[0].Answers), "1 3 1")
	h.Equal(t, "added again", len(log.Add(stretch("user@1"), 0, time.Time{})), 0)
	h.Equal(t, "the copy", fmt.Sprint(before.End, len(before.Entries), before.Open()[0].Position), "2 2 1")
}

func TestAnOpenMessageOutlastsForgetting(t *testing.T) {
	log := logOf("user@1"+strings.Repeat(" text@2", 500), 0)
	log.Forget(log.End)
	h.Equal(t, "bounded", len(log.Entries) < 100, true)
	h.Equal(t, "answers", log.Add(stretch("reply@1"), log.End, time.Time{})[0].Answers, 1)
}

func TestUnanswered(t *testing.T) {
	for text, want := range map[string]string{
		"ours@1 user@2":                      "[1 2]",
		"ours@1 reply@1":                     "[]",
		"user@1 ours@2 user@3 reply@1":       "[2]", // the person's second message joined their first
		"user@1 ours@2 user@3 stopped@1":     "[2 3]",
		"user@1 ours@2 voice@3 reply@1":      "[2 3]",
		"user@1 ours@2 files@3 reply@1":      "[2 3]",
		"user@1 record@2 user@2 reply@1":     "[3]",
		"mcp@1 user@2 ours@3 user@4 reply@1": "[2 4]",
	} {
		positions := []int{}
		for _, entry := range logOf(text, 0).Unanswered() {
			positions = append(positions, entry.Position)
		}
		h.Equal(t, text, fmt.Sprint(positions), want)
	}
}

func TestTheHostsWordsAreNobodysMessage(t *testing.T) {
	entries := logOf("user@1 continue@2", 0).Entries
	h.Equal(t, "a person's, and the host's", fmt.Sprint(entries[0].Says("words"), entries[1].Says("words")), "true false")
}
