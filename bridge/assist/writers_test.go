package assist_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/wire/rawjson"
)

func TestOtherWriters(t *testing.T) {
	withQueue(t, "ours queues behind the person's running turn", func(t *testing.T, r *rig) {
		c := r.ask("", "hi").conversation()
		r.practice.PersonSays(c, "slow 20s theirs")
		got := r.ask(c, "ours").is("model", false, `"ours"`, "queued")
		got.lacks("theirs")
		h.Contains(t, r.practice.Messages(c)[4].Text(), `You said: "slow 20s theirs"`)
		h.Equal(t, "unread", got.unread(), `{"count":2,"after":2}`)
		h.Equal(t, "counted once", r.wait(c).unread(), "")
	})
	as(t, "also when their message lies before the page that is read", "claude-ai", nil, func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 2)
		r.practice.PersonSays(c, "slow 20m theirs")
		r.hostSaysMany(c, 300)
		r.ask(c, "ours").is(working, false)
		h.Equal(t, "running", r.practice.Running(c), "slow 20m theirs")
	})
	withQueue(t, "a queued message that the person cancels is stopped when it begins", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 2)
		r.practice.PersonSays(c, "slow 20s theirs")
		id := r.begin("ask_clark", "text", "slow 1h ours", "conversationId", c)
		time.Sleep(3 * time.Second)
		r.Send(h.Cancel(id, "user cancelled"))
		time.Sleep(time.Minute)
		stored := r.practice.Messages(c)
		h.Equal(t, "theirs and ours stopped", fmt.Sprint(stored[4].Stopped(), stored[5].Stopped()), "false true")
	})
	onBoth(t, "a reply that the person stops is marked", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 2)
		time.AfterFunc(time.Second, func() { r.practice.PersonStops(c) })
		h.Equal(t, "incomplete", string(r.ask(c, "slow 9s hi").is("model", false, "incomplete").structured.Get("incomplete")), "true")
	})
	onBoth(t, "Clark carries on after an approval", func(t *testing.T, r *rig) {
		c := r.ask("", "approval deploy").conversation()
		r.wait(c).is("no-reply", false, "not decided")
		time.AfterFunc(5*time.Second, func() { r.practice.PersonApproves(c, "slow 9s") })
		got := r.wait(c).is("new-messages", false)
		h.Contains(t, got.also(), "host-message: ", "carried-on: You said: \"Approved: deploy")
		h.Equal(t, "again", r.wait(c).is("no-reply", false).also(), "")
	})
	onBoth(t, "an uncollected reply comes with the next result, once", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 60s one").conversation()
		time.Sleep(time.Minute)
		got := r.ask(c, "two").is("model", false)
		h.Equal(t, "reply", got.field("reply"), r.last(c).FullText())
		h.Equal(t, "the rest", got.also(), "earlier-reply: You said: \"slow 60s one\"\n")
		h.Equal(t, "again", r.wait(c).also()+r.ask(c, "three").also(), "")
	})
	as(t, "also a long one, before a backlog", "claude-ai", nil, func(t *testing.T, r *rig) {
		c := r.ask("", "slow 60s big 20000").conversation()
		time.Sleep(time.Minute)
		for range 300 {
			r.practice.HostSays(c, "job")
		}
		h.Contains(t, r.ask(c, "two").also(), "earlier-reply: ")
	})
	onBoth(t, "and with a refusal", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 60s one").conversation()
		time.Sleep(time.Minute)
		got := r.call("answer_question", "conversationId", c, "questionId", "none", "text", "x").is("", true, "QUESTION_NOT_FOUND")
		h.Equal(t, "the rest", got.also(), "earlier-reply: You said: \"slow 60s one\"\n")
	})
	onBoth(t, "what was read counts as seen", func(t *testing.T, r *rig) {
		c := r.ask("", "hi").conversation()
		r.practice.HostSays(c, "one")
		r.practice.HostSays(c, "two")
		r.call("read_conversation", "conversationId", c, "after", "3")
		h.Equal(t, "new", r.wait(c).also(), "host-message: one\n")
	})
	as(t, "a long backlog costs five requests, and is counted", "claude-ai", nil, func(t *testing.T, r *rig) {
		c := r.ask("", "hi").conversation()
		for i := range 1000 {
			r.practice.HostSays(c, fmt.Sprint("job ", i))
		}
		before := len(r.node.Posts())
		got := r.ask(c, "next").is("model", false)
		h.Equal(t, "requests", len(r.node.Posts())-before, 5)
		given := strings.Count(got.also(), "\n")
		h.Equal(t, "unread", got.unread(), fmt.Sprintf(`{"count":%d,"after":%d}`, 1000-given, 2+given))
	})
	as(t, "a usual ask costs three, and an instant one two", "claude-ai", nil, func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 5000)
		for range 3 {
			r.ask(c, "hi")
		}
		h.Equal(t, "requests", len(r.node.Posts("tools/call")), 6)
		r.ask(c, "slow 5s hi")
		h.Equal(t, "requests", len(r.node.Posts("tools/call")), 9)
	})
	for _, between := range []int{0, 1, 500} {
		as(t, "a reply hides nothing that was stored during its turn", "claude-ai", nil, func(t *testing.T, r *rig) {
			c := r.practice.Seed("", 2)
			time.AfterFunc(time.Second, func() { r.hostSaysMany(c, between) })
			told := 0
			for _, text := range []string{"slow 2s big 20000", "big 20000"} {
				got := r.ask(c, text)
				counted, _ := strconv.Atoi(string(rawjson.ObjectOf(got.structured.Get("unread")).Get("count")))
				told += strings.Count(got.also(), "job") + counted
			}
			h.Equal(t, "given or counted", told, between)
			h.Equal(t, "quoted", r.wait(c).field("alreadyDelivered"), r.last(c).FullText())
		})
	}
	as(t, "with read_conversation denied, only our own turns are served", "claude-ai", func(r *rig) {
		r.bridge.Filter.Deny = []string{"read_conversation"}
	}, func(t *testing.T, r *rig) {
		r.wait(r.practice.Seed("", 4)).is("no-reply", true).lacks("message 4")
		c := r.ask("", "slow 60s ours").conversation()
		r.practice.HostSays(c, "secret")
		r.practice.PersonSays(c, "secret")
		r.wait(c).is("model", false, "ours").lacks("secret")
		r.wait(c).is("no-reply", false).lacks("secret")
	})
}
