package assist_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/wire/rpc"
)

// The tests here are ordinary uses in which the log alone cannot tell what is happening.

// replies returns how many replies are stored, and how many of them were cut off.
func (r *rig) replies(conversation string) string {
	var whole, cutOff int
	for _, message := range r.practice.Messages(conversation) {
		switch {
		case message.Stopped():
			cutOff++
		case message.EndsTurn():
			whole++
		}
	}
	return fmt.Sprintf("%d whole, %d cut off", whole, cutOff)
}

func TestAMessageThatNeverGetsAReplyHoldsNothingUp(t *testing.T) {
	for name, leave := range map[string]func(*rig, string){
		"steered": func(r *rig, c string) {
			r.practice.PersonSays(c, "slow 5s theirs")
			r.practice.PersonSays(c, "and this")
		},
		"lost in a crash": func(r *rig, c string) {
			r.practice.PersonSays(c, "slow 5s theirs")
			r.practice.Restart()
		},
		"left by a voice session": func(r *rig, c string) { r.practice.PersonHangsUp(c, "and then") },
	} {
		withQueue(t, name, func(t *testing.T, r *rig) {
			c := r.practice.Seed("", 2)
			leave(r, c)
			time.Sleep(time.Minute)
			began := time.Now()
			r.ask(c, "ours").is("model", false, `You said: "ours"`).lacks("theirs")
			h.Equal(t, "at once", time.Since(began) < time.Second, true)
			stored := r.practice.Messages(c)
			h.Equal(t, "origin", stored[len(stored)-2].Origin, "mcp")
		})
	}
}

func TestOursQueuesBehindATurnOfAnyAge(t *testing.T) {
	for _, age := range []time.Duration{time.Minute, 31 * time.Minute, 9 * time.Hour} {
		withQueue(t, age.String(), func(t *testing.T, r *rig) {
			c := r.practice.Seed("", 2)
			r.practice.PersonSays(c, fmt.Sprint("slow ", age+time.Minute, " theirs"))
			time.Sleep(age)
			r.ask(c, "ours").is(working, false)
			r.wait(c).is("model", false, `You said: "ours"`).lacks("theirs")
			h.Equal(t, "replies", r.replies(c), "2 whole, 0 cut off")
		})
	}
	onBoth(t, "and is refused where a gateway exposes only /mcp", func(t *testing.T, r *rig) {
		r.onREST(onlyMCP)
		c := r.practice.Seed("", 2)
		r.practice.PersonSays(c, "slow 40m theirs")
		time.Sleep(31 * time.Minute)
		r.ask(c, "ours").is("", true, "not sent", "wait_for_reply", "stop_reply")
		time.Sleep(10 * time.Minute)
		r.ask(c, "ours").is("model", false, `You said: "ours"`)
		h.Equal(t, "replies", r.replies(c), "2 whole, 0 cut off")
	})
	onBoth(t, "after which a restarted client can wait for its own earlier message", func(t *testing.T, r *rig) {
		r.onREST(onlyMCP)
		c := r.ask("", "slow 60s pay").conversation()
		r.connect("claude-ai")
		r.ask(c, "any news?").is("", true, "not sent", "wait_for_reply")
		r.wait(c).is("model", false, `You said: "slow 60s pay"`)
	})
}

func TestATunnelThatDropsIsNotANodeThatDied(t *testing.T) {
	const pay = "slow 100s pay"
	for next, said := range map[string]string{pay: pay, "Did that go through?": pay + "|Did that go through?"} {
		as(t, next, "claude-ai", func(r *rig) { r.node.Tunnel = true }, func(t *testing.T, r *rig) {
			time.AfterFunc(5*time.Second, r.node.Down)
			time.AfterFunc(6*time.Second, r.node.Up)
			c := r.ask("", pay).is(working, false).conversation()
			got := r.ask(c, next)
			h.Equal(t, "isError of "+got.text, got.isError, false)
			news := got.text + r.collect(c)
			h.Equal(t, "times that the reply is in "+news, strings.Count(news, `You said: "`+pay), 1)
			h.Equal(t, "said", r.said(c), said)
			h.Equal(t, "replies", r.replies(c), "1 whole, 0 cut off")
		})
	}
}

func TestACrashBehindAGatewayHoldsNothingUp(t *testing.T) {
	withQueue(t, "other words are answered, and the first is reported lost", func(t *testing.T, r *rig) {
		time.AfterFunc(5*time.Second, r.practice.Restart) // no connection is ever refused
		c := r.ask("", "slow 100s pay").is(working, false).conversation()
		got := r.ask(c, "other words").is("model", false, `You said: "other words"`)
		h.Equal(t, "the rest", got.also(), "no-reply: \n")
		h.Contains(t, got.text, `"slow 100s pay" got no reply`)
		h.Equal(t, "again", r.collect(c), "")
	})
}

func TestTheSameWordsLaterAreANewMessage(t *testing.T) {
	const yes = "slow 60s yes"
	for name, meanwhile := range map[string]func(*rig, string){
		"the person has gone on": func(r *rig, c string) { r.practice.PersonSays(c, "now delete the rest"); time.Sleep(time.Second) },
		"a day has passed":       func(*rig, string) { time.Sleep(24 * time.Hour) },
	} {
		onBoth(t, name, func(t *testing.T, r *rig) {
			c := r.ask("", yes).is(working, false).conversation()
			time.Sleep(time.Minute)
			meanwhile(r, c)
			got := r.ask(c, yes).is(working, false)
			got.lacks("only once")
			h.Equal(t, "times said", strings.Count(r.said(c), yes), 2)
			h.Equal(t, "replies given", strings.Count(got.text+r.collect(c), `You said: "`+yes), 2)
		})
	}
	onBoth(t, "also when they open a conversation", func(t *testing.T, r *rig) {
		first := r.ask("", yes).conversation()
		time.Sleep(24 * time.Hour)
		h.Equal(t, "the same conversation", r.ask("", yes).is(working, false).conversation() == first, false)
	})
}

func TestAFailedReadAfterAnAnswerLeavesNothingToWaitFor(t *testing.T) {
	// The transport tries a read again by itself, so it may take more than one failure to reach the engine.
	for _, failures := range []int32{1, 2, 3} {
		onBoth(t, fmt.Sprint(failures), func(t *testing.T, r *rig) {
			c := r.ask("", "question text Name?").conversation()
			question := r.last(c).Blocks[1].QuestionID
			var left atomic.Int32
			failReads := func(w http.ResponseWriter, _ *http.Request, m rpc.Message) bool {
				if m.Tool() == "answer_question" {
					left.Store(failures)
				}
				fails := m.Tool() == "read_conversation" && left.Add(-1) >= 0
				if fails {
					w.WriteHeader(http.StatusBadGateway)
				}
				return fails
			}
			r.intercept.Store(&failReads)
			began := time.Now()
			news := r.call("answer_question", "conversationId", c, "questionId", question, "text", "Bo").text + r.collect(c)
			h.Equal(t, "times that the follow-up is in "+news, strings.Count(news, `You said: "My answer: Bo"`), 1)
			h.Equal(t, "soon", time.Since(began) < 10*time.Second, true)
		})
	}
}

func TestAWaitLastsUntilDeferredWorkHasEnded(t *testing.T) {
	for text, result := range map[string]string{
		"background 30s report":             `You said: "background 30s report"`,
		"background 30s see /home/me/a.txt": `You said: "background 30s see /home/me/a.txt"`,
		"/background slow 30s report":       `You said: "slow 30s report"`,
		"dispatch 30s approval":             "Task task_1 finished",
	} {
		for _, unrelated := range []bool{false, true} {
			as(t, fmt.Sprint(text, " ", unrelated), "claude-ai", nil, func(t *testing.T, r *rig) {
				c := r.ask("", text).conversation()
				if unrelated {
					time.AfterFunc(5*time.Second, func() { r.practice.HostSays(c, "backup finished") })
				}
				news := r.collect(c)
				h.Equal(t, "times that the result is in "+news, strings.Count(news, result), 1)
				h.Equal(t, "the other message", strings.Contains(news, "backup finished"), unrelated)
			})
		}
	}
}

func TestWorkThatCannotBeSeenIsNotSaidToRun(t *testing.T) {
	for _, listed := range []bool{true, false} {
		as(t, fmt.Sprint("listed=", listed), "claude-ai", nil, func(t *testing.T, r *rig) {
			if !listed {
				r.onREST(onlyMCP)
			}
			c := r.ask("", "/background slow 2m report").conversation()
			text := r.wait(c).is(working, false).text
			h.Equal(t, "said to run, in "+text, strings.Contains(text, "Clark is still working"), listed)
			h.Equal(t, "said to be in doubt", strings.Contains(text, "refused"), !listed)
			h.Contains(t, r.collect(c), `You said: "slow 2m report"`)
		})
	}
}

func TestLargeAnswersThatAreNotResultsHoldNothingUp(t *testing.T) {
	large := strings.Repeat("x", 2<<20)
	for shape, member := range map[string]string{
		"text": `"result":"` + large + `"`, "error": `"error":{"code":-32603,"message":"` + large + `"}`,
	} {
		for _, tool := range []string{"ask_clark", "read_conversation", "list_conversations", "stop_reply"} {
			as(t, shape+" from "+tool, "claude-ai", nil, func(t *testing.T, r *rig) {
				r.on(tool, func(w http.ResponseWriter, _ *http.Request, m rpc.Message) {
					h.Answer(w, []byte(`{"jsonrpc":"2.0","id":`+string(m.ID)+`,`+member+`}`))
				})
				for range 3 {
					switch c := r.practice.Seed("", 2); tool {
					case "ask_clark":
						r.ask(c, "hi")
					case "list_conversations":
						r.call(tool)
					default:
						r.call(tool, "conversationId", c)
					}
				}
				r.intercept.Store(nil)
				h.Equal(t, "a large reply", len(r.ask("", "big 2000000").is("model", false).field("reply")) >= 2_000_000, true)
			})
		}
	}
}

func TestARepeatJoins(t *testing.T) {
	withQueue(t, "at once after it was steered", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 100s theirs").conversation()
		r.connect("claude-ai")
		r.ask(c, "pay").is("steered", false)
		r.ask(c, "pay").is("steered", false, "only once")
		h.Equal(t, "said", r.said(c), "slow 100s theirs|pay")
	})
	for _, named := range []bool{true, false} {
		withQueue(t, fmt.Sprint("although someone wrote while its turn ran, named=", named), func(t *testing.T, r *rig) {
			time.AfterFunc(time.Second, func() { r.practice.PersonSays(r.practice.ConversationIDs()[0], "mine") })
			c := r.ask("", "slow 50s pay").is(working, false).conversation()
			time.Sleep(time.Minute)
			r.ask(map[bool]string{true: c}[named], "slow 50s pay").is("model", false, `You said: "slow 50s pay`, "only once")
			h.Equal(t, "said", r.said(c), "slow 50s pay|mine")
		})
	}
	onBoth(t, "if it was written while the first call was open, whoever has written since", func(t *testing.T, r *rig) {
		cuts["silent"](r)
		c := r.practice.Seed("", 0)
		r.begin("ask_clark", "text", "slow 35s pay", "conversationId", c)
		time.Sleep(40 * time.Second)
		r.practice.PersonSays(c, "mine")
		r.begin("ask_clark", "text", "slow 35s pay", "conversationId", c)
		r.result().is(working, false)
		r.result().is("model", false, "You said", "only once")
		h.Equal(t, "said", r.said(c), "slow 35s pay|mine")
	})
	onBoth(t, "if it was written while the reply was being read", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.on("read_conversation", func(w http.ResponseWriter, request *http.Request, _ rpc.Message) {
			h.Pause(request, 4*time.Second)
			r.practice.ServeHTTP(w, request)
		})
		r.begin("ask_clark", "text", "approval pay", "conversationId", c) // a card is read from the log
		time.Sleep(10 * time.Second)
		r.begin("ask_clark", "text", "approval pay", "conversationId", c)
		h.Equal(t, "the first was still open", r.result().At > 10*time.Second, true)
		r.result().is("model", false, "only once")
		h.Equal(t, "said", r.said(c), "approval pay")
	})
}

func TestASteeredMessageOnASilentConnectionGetsTheSharedReply(t *testing.T) {
	withQueue(t, "from the log", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 60s theirs").conversation()
		r.connect("claude-ai")
		silence := func(_ http.ResponseWriter, request *http.Request, _ rpc.Message) bool {
			streamed := strings.HasSuffix(request.URL.Path, "/stream")
			if streamed {
				r.practice.ServeHTTP(httptest.NewRecorder(), request)
				h.Pause(request, time.Hour)
			}
			return streamed
		}
		r.intercept.Store(&silence)
		r.ask(c, "ours").is("model", false, `You added: "ours"`, "inferred")
	})
}

func TestALossIsToldOnceWhateverFollows(t *testing.T) {
	as(t, "such as a backlog", "claude-ai", nil, func(t *testing.T, r *rig) {
		time.AfterFunc(time.Second, func() { r.node.Down(); r.practice.Restart() })
		time.AfterFunc(5*time.Second, r.node.Up)
		c := r.ask("", "slow 150s pay").is("lost", true).conversation()
		r.hostSaysMany(c, 500)
		r.wait(c).is("new-messages", false)
	})
}

func TestOtherStampsAndALeftoverMisleadOnlyOnce(t *testing.T) {
	h.Fake(t, "", func(t *testing.T) {
		r := newRig(t, sandbox.Options{RestampReplies: true})
		r.connect("claude-ai")
		c := r.practice.Seed("", 0)
		r.practice.PersonHangsUp(c, "and then")
		r.ask(c, "one").is("model", false, `"one"`)
		for _, text := range []string{"two", "three"} {
			got := r.ask(c, text).is("model", false, text)
			h.Equal(t, "the rest", got.also()+got.unread(), "")
		}
	})
}

func TestAMessageThatWasCancelledInTheQueue(t *testing.T) {
	cancelled := func(r *rig) (c string) {
		c = r.practice.Seed("", 2)
		r.practice.PersonSays(c, "slow 20s theirs")
		id := r.begin("ask_clark", "text", "drip 10s ours", "conversationId", c)
		time.Sleep(3 * time.Second)
		r.Send(h.Cancel(id, "user cancelled"))
		time.Sleep(3 * time.Second)
		return c
	}
	withQueue(t, "takes no correction with it when it is stopped", func(t *testing.T, r *rig) {
		c := cancelled(r)
		r.ask(c, "I meant this").is("", true, "not sent", "queued", "would end that other turn")
		r.collect(c)
		r.ask(c, "I meant this").is("model", false, `You said: "I meant this"`)
		h.Equal(t, "replies", r.replies(c), "2 whole, 1 cut off")
	})
	withQueue(t, "runs after all if it is asked again", func(t *testing.T, r *rig) {
		c := cancelled(r)
		r.ask(c, "drip 10s ours").is("model", false, "only once")
		h.Equal(t, "replies", r.replies(c), "2 whole, 0 cut off")
	})
}

func TestWordsThatWereSteeredInAndAnsweredAreNewAfterARestart(t *testing.T) {
	withQueue(t, "", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 60s theirs").conversation()
		r.connect("claude-ai")
		r.ask(c, "any news?").is("steered", false)
		time.Sleep(24 * time.Hour)
		r.connect("claude-ai")
		r.ask(c, "any news?").is("model", false, `You said: "any news?"`)
	})
}

func TestACrashEndsTheWaitForClarkToCarryOn(t *testing.T) {
	for tunnel, want := range map[bool]string{false: "no-reply", true: working} {
		as(t, want, "claude-ai", func(r *rig) { r.node.Tunnel = tunnel }, func(t *testing.T, r *rig) {
			c := r.ask("", "approval deploy").conversation()
			r.practice.PersonApproves(c, "slow 1h")
			r.wait(c).is("new-messages", false)
			time.AfterFunc(5*time.Second, func() { r.node.Down(); r.practice.Restart() })
			time.AfterFunc(9*time.Second, r.node.Up)
			r.wait(c).is(want, false)
		})
	}
}

func TestBackgroundWorkIsWaitedForOnce(t *testing.T) {
	as(t, "by a client that has restarted", "claude-ai", nil, func(t *testing.T, r *rig) {
		c := r.ask("", "/background slow 30s report").conversation()
		r.connect("claude-ai")
		h.Equal(t, "results", strings.Count(r.collect(c), `You said: "slow 30s report"`), 1)
	})
	onBoth(t, "and not after its result has come with a later reply", func(t *testing.T, r *rig) {
		c := r.ask("", "background 30s report").conversation()
		time.Sleep(time.Minute)
		got := r.ask(c, "hi").is("model", false)
		h.Contains(t, got.also(), `You said: "background 30s report"`)
		got.lacks("More is to come")
	})
}

func TestACrashIsNoticedWhileNoCallIsOpen(t *testing.T) {
	for _, away := range []time.Duration{100 * time.Millisecond, 3 * time.Second, 20 * time.Second} {
		onBoth(t, away.String(), func(_ *testing.T, r *rig) {
			c := r.ask("", "slow 1h pay").is(working, false).conversation()
			time.Sleep(2 * time.Second)
			r.node.Down()
			r.practice.Restart()
			time.Sleep(away)
			r.node.Up()
			time.Sleep(time.Minute)
			r.wait(c).is("lost", true, "went down")
		})
	}
}

func TestAnOpenMessageFromBeforeARestartIsNotSentAgain(t *testing.T) {
	withQueue(t, "after other words", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 5m pay").conversation()
		r.connect("claude-ai")
		r.ask(c, "are you there?").is("steered", false)
		r.ask(c, "slow 5m pay").is("", true, "this very message")
		h.Equal(t, "replies given", strings.Count(r.collect(c), `You said: "slow 5m pay"`), 1)
		h.Equal(t, "said", r.said(c), "slow 5m pay|are you there?")
	})
	withQueue(t, "but other words are, although it holds [redacted]", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 5m mail [redacted] now").conversation()
		r.connect("claude-ai")
		r.ask(c, "slow 5m mail nobody").is("steered", false)
	})
}

func TestAMessageThatHoldsOurTokenIsFoundInTheLog(t *testing.T) {
	onBoth(t, "", func(_ *testing.T, r *rig) {
		time.AfterFunc(time.Second, r.node.Cut)
		r.ask("", "slow 20s is "+h.Token+" mine?").is("model", false, "[redacted]")
	})
}

func TestALaterReplyDoesNotEndATurnThatMovedToAFallbackModel(t *testing.T) {
	for name, cutAt := range map[string]time.Duration{"its request is open": time.Hour, "its request breaks afterwards": 50 * time.Second} {
		withQueue(t, name, func(t *testing.T, r *rig) {
			c := r.practice.Seed("", 0)
			time.AfterFunc(time.Second, func() { r.practice.PersonSays(c, "mine") })
			defer time.AfterFunc(cutAt, r.node.Cut).Stop()
			r.ask(c, "slow 5s fallback 70s").is(working, false)
			h.Equal(t, "replies so far", r.replies(c), "1 whole, 0 cut off")
			r.wait(c).is("model", false, "You said")
		})
	}
}

func TestANodeTooOldToQueueGetsNoSecondMessage(t *testing.T) {
	h.Fake(t, "unless the first was lost in a crash", func(t *testing.T) {
		r := newRig(t, sandbox.Options{NoQueue: true})
		r.connect("claude-ai")
		c := r.practice.Seed("", 2)
		time.AfterFunc(5*time.Second, func() {
			r.node.Down()
			r.practice.Restart()
		})
		time.AfterFunc(10*time.Second, r.node.Up)
		r.ask(c, "slow 1m pay").is("lost", true, "went down")
		r.ask(c, "ours").is("model", false, `You said: "ours"`)
	})
	h.Fake(t, "", func(t *testing.T) {
		r := newRig(t, sandbox.Options{NoQueue: true})
		r.connect("claude-ai")
		c := r.practice.Seed("", 0)
		r.practice.PersonSays(c, "slow 1m theirs")
		r.ask(c, "ours").is("", true, "not sent", "too old", "wait_for_reply", "stop_reply")
		time.Sleep(2 * time.Minute)
		r.ask(c, "ours").is("model", false, `You said: "ours"`)
		h.Equal(t, "replies", r.replies(c), "2 whole, 0 cut off")
	})
}

func TestARateLimitIsNotAClosedRoute(t *testing.T) {
	withQueue(t, "for a message", func(_ *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.practice.PersonHangsUp(c, "left over")
		r.onREST(func(w http.ResponseWriter, _ *http.Request) bool {
			w.WriteHeader(http.StatusTooManyRequests)
			return true
		})
		r.ask(c, "ours").is("", true, "429").lacks("does not pass")
	})
}

// limitFirstAsk has a rate limit turn the first ask_clark back for ten seconds.
func (r *rig) limitFirstAsk() {
	r.on("ask_clark", func(w http.ResponseWriter, _ *http.Request, _ rpc.Message) {
		r.intercept.Store(nil)
		w.Header().Set("Retry-After", "10")
		w.WriteHeader(http.StatusTooManyRequests)
	})
}

func TestWhatHappensDuringARateLimit(t *testing.T) {
	withQueue(t, "a turn that begins is not cut off", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.limitFirstAsk()
		time.AfterFunc(time.Second, func() { r.practice.PersonSays(c, "slow 20s theirs") })
		r.ask(c, "ours").is("model", false, `You said: "ours"`)
		h.Equal(t, "replies", r.replies(c), "2 whole, 0 cut off")
	})
	h.Fake(t, "nor on a node too old to queue, which an empty conversation does not show", func(t *testing.T) {
		r := newRig(t, sandbox.Options{NoQueue: true})
		r.connect("claude-ai")
		c := r.practice.Seed("", 0)
		r.limitFirstAsk()
		time.AfterFunc(time.Second, func() { r.practice.PersonSays(c, "slow 20s theirs") })
		r.ask(c, "ours").is("", true, "not sent", "too old")
		time.Sleep(time.Minute)
		h.Equal(t, "replies", r.replies(c), "1 whole, 0 cut off")
	})
	h.Fake(t, "nor during a later wait, where the message cannot be queued", func(t *testing.T) {
		r := newRig(t, sandbox.Options{NoQueue: true})
		r.connect("claude-ai")
		c := r.practice.Seed("", 2)
		r.on("ask_clark", func(w http.ResponseWriter, _ *http.Request, _ rpc.Message) {
			w.Header().Set("Retry-After", "3")
			w.WriteHeader(http.StatusTooManyRequests)
		})
		time.AfterFunc(5*time.Second, func() {
			r.practice.PersonSays(c, "slow 20s theirs")
			r.intercept.Store(nil)
		})
		r.ask(c, "ours").is("", true, "not sent", "too old")
		h.Equal(t, "running", r.practice.Running(c), "slow 20s theirs")
	})
	for _, narrow := range []bool{false, true} {
		withQueue(t, fmt.Sprint("one request a second is enough, narrow=", narrow), func(_ *testing.T, r *rig) {
			var next atomic.Int64
			limit := func(w http.ResponseWriter, request *http.Request, _ rpc.Message) bool {
				if narrow && request.URL.Path != "/mcp" {
					return onlyMCP(w, request)
				}
				now := time.Now()
				if now.UnixNano() < next.Load() {
					w.WriteHeader(http.StatusTooManyRequests)
					return true
				}
				next.Store(now.Add(time.Second).UnixNano())
				return false
			}
			time.Sleep(time.Second)
			r.intercept.Store(&limit)
			r.ask(r.practice.Seed("", 0), "ours").is("model", false, `You said: "ours"`)
		})
	}
	withQueue(t, "a restart is no evidence about the message", func(_ *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.limitFirstAsk()
		time.AfterFunc(9*time.Second, r.node.Down)
		time.AfterFunc(12*time.Second, r.node.Up)
		r.ask(c, "slow 1m pay").is(working, false)
		r.wait(c).is("model", false, "You said")
	})
}

func TestAStopEndsTheWaitForAMessageThatWasSteered(t *testing.T) {
	withQueue(t, "before a restart", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 1h first").conversation()
		r.connect("claude-ai")
		r.ask(c, "and this").is("steered", false)
		r.connect("claude-ai")
		r.wait(c).is(working, false)
		r.call("stop_reply", "conversationId", c)
		r.wait(c).is("lost", true, "no longer working")
	})
}

func TestACrashIsNoticedSoonAfterARequestBroke(t *testing.T) {
	onBoth(t, "", func(_ *testing.T, r *rig) {
		c := r.ask("", "slow 1h pay").conversation()
		r.node.Cut()
		time.Sleep(100 * time.Millisecond)
		r.node.Down()
		r.practice.Restart()
		time.Sleep(3 * time.Second)
		r.node.Up()
		r.wait(c).is("lost", true, "went down")
	})
}

func TestTheSameWordsAsAnotherWindowsLaterMessageAreSent(t *testing.T) {
	withQueue(t, "", func(t *testing.T, r *rig) {
		c := r.ask("", "hi").conversation()
		first := r.Session
		r.connect("claude-ai")
		r.ask(c, "slow 5m yes")
		r.Session = first
		r.ask(c, "slow 5m yes").is("steered", false)
	})
}
