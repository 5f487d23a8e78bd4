package assist_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/wire/rpc"
)

// cuts are the ways to lose a turn's request after a second, while the node works on.
var cuts = map[string]func(*rig){
	"closed": func(r *rig) { time.AfterFunc(time.Second, r.node.Cut) },
	"504": func(r *rig) {
		r.answerAsksWith(func(w http.ResponseWriter, request *http.Request) {
			h.Pause(request, time.Second)
			w.WriteHeader(http.StatusGatewayTimeout)
		})
	},
	"silent": func(r *rig) {
		r.answerAsksWith(func(_ http.ResponseWriter, request *http.Request) { h.Pause(request, 24*time.Hour) })
	},
}

func TestALostRequestChangesNothing(t *testing.T) {
	for name, cut := range cuts {
		onBoth(t, name+": the call goes on to its reply", func(t *testing.T, r *rig) {
			cut(r)
			c := r.practice.Seed("", 450)
			h.Equal(t, "reply", r.ask(c, "slow 3s pay").is("model", false).field("reply"), r.last(c).FullText())
			r.ask(c, "next").is("model", false, `"next"`)
			_, err := r.Finish()
			h.Equal(t, "fault", err, nil)
		})
		onBoth(t, name+": a repeat joins", func(t *testing.T, r *rig) {
			cut(r)
			c := r.ask("", "slow 55s pay").is(working, false).conversation()
			r.ask(c, "slow 55s pay").is("model", false, "You said", "only once")
			h.Equal(t, "said", r.said(c), "slow 55s pay")
		})
		withQueue(t, name+": another message cuts nothing off", func(t *testing.T, r *rig) {
			cut(r)
			c := r.ask("", "slow 100s pay").conversation()
			// A request that has only gone silent is still open, as far as anyone can tell.
			if got := r.ask(c, "any news?"); name == "silent" {
				got.is("", true, "not sent", "wait_for_reply")
			} else {
				got.is("steered", false, "answers both", "wait_for_reply")
			}
			r.wait(c).is(working, false)
			r.wait(c).is("model", false, `You said: "slow 100s pay"`).lacks("stopped")
			h.Equal(t, "afterwards", r.wait(c).is("no-reply", false).also(), "")
		})
		onBoth(t, name+": another job's result is not our reply", func(t *testing.T, r *rig) {
			cut(r)
			c := r.ask("", "slow 60s pay").conversation()
			r.practice.HostSays(c, "backup finished")
			got := r.wait(c).is("model", false)
			h.Equal(t, "reply", got.field("reply"), r.last(c).FullText())
			h.Equal(t, "the rest", got.also(), "host-message: backup finished\n")
		})
		onBoth(t, name+": a failure has its cause", func(t *testing.T, r *rig) {
			cut(r)
			got := r.ask("", "slow 3s fail").is("model-failed", true)
			h.Equal(t, "cause", got.field("cause"), r.last(got.conversation()).Blocks[0].Detail)
		})
	}

	as(t, "two large replies that go silent half-way hold nothing up", "claude-ai", nil, func(t *testing.T, r *rig) {
		r.answerAsksWith(func(w http.ResponseWriter, request *http.Request) {
			_, _ = w.Write(bytes.Repeat([]byte(" "), 1<<20))
			h.Pause(request, 24*time.Hour)
		})
		for range 2 {
			r.begin("ask_clark", "text", "big 400000", "conversationId", r.practice.Seed("", 0))
		}
		for range 2 {
			got := r.result().is("model", false)
			h.Equal(t, "reply", got.field("reply"), r.last(got.conversation()).FullText())
		}
	})

	h.Fake(t, "on a node that stamps replies differently, the result says that it is inferred", func(t *testing.T) {
		r := newRig(t, sandbox.Options{RestampReplies: true})
		r.connect("claude-ai")
		cuts["closed"](r)
		r.ask("", "slow 3s pay").is("model", false, "You said", "inferred")
	})
}

func TestAClientThatRestarts(t *testing.T) {
	restart := func(r *rig) {
		_, _ = r.Finish()
		r.connect("claude-ai")
	}
	onBoth(t, "takes up the wait", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 450)
		r.ask(c, "slow 120s hi")
		restart(r)
		r.wait(c).is(working, false, "slow 120s hi")
		got := r.wait(c).is("model", false, "newest message")
		h.Equal(t, "reply and the rest", got.field("reply")+got.also()+got.unread(), r.last(c).FullText())
		r.wait(c).is("no-reply", false)
	})
	onBoth(t, "does not send the running message again", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 60s pay").conversation()
		restart(r)
		r.ask(c, "slow 60s pay").is("", true, "not sent", "wait_for_reply")
		r.wait(c).is("model", false, "You said")
		h.Equal(t, "said", r.said(c), "slow 60s pay")
	})
	onBoth(t, "nor once it has been told that Clark is working on it", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 100s pay").conversation()
		restart(r)
		r.wait(c).is(working, false)
		time.Sleep(time.Minute)
		r.ask(c, "slow 100s pay").is("", true, "not sent", "wait_for_reply")
		r.wait(c).is("model", false, "You said")
		h.Equal(t, "said", r.said(c), "slow 100s pay")
	})
	onBoth(t, "gets its reply after a wait that failed", func(_ *testing.T, r *rig) {
		c := r.ask("", "slow 100s pay").conversation()
		restart(r)
		r.on("read_conversation", func(w http.ResponseWriter, _ *http.Request, _ rpc.Message) { w.WriteHeader(http.StatusGatewayTimeout) })
		r.wait(c).is("", true, "504")
		r.intercept.Store(nil)
		r.ask(c, "slow 100s pay").is("", true, "not sent")
		r.wait(c).is("model", false, "You said")
	})
	onBoth(t, "is not given the person's reply as its own", func(t *testing.T, r *rig) {
		c := r.ask("", "mine").conversation()
		r.practice.PersonSays(c, "theirs")
		time.Sleep(time.Second)
		restart(r)
		got := r.wait(c).is("model", false, `"mine"`)
		got.lacks("theirs")
		h.Equal(t, "unread", got.unread(), `{"count":2,"after":2}`)
	})
}

func TestATurnIsLostOnlyOnEvidence(t *testing.T) {
	onBoth(t, "the node went down", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 150s hi").conversation()
		time.AfterFunc(time.Second, func() { r.node.Down(); r.practice.Restart() })
		time.AfterFunc(5*time.Second, r.node.Up)
		r.wait(c).is("lost", true, "went down")
		r.ask(c, "next").is("model", false, `"next"`)
	})
	onBoth(t, "a reply that comes all the same is handed over", func(t *testing.T, r *rig) {
		time.AfterFunc(time.Second, r.node.Down)
		time.AfterFunc(5*time.Second, r.node.Up)
		c := r.ask("", "slow 30s hi").is("lost", true).conversation()
		time.Sleep(time.Minute)
		r.wait(c).is("model", false, `You said: "slow 30s hi"`)
	})
	onBoth(t, "a crash that nobody saw, until a stop finds nothing", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 150s hi").conversation()
		r.practice.Restart()
		time.Sleep(time.Hour)
		r.wait(c).is(working, false, "stop_reply")
		r.call("stop_reply", "conversationId", c)
		r.wait(c).is("lost", true)
		r.ask(c, "slow 150s hi").is(working, false).lacks("only once")
	})
	onBoth(t, "the log never got the message, and an older reply to the same words is not passed off", func(t *testing.T, r *rig) {
		c := r.ask("", "yes").conversation()
		r.on("ask_clark", func(http.ResponseWriter, *http.Request, rpc.Message) { panic(http.ErrAbortHandler) })
		r.ask(c, "yes").is("lost", true, "Send the message again").lacks("You said")
		r.intercept.Store(nil)
		r.ask(c, "yes").is("model", false)
		h.Equal(t, "said", r.said(c), "yes|yes")
	})
	onBoth(t, "our answer never arrived, and the person gave theirs", func(t *testing.T, r *rig) {
		c := r.ask("", "question confirm Sure?").conversation()
		question := r.last(c).Blocks[1].QuestionID
		r.on("answer_question", func(http.ResponseWriter, *http.Request, rpc.Message) {
			theirs := httptest.NewRequest(http.MethodPost, "/conversations/"+c+"/questions/"+question+"/answer", strings.NewReader(`{"confirmed":false}`))
			theirs.Header = http.Header{"Authorization": {"Bearer " + h.Token}, "X-Clarkcant-Surface": {"composer"}}
			r.practice.ServeHTTP(httptest.NewRecorder(), theirs)
			panic(http.ErrAbortHandler)
		})
		got := r.call("answer_question", "conversationId", c, "questionId", question, "confirmed", "true").is("lost", true)
		h.Equal(t, "unread", got.unread(), `{"count":2,"after":3}`)
	})
	onBoth(t, "a loss that was not collected comes with the next result", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 150s hi").conversation()
		r.practice.Restart()
		r.call("stop_reply", "conversationId", c)
		h.Contains(t, r.ask(c, "next").is("model", false).text, `"slow 150s hi" got no reply`)
	})
	as(t, "a client with no limit is not kept for ever", "claude-code", nil, func(t *testing.T, r *rig) {
		time.AfterFunc(time.Second, r.practice.Restart)
		h.Equal(t, "answered at", r.ask("", "slow 150s hi").is(working, false, "tell the person").At.Truncate(time.Minute), 10*time.Minute)
	})
	as(t, "nor is a pipe, by a node that stays down", "claude-ai", nil, func(t *testing.T, r *rig) {
		time.AfterFunc(time.Second, r.node.Down)
		r.begin("ask_clark", "text", "slow 150s hi")
		lines, err := r.Finish()
		h.Contains(t, lines[0].Result, "cannot be read")
		h.Equal(t, "soon, and as a failure", lines[0].At < time.Minute && err != nil, true)
	})
}
