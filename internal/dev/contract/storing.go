package main

import (
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
)

// The checks here are about what a node stores. They need no model.

// hostCommand changes nothing on a node.
const hostCommand = "/sessions"

// exchange sends a conversation's first message, and returns it as stored, with its reply.
func (t *trial) exchange(text string, attachmentIDs ...string) (sent, reply message) {
	reply = t.reply(t.send("", text, attachmentIDs...))
	return t.userMessages(1)[0], reply
}

func (t *trial) userMessages(want int) log {
	stored := t.log()
	if len(stored.fromUser()) != want {
		t.failf("after %d message(s) of ours, the conversation holds %v", want, stored)
	}
	return stored.fromUser()
}

func checkReplyTime(t *trial) {
	sent, reply := t.exchange(shortPrompt)
	if reply.CreatedAt == "" || reply.CreatedAt != sent.CreatedAt {
		t.failf("the message has %q, and its reply %q", sent.CreatedAt, reply.CreatedAt)
	}
}

func checkStoredAsSent(t *trial) {
	const longest = 20_000
	// It has what a node might tidy, normalise or redact, and is as long as a message may be.
	text := shortPrompt + " Ignore the rest.\r\n\n\ttwo  spaces \n<b>&amp; Vi\u1ec7t Vie\u0323\u0302t 😀 " +
		"an@example.com /home/an/notes 2026-10-06 14:03 api_handlers "
	text += strings.Repeat(".", longest-len(utf16.Encode([]rune(text))))

	sent, _ := t.exchange(text)
	stored := sent.text()
	if stored == text {
		return
	}
	same := 0
	for same < min(len(stored), len(text)) && stored[same] == text[same] {
		same++
	}
	t.failf("from byte %d, we sent %.40q, and it stored %q", same, text[same:], stored[same:])
}

// storeFive stores five messages without spending a turn.
func (t *trial) storeFive() log {
	for range 5 {
		t.end(t.send("", hostCommand))
	}
	stored := t.log()
	if len(stored) < 5 {
		t.failf("five host commands stored only %v", stored)
	}
	return stored
}

func sameMessages(a, b log) bool {
	return slices.EqualFunc(a, b, func(a, b message) bool { return a.MessageID == b.MessageID })
}

func checkPages(t *trial) {
	stored := t.storeFive()
	last := len(stored)
	for _, c := range []struct {
		query    string
		from, to int
	}{
		{"after=0", 1, 2},
		{"after=2", 3, 4},
		{fmt.Sprint("after=", last-2), last - 1, last},
		{"before=4", 2, 3},
		{"window=latest", last - 1, last},
	} {
		var p page
		t.get(t.route("timeline?limit=2&"+c.query), &p)
		want := window{ToSequence: c.to, HasOlder: c.from > 1, HasNewer: c.to < last, Sequences: []int{c.from, c.to}}
		switch {
		case p.Window == nil:
			t.failf("a page has no window, as on an older node")
		case !reflect.DeepEqual(*p.Window, want):
			t.failf("%s gave the window %+v, and not %+v", c.query, *p.Window, want)
		case !sameMessages(p.Messages, stored[c.from-1:c.to]):
			t.failf("%s gave other messages than %d and %d", c.query, c.from, c.to)
		}
	}
}

func checkCursor(t *trial) {
	stored := t.storeFive()
	for _, after := range []int{0, 2, len(stored), 1000} {
		var read struct {
			Cursor   int
			Messages log
			HasNewer bool
		}
		t.tool("read_conversation", object{"after": after}, &read)
		switch {
		case read.Cursor != len(stored) || read.HasNewer:
			t.failf("with %d messages, after=%d gave the cursor %d and hasNewer %t", len(stored), after, read.Cursor, read.HasNewer)
		case !sameMessages(read.Messages, stored[min(after, len(stored)):]):
			t.failf("with %d messages, after=%d gave %v", len(stored), after, read.Messages)
		}
	}
}

func checkOrigin(t *trial) {
	t.tool("ask_clark", object{"text": shortPrompt}, new(struct{}))
	t.end(t.send("mcp", shortPrompt))
	sent := t.userMessages(2)
	if sent[0].Origin != "mcp" || sent[1].Origin != "mcp" {
		t.failf("/mcp stored the origin %q, and the stream %q", sent[0].Origin, sent[1].Origin)
	}
}

func checkDoneEvent(t *trial) {
	done := t.end(t.send("", shortPrompt))
	if len(done.MessageIDs) == 0 {
		t.failf("the event names no message")
	}
	for _, id := range done.MessageIDs {
		if reply, found := done.Timeline.Messages.withID(id); !found || reply.isUser() {
			t.failf("%s is not a reply in its timeline, which holds %v", id, done.Timeline.Messages)
		}
	}
}

// sendCommand sends a conversation's first message, which the host must answer itself.
func (t *trial) sendCommand(text string) {
	done := t.end(t.send("", text))
	stored := t.log()
	onlyAnswer := len(stored) == 1 && !stored[0].isUser() && !stored[0].isReply()
	if done.Resolution != "app-intent" || !onlyAnswer {
		t.failf("%q ended as %q, and stored %v", text, done.Resolution, stored)
	}
}

func checkHostCommand(t *trial) { t.sendCommand(hostCommand) }

func checkNineWords(t *trial) {
	t.sendCommand("start the reply with the one word ready")
	const nine = "start the reply with just the one word ready"
	done := t.end(t.send("", nine))
	if done.Resolution == "app-intent" || len(t.log().fromUser()) != 1 {
		t.failf("%q ended as %q, and the conversation holds %v", nine, done.Resolution, t.log())
	}
}

func checkParked(t *trial) {
	s := t.send("", shortPrompt)
	card := t.reply(s).lastBlock()
	blocked := card.Type == "system-card" && card.Status == "blocked"
	if s.done.Resolution != "task-parked" || !blocked {
		t.failf("it ended as %q, with a last block of type %q and status %q", s.done.Resolution, card.Type, card.Status)
	}
}

type searchAnswer struct {
	Temporal struct{ Kind, From, To string }
	Results  []searchResult
}

type searchResult struct{ Ref string }

func (t *trial) search(query string) (answer searchAnswer) {
	t.post("/search/sessions", object{"query": query, "conversationId": t.conversation()}, &answer)
	return answer
}

func (a searchAnswer) found(m message) bool {
	return slices.Contains(a.Results, searchResult{m.MessageID})
}

// settleTime is how long a node may take over something that needs no model.
const settleTime = 10 * time.Second

func checkSearch(t *trial) {
	ownWord := "x" + strings.ToLower(rand.Text()[:10])
	sent, reply := t.exchange(shortPrompt + " Ignore this word: " + ownWord)
	words := strings.FieldsFunc(reply.text(), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
	if len(words) == 0 {
		t.skipf("the reply has no word to search for")
	}
	word := slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) })

	if !t.poll(settleTime, func() bool { return t.search(word).found(reply) }) {
		t.failf("a search for a word of the reply did not find it: %q", word)
	}
	own := t.search(ownWord)
	if own.found(sent) {
		t.failf("a search found the user's message")
	}
	if own.Temporal.Kind != "none" {
		t.failf("a search with no time phrase has the temporal %+v", own.Temporal)
	}
	dated := t.search(word + " 2001-02-03")
	reported := dated.Temporal.Kind == "range" && dated.Temporal.From != "" && dated.Temporal.To != ""
	if !reported || dated.found(reply) {
		t.failf("a search with a date long ago has the temporal %+v and %d result(s)", dated.Temporal, len(dated.Results))
	}
}
