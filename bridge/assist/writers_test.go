package assist_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

func TestOtherWriters(t *testing.T) {
	onBoth(t, "ours waits for the person's running turn", func(t *testing.T, r *rig) {
		c := r.ask("", "hi").conversation()
		r.practice.PersonSays(c, "slow 20s theirs")
		got := r.ask(c, "ours").is("model", false, `"ours"`)
		got.lacks("theirs")
		h.Contains(t, r.practice.Messages(c)[3].Text(), `You said: "slow 20s theirs"`)
		h.Equal(t, "unread", got.unread(), `{"count":2,"after":2}`)
		h.Equal(t, "counted once", r.wait(c).unread(), "")
	})
	for name, limit := range map[string]time.Duration{"claude-ai": 45 * time.Second, "claude-code": 5 * time.Minute} {
		as(t, "and is refused at the limit", name, nil, func(t *testing.T, r *rig) {
			c := r.practice.Seed("", 2)
			r.practice.PersonSays(c, "slow 20m theirs")
			h.Equal(t, "answered at", r.ask(c, "ours").is("", true, "not sent", "stop_reply").At.Truncate(time.Second), limit)
			h.Equal(t, "running", r.practice.Running(c), "slow 20m theirs")
		})
	}
	as(t, "their turn's age goes by the node's clock", "claude-ai", nil, func(t *testing.T, r *rig) {
		then := time.Now().Add(-time.Hour).UTC()
		r.on("read_conversation", func(w http.ResponseWriter, _ *http.Request, m rpc.Message) {
			w.Header().Set("Date", then.Format(http.TimeFormat))
			h.Answer(w, rpc.Success(m.ID, []byte(`{"structuredContent":{"cursor":1,"hasNewer":false,"messages":[{"role":"user","origin":"person","createdAt":"`+then.Format(time.RFC3339)+`"}]}}`)))
		})
		r.ask(r.practice.Seed("", 0), "ours").is("", true, "someone else")
		h.Equal(t, "sent", len(r.node.Posts("ask_clark")), 0)
	})
	for name, settle := range map[string]func(*rig, string){
		"a stop that finds nothing": func(r *rig, c string) { r.call("stop_reply", "conversationId", c) },
		"a later reply":             func(r *rig, c string) { r.practice.PersonSays(c, "again"); time.Sleep(time.Second) },
		"half an hour":              func(*rig, string) { time.Sleep(30 * time.Minute) },
	} {
		onBoth(t, "a message lost in a crash is settled by "+name, func(_ *testing.T, r *rig) {
			c := r.practice.Seed("", 2)
			r.practice.PersonSays(c, "slow 1m theirs")
			r.practice.Restart()
			r.ask(c, "ours").is("", true, "not sent")
			settle(r, c)
			r.ask(c, "ours").is("model", false)
		})
	}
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
		h.Equal(t, "reply", got.field("reply"), r.last(c).Text())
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
	as(t, "a long backlog costs three requests, and is counted", "claude-ai", nil, func(t *testing.T, r *rig) {
		c := r.ask("", "hi").conversation()
		for i := range 1000 {
			r.practice.HostSays(c, fmt.Sprint("job ", i))
		}
		before := len(r.node.Posts())
		got := r.ask(c, "next").is("model", false)
		h.Equal(t, "requests", len(r.node.Posts())-before, 3)
		given := strings.Count(got.also(), "\n")
		h.Equal(t, "unread", got.unread(), fmt.Sprintf(`{"count":%d,"after":%d}`, 1000-given, 2+given))
	})
	as(t, "a usual ask costs two", "claude-ai", nil, func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 5000)
		for range 3 {
			r.ask(c, "hi")
		}
		h.Equal(t, "requests", len(r.node.Posts("tools/call")), 6)
	})
	for between, requests := range map[int]int{0: 2, 1: 3, 500: 3} {
		as(t, "a long reply is not read back, and hides nothing stored around it", "claude-ai", nil, func(t *testing.T, r *rig) {
			c := r.practice.Seed("", 2)
			time.AfterFunc(time.Second, func() {
				for range between {
					r.practice.HostSays(c, "job")
				}
			})
			r.ask(c, "slow 2s big 20000")
			before := len(r.node.Posts())
			got := r.ask(c, "big 20000")
			h.Equal(t, "requests", len(r.node.Posts())-before, requests)
			h.Contains(t, r.node.Posts()[before].Raw, `"after":4`)
			counted, _ := strconv.Atoi(string(rawjson.ObjectOf(got.structured.Get("unread")).Get("count")))
			h.Equal(t, "given or counted", strings.Count(got.also(), "job")+counted >= between, true)
			h.Equal(t, "quoted", r.wait(c).field("alreadyDelivered"), r.last(c).Text())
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
