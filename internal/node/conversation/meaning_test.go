package conversation

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"clarkcant/internal/node/timeline"
)

// stretch builds a log from words such as "user@1": a kind of message, and its createdAt in minutes.
func stretch(text string) []timeline.Message {
	closing := timeline.Block{Type: timeline.SystemCard, Subject: "connection", Status: "done"}
	words := timeline.Block{Type: timeline.TextBlock, Content: "words"}
	var messages []timeline.Message
	for word := range strings.FieldsSeq(text) {
		kind, minutes, _ := strings.Cut(word, "@")
		offset, _ := time.ParseDuration(minutes + "m")
		m := timeline.Message{Role: timeline.Assistant, Blocks: []timeline.Block{words}, CreatedAt: time.Unix(1e9, 0).Add(offset).UTC().Format("2006-01-02T15:04:05.000Z")}
		switch kind {
		case "user":
			m.Role = timeline.User
		case "continue":
			m.Role, m.HostWritten = timeline.User, []byte(`{"kind":"host-continuation","version":1}`)
		case "reply":
			m.Blocks = append(m.Blocks, closing)
		case "question":
			m.Blocks = []timeline.Block{{Type: timeline.QuestionCard, QuestionID: "q"}}
		}
		messages = append(messages, m)
	}
	return messages
}

func TestInterpret(t *testing.T) {
	// A reply is followed by the position of the message that it answers, and "?" if that is
	// inferred. A user message has "*" while its turn is running.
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
		"other stamps, after a crash":    {"user@1 user@40 reply@41", "said said reply2?"},
		"a reply to what was not read":   {"user@2 reply@1", "said* reply"},
		"a question's card stored twice": {"user@1 question@1 reply@1", "said host reply1"},
	} {
		var got []string
		for _, entry := range Interpret(stretch(c.log), 0) {
			word := map[Kind]string{Said: "said", Continuation: "continuation", Reply: "reply", CarriedOn: "carried", FromHost: "host"}[entry.Kind]
			switch {
			case entry.Prompt == nil:
			case entry.Prompt.Position != entry.Position:
				word += fmt.Sprint(entry.Prompt.Position) + map[bool]string{true: "?"}[entry.Inferred]
			case entry.Prompt.open:
				word += "*"
			}
			got = append(got, word)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: %s is %v, want %s", name, c.log, got, c.want)
		}
	}
}

func TestSpansAgreeWithASet(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var got spans
	want := map[int]bool{}
	for range 2000 {
		start, adding := random.IntN(40), random.IntN(2) == 0
		part := span{start, start + random.IntN(6)}
		if got = got.without(part); adding {
			got = got.with(part)
		}
		for position := part.start + 1; position <= part.end; position++ {
			if delete(want, position); adding {
				want[position] = true
			}
		}
		for position := range 50 {
			if got.has(position) != want[position] || got.count() != len(want) {
				t.Fatalf("%v is wrong at %d, or does not hold %d", got, position, len(want))
			}
		}
	}
}
