package assist_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/rpc"
)

const working = "still-working"

func TestLongAnswers(t *testing.T) {
	onBoth(t, "a reply is collected over several calls", func(t *testing.T, r *rig) {
		first := r.ask("", "slow 150s hi").is(working, false, "still working", "wait_for_reply", "Do not send")
		h.Equal(t, "answered at", first.At, 45*time.Second)
		c := first.conversation()
		r.wait(c).is(working, false)
		r.wait(c).is(working, false)
		reply := r.wait(c).is("model", false, `You said: "slow 150s hi"`)
		h.Equal(t, "answered at", reply.At.Truncate(time.Second), 150*time.Second)
		h.Equal(t, "said", r.said(c), "slow 150s hi")
		r.wait(c).is("no-reply", false, "already delivered").lacks("You said")
	})

	onBoth(t, "a conversation is created first, titled as the node would", func(t *testing.T, r *rig) {
		r.ask("", "  "+strings.Repeat("é", 70))
		r.call("ask_clark", "text", "hi", "title", "Mine")
		for i, want := range []string{strings.Repeat("é", 60), "Mine"} {
			h.Contains(t, r.node.Posts("create_conversation")[i].Raw, `{"title":"`+want+`"}`)
		}
		r.ask("", " \n").is("", true)
		r.call("ask_clark", "text", "hi", "conversationId", "").is("", true, "RESOURCE_NOT_FOUND")
		r.Send(`{"jsonrpc":"2.0","id":9,"method":"tools/call","params":{"name":"ask_clark","arguments":{"text":"hi","conversationId":null}}}`)
		r.result().is("", true)
		h.Equal(t, "conversations", len(r.practice.ConversationIDs()), 2)
	})

	onBoth(t, "creations go one at a time", func(t *testing.T, r *rig) {
		r.on("create_conversation", func(w http.ResponseWriter, request *http.Request, _ rpc.Message) {
			h.Pause(request, time.Second)
			r.practice.ServeHTTP(w, request)
		})
		r.begin("ask_clark", "text", "same")
		r.begin("ask_clark", "text", "same")
		if first, second := r.result(), r.result(); first.conversation() == second.conversation() {
			t.Error("two asks share a conversation")
		}
		created := r.node.Posts("create_conversation")
		h.Equal(t, "apart", created[1].At-created[0].At >= time.Second, true)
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
		h.Equal(t, "read at", r.result().is("", false, c).At, 45*time.Second)
		r.call("stop_reply", "conversationId", c)
		r.ask(c, "other").is("model", false, `"other"`)
		h.Equal(t, "said", r.said(c), "message 1|slow 150s hi|other")
	})

	onBoth(t, "answer_question returns the follow-up", func(t *testing.T, r *rig) {
		c := r.ask("", "question text Which?").conversation()
		question := r.practice.Messages(c)[1].Blocks[1].QuestionID
		answer := []string{"conversationId", c, "questionId", question, "text", "slow 60s blue"}
		r.call("answer_question", answer...).is(working, false)
		r.call("answer_question", answer...).is("", false, "blue", "only once").lacks("Which?\n")
		h.Equal(t, "answers", len(r.node.Posts("answer_question")), 1)
		r.call("answer_question", answer...).is("", true, "QUESTION_CLOSED")
	})

	onBoth(t, "two waiters both get the reply", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 60s hi").conversation()
		r.begin("wait_for_reply", "conversationId", c)
		r.begin("wait_for_reply", "conversationId", c)
		r.result().is("model", false, "You said")
		r.result().is("model", false, "You said")
	})

	onBoth(t, "a read passes a waiter", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 150s hi").conversation()
		r.begin("wait_for_reply", "conversationId", c)
		h.Equal(t, "read at", r.call("read_conversation", "conversationId", c).At, 45*time.Second)
	})

	onBoth(t, "a refused call does not hide an uncollected reply", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 60s hi").conversation()
		time.Sleep(time.Minute)
		r.call("answer_question", "conversationId", c, "questionId", "none", "text", "x").is("", true, "QUESTION_NOT_FOUND")
		r.wait(c).is("model", false, "You said")
	})

	onBoth(t, "nor a later message a background result", func(t *testing.T, r *rig) {
		c := r.ask("", "background 30s work").conversation()
		r.ask(c, "one")
		r.ask(c, "two")
		got := r.wait(c)
		stored := r.practice.Messages(c)
		h.Equal(t, "reply", got.field("reply"), stored[len(stored)-1].Text())
		h.Equal(t, "answered at", got.At.Round(time.Second) >= 30*time.Second, true)
	})

	onBoth(t, "a reply that meets the limit is not lost", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		for i := range 20 {
			text := fmt.Sprint("slow 45s number ", i)
			got := r.ask(c, text)
			if got.field("resolution") == working {
				got = r.wait(c)
			}
			got.is("model", false, text)
		}
	})

	onBoth(t, "the end of input does not wait for an uncollected reply", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 150s hi").conversation()
		began := time.Now()
		_, err := r.Finish()
		h.Equal(t, "fault", err, nil)
		h.Equal(t, "waited", time.Since(began), 0)
		h.Contains(t, r.Log(), "clarkcant read "+c)
		r.connect("claude-ai")
		r.wait(c).is("no-reply", true, "no reply is stored", "may have been lost")
		time.Sleep(30 * time.Second)
		r.wait(c).is("", false, `You said: "slow 150s hi"`, "newest message")
	})

	onBoth(t, "what is kept is bounded, and a dropped reply is still found", func(t *testing.T, r *rig) {
		for id := range 257 {
			r.Send(h.Call(id, "ask_clark", "text", fmt.Sprint("slow 60s ", id)))
			time.Sleep(10 * time.Millisecond)
		}
		var all string
		for range 257 {
			all += r.result().text
		}
		h.Equal(t, "accepted", strings.Count(all, "still working"), 256)
		h.Contains(t, all, "already working on 256")
		time.Sleep(time.Minute)
		r.ask("", "one more")
		r.wait(r.practice.ConversationIDs()[0]).is("", false, `You said: "slow 60s 0"`)
	})
}

func TestRepeats(t *testing.T) {
	const text = "slow 60s yes"
	for name, c := range map[string]struct {
		between func(r *rig, conversation string)
		named   bool
		sent    int
	}{
		"joins the open turn":                 {func(*rig, string) {}, true, 1},
		"joins it without the conversation":   {func(*rig, string) {}, false, 1},
		"collects a fresh reply":              {func(*rig, string) { time.Sleep(2 * time.Minute) }, false, 1},
		"is new after two minutes":            {func(*rig, string) { time.Sleep(136 * time.Second) }, true, 2},
		"is new once the reply was delivered": {func(r *rig, c string) { r.wait(c) }, true, 2},
		"is new after someone else's message": {func(r *rig, c string) {
			time.Sleep(time.Minute)
			other := h.Start(r.t, bridgeOnly, r.node.Client())
			other.Send(h.Call(1, "ask_clark", "text", "hello", "conversationId", c))
			_, _ = other.Finish()
		}, true, 3},
	} {
		onBoth(t, name, func(t *testing.T, r *rig) {
			conversation := r.ask("", text).is(working, false).conversation()
			c.between(r, conversation)
			again := r.ask(map[bool]string{true: conversation}[c.named], text)
			h.Equal(t, "sent", len(r.node.Posts("ask_clark")), c.sent)
			if c.sent == 1 {
				again.is("model", false, "You said", "only once")
			} else {
				again.is(working, false).lacks("only once")
			}
		})
	}

	onBoth(t, "joins a turn whose request a proxy gave up on", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 100s yes").conversation()
		time.AfterFunc(time.Second, func() { r.node.Down(); r.node.Up() })
		r.wait(c).is("no-reply", true)
		r.ask(c, "slow 100s yes").is("", false, "You said", "only once")
		h.Equal(t, "sent", len(r.node.Posts("ask_clark")), 1)
	})

	onBoth(t, "joins when it was read before the reply was delivered", func(t *testing.T, r *rig) {
		c := r.ask("", text).conversation()
		r.begin("wait_for_reply", "conversationId", c)
		r.begin("ask_clark", "text", text, "conversationId", c)
		r.begin("ask_clark", "text", text, "conversationId", c)
		for range 3 {
			r.result().is("model", false, "You said")
		}
		h.Equal(t, "sent", len(r.node.Posts("ask_clark")), 1)
	})

	onBoth(t, "is new after a stop, whichever answer comes first", func(t *testing.T, r *rig) {
		c := r.ask("", text).conversation()
		r.on("stop_reply", func(w http.ResponseWriter, request *http.Request, _ rpc.Message) {
			r.practice.ServeHTTP(w, request)
			h.Pause(request, time.Second)
		})
		r.call("stop_reply", "conversationId", c)
		r.ask(c, text).is(working, false).lacks("only once")
	})

	onBoth(t, "people say yes twice", func(t *testing.T, r *rig) {
		c := r.ask("", "yes").conversation()
		r.ask(c, "yes").lacks("only once")
		h.Equal(t, "said", r.said(c), "yes|yes")
	})
}

func TestRestart(t *testing.T) {
	dropped := func(w http.ResponseWriter, _ *http.Request, _ rpc.Message) { panic(http.ErrAbortHandler) }

	onBoth(t, "in mid-turn", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 450)
		r.ask(c, "slow 150s hi").is(working, false)
		time.AfterFunc(10*time.Second, r.practice.Restart)
		lost := r.wait(c).is("no-reply", true, "no reply is stored", "may have been lost")
		lost.lacks("message 450")
		h.Equal(t, "answered at", lost.At, 90*time.Second)
		h.Equal(t, "sent", len(r.node.Posts("ask_clark")), 1)
	})

	onBoth(t, "a reply is found after its connection was lost", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 450)
		time.AfterFunc(5*time.Second, r.node.Down)
		time.AfterFunc(15*time.Second, r.node.Up)
		r.ask(c, "slow 30s hi").is("", true, "connection", "do not send it again", "wait_for_reply")
		r.wait(c).is("", false, `You said: "slow 30s hi"`)
		r.wait(c).is("no-reply", false, "already delivered")
	})

	onBoth(t, "an older reply to the same words is not passed off", func(t *testing.T, r *rig) {
		c := r.ask("", "yes").conversation()
		r.on("ask_clark", dropped)
		r.ask(c, "yes").is("", true)
		r.wait(c).is("no-reply", true).lacks("You said")
	})

	onBoth(t, "nor when the conversation could not be read first", func(t *testing.T, r *rig) {
		c := r.ask("", "yes").conversation()
		time.Sleep(time.Second)
		r.on("ask_clark", dropped)
		r.node.Down()
		time.AfterFunc(10*time.Second, r.node.Up)
		r.ask(c, "yes").is("", true, "connection")
		r.wait(c).is("no-reply", true).lacks("You said")
	})

	onBoth(t, "nor after a message that was not sent", func(t *testing.T, r *rig) {
		c := r.ask("", "yes").conversation()
		r.node.Down()
		r.ask(c, "yes").is("", true, "not sent", "Start the node")
		r.node.Up()
		r.wait(c).is("no-reply", true, "did not reach Clark").lacks("You said")
	})

	onBoth(t, "a new bridge pages to the end of a long conversation", func(t *testing.T, r *rig) {
		r.wait(r.practice.Seed("", 650)).is("", false, "message 650", "message 649").lacks("message 648")
		r.wait(r.practice.Seed("", 651)).is("no-reply", true).lacks("message 650")
		interrupted := r.practice.Seed("", 1)
		other := h.Start(t, bridgeOnly, r.node.Client())
		other.Send(h.Call(1, "ask_clark", "text", "second", "conversationId", interrupted))
		other.Next()
		r.wait(interrupted).is("", false, "may answer that instead")
		r.wait("conv_none").is("", true, "RESOURCE_NOT_FOUND")
		r.call("wait_for_reply").is("", true, "needs a conversationId")
	})
}

func TestCancelling(t *testing.T) {
	for reason, stops := range map[string]int{
		"User requested cancellation": 1, "AbortError: This operation was aborted": 1, "": 0, "context canceled": 0,
		"McpError: MCP error -32001: Request timed out": 0, "TimeoutError: The operation was aborted due to timeout": 0,
	} {
		for _, through := range []string{"ask_clark", "wait_for_reply"} {
			onBoth(t, through+" "+reason, func(t *testing.T, r *rig) {
				c := r.practice.Seed("", 2)
				id := r.begin("ask_clark", "text", "slow 80s hi", "conversationId", c)
				if through == "wait_for_reply" {
					r.result()
					id = r.begin(through, "conversationId", c)
				}
				time.Sleep(time.Second)
				r.Send(h.Cancel(id, reason))
				time.Sleep(time.Minute)
				h.Equal(t, "stops", len(r.node.Posts("stop_reply")), stops)
				if stops == 0 {
					r.wait(c).is("model", false, "You said")
				}
			})
		}
	}

	onBoth(t, "a repeat after a time-out joins", func(t *testing.T, r *rig) {
		id := r.begin("ask_clark", "text", "slow 40s hi")
		time.Sleep(10 * time.Second)
		r.Send(h.Cancel(id, "Request timed out"))
		time.Sleep(time.Second)
		r.ask("", "slow 40s hi").is("model", false, "only once")
		h.Equal(t, "sent", len(r.node.Posts("ask_clark")), 1)
	})

	onBoth(t, "a reply that crossed with a time-out was not delivered", func(t *testing.T, r *rig) {
		c := r.ask("", "hi").conversation()
		r.Send(h.Cancel(r.lastID, "Request timed out"))
		time.Sleep(time.Second)
		r.ask(c, "hi").is("model", false, "only once")
		r.Send(h.Cancel(r.lastID, "user cancelled"))
		_, _ = r.Finish()
		h.Equal(t, "sent", len(r.node.Posts("ask_clark", "stop_reply")), 1)
	})

	onBoth(t, "someone else's turn is not stopped", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 3)
		id := r.begin("ask_clark", "text", "slow 80s hi", "conversationId", c)
		time.Sleep(time.Second)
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
