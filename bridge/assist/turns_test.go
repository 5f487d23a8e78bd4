package assist_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

func TestLongAnswers(t *testing.T) {
	onBoth(t, "a reply is collected over several calls", func(t *testing.T, r *rig) {
		first := r.ask("", "slow 150s hi").is(working, false, "still working", "45s", "wait_for_reply", "Do not send")
		h.Equal(t, "answered at", first.At, 45*time.Second)
		c := first.conversation()
		r.wait(c).is(working, false, "1m30s")
		r.wait(c).is(working, false).lacks("tell the person")
		reply := r.wait(c).is("model", false, `You said: "slow 150s hi"`)
		h.Equal(t, "answered at", reply.At.Truncate(time.Second), 150*time.Second)
		h.Equal(t, "said", r.said(c), "slow 150s hi")
		again := r.wait(c).is("no-reply", false)
		h.Equal(t, "reply", again.field("reply"), "")
		h.Equal(t, "quoted", again.field("alreadyDelivered"), r.last(c).FullText())
		h.Contains(t, again.text, "already delivered", "You said")
	})

	onBoth(t, "after ten minutes the person is to be told", func(_ *testing.T, r *rig) {
		c := r.ask("", "slow 1h hi").conversation()
		time.Sleep(9 * time.Minute)
		r.wait(c).is(working, false, "tell the person")
	})

	onBoth(t, "a conversation is created first, titled as the node would", func(t *testing.T, r *rig) {
		r.ask("", "  "+strings.Repeat("é", 70))
		r.call("ask_clark", "text", "hi", "title", "Mine")
		for i, want := range []string{strings.Repeat("é", 60), "Mine"} {
			h.Contains(t, r.node.Posts("create_conversation")[i].Raw, `{"title":"`+want+`"}`)
		}
		r.ask("conv_none", "hi").is("", true, "RESOURCE_NOT_FOUND")
		r.wait("conv_none").is("", true, "RESOURCE_NOT_FOUND")
	})

	onBoth(t, "creations never share a millisecond", func(t *testing.T, r *rig) {
		r.begin("ask_clark", "text", "same")
		r.begin("ask_clark", "text", "same")
		if first, second := r.result(), r.result(); first.conversation() == second.conversation() {
			t.Error("two asks share a conversation")
		}
		created := r.node.Posts("create_conversation")
		h.Equal(t, "apart", created[1].At-created[0].At >= time.Millisecond, true)
	})

	onBoth(t, "only a message that was sent is still being worked on", func(t *testing.T, r *rig) {
		r.on("create_conversation", func(_ http.ResponseWriter, request *http.Request, _ rpc.Message) { h.Pause(request, time.Hour) })
		h.Equal(t, "answered at", r.ask("", "hi").is("", true, "not sent", "45s").At, 45*time.Second)
		r.call("create_conversation").is("", true, "sent, but", "may have run")
		time.Sleep(2 * time.Hour)
		h.Equal(t, "asks", len(r.node.Posts("ask_clark")), 0)
	})

	onBoth(t, "a different message is held back, and reads pass", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 2)
		r.begin("ask_clark", "text", "slow 150s hi", "conversationId", c)
		r.begin("ask_clark", "text", "other", "conversationId", c)
		r.begin("read_conversation", "conversationId", c)
		r.result().is(working, false)
		r.result().is("", true, "not sent", "wait_for_reply", "stop_reply")
		h.Equal(t, "read at", r.result().reads(c).At, 45*time.Second)
		r.call("stop_reply", "conversationId", c)
		time.Sleep(time.Second) // the stopped reply is stored after the answer to the stop
		h.Contains(t, r.ask(c, "other").is("model", false, `"other"`).structured.Get("alsoStored"), `"inReplyTo":"slow 150s hi"`, `"incomplete":true`)
		h.Equal(t, "said", r.said(c), "message 1|slow 150s hi|other")
	})

	onBoth(t, "answer_question returns the follow-up", func(t *testing.T, r *rig) {
		c := r.ask("", "question text Which?").conversation()
		answer := []string{"conversationId", c, "questionId", r.last(c).Blocks[1].QuestionID, "text", "slow 60s blue"}
		r.call("answer_question", answer...).is(working, false)
		got := r.call("answer_question", answer...).is("model", false, "blue", "only once")
		h.Equal(t, "reply and the rest", got.field("reply")+got.also()+got.unread(), r.last(c).FullText())
		h.Equal(t, "answers", len(r.node.Posts("answer_question")), 1)
		r.call("answer_question", answer...).is("", true, "QUESTION_CLOSED")
	})

	onBoth(t, "of two waiters, one gets the reply as new", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 60s hi").conversation()
		r.begin("wait_for_reply", "conversationId", c)
		r.begin("wait_for_reply", "conversationId", c)
		one, other := r.result(), r.result()
		h.Equal(t, "new", one.field("reply")+other.field("reply"), r.last(c).FullText())
		h.Equal(t, "quoted", one.field("alreadyDelivered")+other.field("alreadyDelivered"), r.last(c).FullText())
	})

	onBoth(t, "an older wait does not take a newer call's reply, or stop it", func(t *testing.T, r *rig) {
		c := r.ask("", "background 10m work").conversation()
		r.begin("wait_for_reply", "conversationId", c)
		cancelled := r.begin("wait_for_reply", "conversationId", c)
		time.AfterFunc(2300*time.Millisecond, func() { r.Send(h.Cancel(cancelled, "user cancelled")) })
		time.Sleep(time.Second)
		h.Equal(t, "reply", r.ask(c, "slow 5s real").is("model", false, "You said").field("reply"), r.last(c).FullText())
		r.result().is(working, false).lacks("real")
	})

	as(t, "large stored messages are given or counted", "claude-ai", nil, func(t *testing.T, r *rig) {
		c := r.ask("", "hi").conversation()
		r.practice.HostSays(c, strings.Repeat("<>", 1<<20))
		r.practice.HostSays(c, strings.Repeat(`""`, 1<<20))
		got := r.ask(c, "next").is("model", false)
		h.Equal(t, "given", len(rawjson.Items(got.structured.Get("alsoStored"), 9)), 1)
		h.Equal(t, "counted", got.unread(), `{"count":1,"after":3}`)
	})

	onBoth(t, "a read passes a waiter", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 150s hi").conversation()
		r.begin("wait_for_reply", "conversationId", c)
		h.Equal(t, "read at", r.call("read_conversation", "conversationId", c).At, 45*time.Second)
	})

	onBoth(t, "a reply that meets the limit is not lost", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		for i := range 20 {
			text := fmt.Sprint("slow 45s number ", i)
			got := r.ask(c, text)
			if got.field("resolution") == working {
				got = r.wait(c)
			}
			h.Equal(t, "the rest", got.is("model", false, text).also(), "")
		}
	})

	onBoth(t, "the end of input does not wait for an uncollected reply", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 150s hi").conversation()
		began := time.Now()
		_, err := r.Finish()
		h.Equal(t, "fault", err, nil)
		h.Equal(t, "waited", time.Since(began), 0)
		h.Contains(t, r.Log(), "clarkcant read "+c)
	})

	onBoth(t, "open turns are bounded", func(t *testing.T, r *rig) {
		for id := range 257 {
			r.Send(h.Call(id, "ask_clark", "text", fmt.Sprint("slow 60s ", id)))
			time.Sleep(10 * time.Millisecond)
		}
		var all string
		for range 257 {
			all += r.result().text
		}
		h.Equal(t, "accepted", strings.Count(all, "still working"), 256)
		h.Contains(t, all, "too many messages")
	})

	as(t, "a conversation that was forgotten is read afresh", "claude-ai", nil, func(_ *testing.T, r *rig) {
		c := r.ask("", "slow 60s hi").conversation()
		time.Sleep(time.Minute)
		for range 1100 {
			r.ask("", "more")
		}
		r.wait(c).is("model", false, `You said: "slow 60s hi"`)
	})

	as(t, "a large reply that nobody waits for is not held, and still arrives", "claude-ai", nil, func(t *testing.T, r *rig) {
		var conversations []string
		for i := range 5 { // more than there is room for
			conversations = append(conversations, r.ask("", fmt.Sprint("slow 50s big ", 400_000+i)).is(working, false).conversation())
		}
		time.Sleep(time.Minute)
		for _, c := range conversations[1:] {
			h.Equal(t, "reply", r.wait(c).is("model", false).field("reply"), r.last(c).FullText())
		}
		reply := r.last(conversations[0]).FullText()
		h.Contains(t, r.ask(conversations[0], "big 400000").is("model", false).structured.Get("alsoStored"), string(rawjson.Quote(reply)))
	})
}

func TestRepeats(t *testing.T) {
	const text = "slow 60s yes"
	for name, c := range map[string]struct {
		between func(r *rig, conversation string)
		joins   bool
	}{
		"joins the open turn":                      {func(*rig, string) {}, true},
		"collects a reply that was not seen":       {func(*rig, string) { time.Sleep(4 * time.Minute) }, true},
		"is new six minutes after an unseen reply": {func(*rig, string) { time.Sleep(6*time.Minute + 15*time.Second) }, false},
		"is new once the reply was delivered":      {func(r *rig, c string) { r.wait(c) }, false},
		"is new once the reply was read": {func(r *rig, c string) {
			time.Sleep(time.Minute)
			r.call("read_conversation", "conversationId", c)
		}, false},
		"joins after a read that came too early": {func(r *rig, c string) {
			r.call("read_conversation", "conversationId", c)
			time.Sleep(time.Minute)
		}, true},
		"is new after an AbortError that follows the reply": {func(r *rig, c string) {
			r.wait(c)
			r.Send(h.Cancel(r.lastID, "AbortError: This operation was aborted"))
		}, false},
		"joins after a time-out that crossed with the reply": {func(r *rig, c string) {
			r.wait(c)
			r.Send(h.Cancel(r.lastID, "Request timed out"))
		}, true},
		"is new after a stop": {func(r *rig, c string) { r.call("stop_reply", "conversationId", c) }, false},
	} {
		for _, named := range []bool{true, false} {
			onBoth(t, fmt.Sprint(name, " named=", named), func(t *testing.T, r *rig) {
				conversation := r.ask("", text).is(working, false).conversation()
				c.between(r, conversation)
				again := r.ask(map[bool]string{true: conversation}[named], text)
				if c.joins {
					again.is("model", false, "You said", "only once")
				} else {
					again.is(working, false).lacks("only once")
				}
				sent := 0
				for _, id := range r.practice.ConversationIDs() {
					sent += strings.Count(r.said(id), text)
				}
				h.Equal(t, "sent", sent, map[bool]int{true: 1, false: 2}[c.joins])
			})
		}
	}

	onBoth(t, "is new with another title", func(t *testing.T, r *rig) {
		r.call("ask_clark", "text", text, "title", "One")
		r.call("ask_clark", "text", text, "title", "Two")
		h.Equal(t, "conversations", len(r.practice.ConversationIDs()), 2)
	})

	onBoth(t, "joins when it was written before the reply was delivered", func(t *testing.T, r *rig) {
		c := r.ask("", text).conversation()
		r.begin("ask_clark", "text", text, "conversationId", c)
		r.begin("ask_clark", "text", text, "conversationId", c)
		r.result().is("model", false, "You said")
		r.result().is("model", false, "You said", "only once")
		h.Equal(t, "sent", len(r.node.Posts("ask_clark")), 1)
	})

	for gap, sent := range map[time.Duration]int{0: 2, 5 * time.Second: 1} {
		for _, named := range []bool{true, false} {
			onBoth(t, fmt.Sprint("while the first call is open, ", gap, " later, named=", named), func(t *testing.T, r *rig) {
				arguments := []string{"text", "slow 10s pay", "conversationId", map[bool]string{true: r.practice.Seed("", 0)}[named]}
				r.begin("ask_clark", arguments...)
				time.Sleep(gap)
				r.begin("ask_clark", arguments...)
				r.result().is("model", false, "You said")
				r.result().is("model", false, "You said")
				h.Equal(t, "sent", len(r.node.Posts("ask_clark")), sent)
			})
		}
	}

	onBoth(t, "does not hold up a stop", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 1h yes").conversation()
		r.begin("ask_clark", "text", "slow 1h yes", "conversationId", c)
		time.Sleep(time.Second)
		r.begin("stop_reply", "conversationId", c)
		h.Equal(t, "ended at", max(r.result().At, r.result().At).Truncate(time.Second), 46*time.Second)
	})

	onBoth(t, "people say yes twice", func(t *testing.T, r *rig) {
		c := r.ask("", "yes").conversation()
		r.ask(c, "yes").lacks("only once")
		h.Equal(t, "said", r.said(c), "yes|yes")
	})
}

func TestCancelling(t *testing.T) {
	onBoth(t, "one that follows its answer never stops Clark", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 60s hi").is(working, false).conversation()
		r.Send(h.Cancel(r.lastID, "AbortError"))
		r.wait(c).is("model", false, "You said")
		h.Equal(t, "stops", len(r.node.Posts("stop_reply")), 0)
	})

	onBoth(t, "someone else's turn is not stopped", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 2)
		id := r.begin("ask_clark", "text", "slow 80s hi", "conversationId", c)
		time.Sleep(time.Second)
		r.practice.PersonSays(c, "and mine")
		r.Send(h.Cancel(id, "user cancelled"))
		_, _ = r.Finish()
		h.Equal(t, "stops", len(r.node.Posts("stop_reply")), 0)
	})

	onBoth(t, "a stop withdraws a message that is being prepared or is queued", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 2)
		r.on("read_conversation", func(_ http.ResponseWriter, request *http.Request, _ rpc.Message) { h.Pause(request, time.Hour) })
		r.begin("ask_clark", "text", "one", "conversationId", c)
		r.begin("ask_clark", "text", "two", "conversationId", c)
		time.Sleep(time.Second)
		r.begin("stop_all_work")
		lines, err := r.Finish()
		h.Equal(t, "fault", err, nil)
		h.Equal(t, "withdrawn", strings.Count(string(lines[0].Result)+string(lines[1].Result)+string(lines[2].Result), `"isError":true`), 2)
		h.Equal(t, "said", r.said(c), "message 1")
	})
}
