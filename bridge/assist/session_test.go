package assist_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/wire/rpc"
)

// The tests here are about what a session remembers of its client: whose message is whose, and what has been told.

func ownOnly(r *rig) { r.bridge.Filter.Deny = []string{"read_conversation"} }

func (r *rig) refuse(tool, text string) {
	r.on(tool, func(w http.ResponseWriter, _ *http.Request, m rpc.Message) {
		h.Answer(w, rpc.Success(m.ID, []byte(`{"isError":true,"content":[{"type":"text","text":"`+text+`"}]}`)))
	})
}

func TestWhatCountsAsARepeat(t *testing.T) {
	onBoth(t, "not the same words after Esc", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.begin("ask_clark", "text", "slow 20s pay", "conversationId", c)
		h.Equal(t, "stopped", r.cancelAfter(3*time.Second, "user cancelled"), true)
		r.ask(c, "slow 20s pay").is("model", false, "You said").lacks("only once")
		h.Equal(t, "replies", r.replies(c), "1 whole, 1 cut off")
	})
	as(t, "not the person's same words", "claude-ai", nil, func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.practice.PersonSays(c, "slow 20s pay")
		r.ask(c, "slow 20s pay").is("model", false, "You said")
		h.Equal(t, "replies", r.replies(c), "2 whole, 0 cut off")
	})
	onBoth(t, "background work whose answer was lost, whoever has written since", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.on("ask_clark", func(_ http.ResponseWriter, request *http.Request, _ rpc.Message) {
			r.practice.ServeHTTP(httptest.NewRecorder(), request)
			r.practice.PersonSays(c, "mine")
			panic(http.ErrAbortHandler)
		})
		r.ask(c, "background 30s pay").is("lost", true)
		r.cancelAfter(time.Second, "Request timed out")
		r.ask(c, "background 30s pay").is("lost", true, "only once")
		h.Equal(t, "sent", len(r.node.Posts("ask_clark")), 1)
	})
	onBoth(t, "background work whose result timed out, whoever has written since", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.ask(c, "background 1h pay")
		r.cancelAfter(time.Second, "Request timed out")
		r.practice.PersonSays(c, "mine")
		r.ask(c, "background 1h pay").is("background", false, "only once")
		h.Equal(t, "sent", len(r.node.Posts("ask_clark")), 1)
	})
	onBoth(t, "a message that a later reply shows to be lost", func(t *testing.T, r *rig) {
		r.node.Tunnel = true
		r.connect("claude-ai")
		time.AfterFunc(5*time.Second, r.practice.Restart)
		c := r.ask("", "slow 100s pay").is(working, false).conversation()
		r.practice.PersonSays(c, "mine")
		time.Sleep(time.Second)
		r.ask(c, "slow 100s pay").is("lost", true, "only once")
		h.Equal(t, "said", r.said(c), "slow 100s pay|mine")
	})
	onBoth(t, "for a full five minutes after a reply that only the log showed", func(t *testing.T, r *rig) {
		cuts["silent"](r)
		c, began := r.practice.Seed("", 0), time.Now()
		r.ask(c, "slow 89s pay").is(working, false)
		time.Sleep(89*time.Second + 299*time.Second - time.Since(began))
		r.ask(c, "slow 89s pay").is("model", false, "only once")
	})
	as(t, "an ask whose form's answer was refused", "claude-code", takesForms, func(t *testing.T, r *rig) {
		request := r.form("question confirm Sure?")
		r.refuse("answer_question", "QUESTION_CLOSED: answered")
		r.respond(request, `"result":{"action":"accept","content":{"answer":"yes"}}`)
		r.result()
		r.cancelAfter(time.Second, "Request timed out")
		r.ask("", "question confirm Sure?")
		h.Equal(t, "sent", len(r.node.Posts("ask_clark")), 1)
	})
	as(t, "the answer that the person gave in a form", "goose-cli", takesForms, func(t *testing.T, r *rig) {
		r.respond(r.form("question text Which?"), `"result":{"action":"accept","content":{"answer":"slow 5m teal"}}`)
		c := r.result().is(working, false).conversation()
		question := r.practice.Messages(c)[1].Blocks[1].QuestionID
		r.call("answer_question", "conversationId", c, "questionId", question, "text", "slow 5m teal").is("model", false, "only once")
		h.Equal(t, "sent", len(r.node.Posts("answer_question")), 1)
	})
}

func TestWhatIsToldAgain(t *testing.T) {
	onBoth(t, "a loss, if the result that told of it timed out", func(t *testing.T, r *rig) {
		time.AfterFunc(5*time.Second, r.practice.Restart)
		c := r.ask("", "slow 100s pay").is(working, false).conversation()
		r.practice.PersonSays(c, "mine") // its reply shows that ours will get none
		time.Sleep(time.Second)
		h.Contains(t, r.ask(c, "slow 1h other words").is(working, false).text, `"slow 100s pay" got no reply`)
		r.cancelAfter(time.Second, "Request timed out")
		h.Contains(t, r.wait(c).text, `"slow 100s pay" got no reply`)
	})
	onBoth(t, "a warning, if the result that held it timed out", func(t *testing.T, r *rig) {
		c := r.ask("", "fallback").conversation()
		r.ask(c, "slow 1h next").is(working, false, "earlier reply")
		r.cancelAfter(time.Second, "Request timed out")
		r.wait(c).is(working, false, "earlier reply")
		r.wait(c).lacks("earlier reply")
	})
	as(t, "a warning that came before a form", "claude-code", takesForms, func(t *testing.T, r *rig) {
		c := r.ask("", "fallback").conversation()
		r.begin("ask_clark", "text", "question confirm Sure?", "conversationId", c)
		r.respond(r.Next(), `"result":{"action":"accept","content":{"answer":"yes"}}`)
		r.result().is("model", false, "earlier reply")
	})
	withQueue(t, "not the warning of a reply that came by the stream", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.practice.PersonHangsUp(c, "left over")
		r.on("read_conversation", func(w http.ResponseWriter, request *http.Request, _ rpc.Message) {
			if len(r.practice.Messages(c)) > 1 {
				h.Pause(request, 2*time.Second) // too slow for the read that follows a turn
			}
			r.practice.ServeHTTP(w, request)
		})
		h.Contains(t, r.ask(c, "fallback").field("reply"), "[note]")
		r.ask(c, "next").lacks("earlier reply")
	})
	onBoth(t, "not what was read while a cancelled call tried to stop its turn", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.on("ask_clark", func(_ http.ResponseWriter, request *http.Request, _ rpc.Message) { <-request.Context().Done() })
		r.ask(c, "pay").is(working, false)
		r.practice.HostSays(c, "backup finished")
		r.begin("wait_for_reply", "conversationId", c)
		r.cancelAfter(time.Second, "user cancelled")
		time.Sleep(2 * time.Second)
		h.Contains(t, r.call("read_conversation", "conversationId", c).text, "backup finished")
		time.Sleep(time.Minute)
		r.wait(c).lacks("backup finished")
	})
	onBoth(t, "not a reply that was read, when a later wait for it times out", func(t *testing.T, r *rig) {
		c := r.ask("", "first").conversation()
		r.cancelAfter(time.Second, "Request timed out")
		h.Contains(t, r.call("read_conversation", "conversationId", c).text, `You said: "first"`)
		r.on("read_conversation", func(w http.ResponseWriter, request *http.Request, _ rpc.Message) {
			h.Pause(request, 400*time.Millisecond)
			r.practice.ServeHTTP(w, request)
		})
		r.begin("wait_for_reply", "conversationId", c)
		r.cancelAfter(100*time.Millisecond, "Request timed out")
		r.ask(c, "second").lacks(`You said: "first"`)
	})
	onBoth(t, "not the history of a conversation in which the client has only stopped a reply", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 4)
		r.call("stop_reply", "conversationId", c)
		r.refuse("read_conversation", "FORBIDDEN: no")
		h.Equal(t, "unread", r.wait(c).unread(), "")
	})
}

func TestWhenAWaitEnds(t *testing.T) {
	soon := func(t *testing.T, began time.Time) {
		t.Helper()
		h.Equal(t, "within 10 s", time.Since(began) < 10*time.Second, true)
	}
	as(t, "at a task's note, although more is to come", "claude-ai", nil, func(t *testing.T, r *rig) {
		c := r.ask("", "dispatch 1h").conversation()
		time.AfterFunc(time.Second, func() { r.practice.HostSays(c, "task_1 waits for approval") })
		defer soon(t, time.Now())
		r.wait(c).is("new-messages", false, "More is to come")
	})
	onBoth(t, "at once, if only someone else's message has no reply", func(t *testing.T, r *rig) {
		c := r.ask("", "hi").conversation()
		r.practice.PersonSays(c, "slow 1h mine")
		defer soon(t, time.Now())
		r.wait(c).is("no-reply", false, "someone else")
	})
	as(t, "at any message from the host, which may be a result", "claude-code", nil, func(t *testing.T, r *rig) {
		c := r.ask("", "background 5m ours").conversation()
		time.AfterFunc(time.Second, func() { r.practice.HostSays(c, "backup finished") })
		h.Contains(t, r.wait(c).text, "backup finished", "More is to come")
		h.Contains(t, r.wait(c).text, `You said: "background 5m ours"`)
	})
	as(t, "not at a leftover message, while work from before a restart runs", "claude-code", nil, func(t *testing.T, r *rig) {
		c := r.ask("", "background 5m ours").conversation()
		r.practice.PersonHangsUp(c, "left over")
		r.connect("claude-code")
		h.Contains(t, r.wait(c).text, `You said: "background 5m ours"`)
	})
	as(t, "after ten minutes, for a client that sets no limit", "claude-code", nil, func(t *testing.T, r *rig) {
		c, began := r.ask("", "dispatch 15m").conversation(), time.Now()
		r.wait(c).is(working, false)
		h.Equal(t, "waited", time.Since(began).Round(time.Minute), 10*time.Minute)
	})
	withEntry(t, "at the result, for one that allows an hour", "claude-ai", time.Hour, func(t *testing.T, r *rig) {
		h.Contains(t, r.wait(r.ask("", "dispatch 15m").conversation()).text, "Task task_1 finished")
	})
	as(t, "at once, if the notices cannot be read", "claude-ai", nil, func(t *testing.T, r *rig) {
		c := r.ask("", "background 1s").conversation()
		r.on("read_inbox", func(w http.ResponseWriter, _ *http.Request, _ rpc.Message) { w.WriteHeader(http.StatusUnauthorized) })
		defer soon(t, time.Now())
		r.wait(c)
	})
	as(t, "with the cause, if reading is refused meanwhile", "claude-ai", nil, func(t *testing.T, r *rig) {
		c := r.ask("", "background 5m").conversation()
		time.AfterFunc(5*time.Second, func() {
			r.on("read_conversation", func(w http.ResponseWriter, _ *http.Request, _ rpc.Message) { w.WriteHeader(http.StatusUnauthorized) })
		})
		h.Contains(t, r.wait(c).field("cause"), "401")
	})
}

func TestNothingIsReadOnceATurnHasEnded(t *testing.T) {
	onBoth(t, "", func(t *testing.T, r *rig) {
		r.ask("", "hi")
		posts := len(r.node.Posts())
		time.Sleep(time.Hour)
		h.Equal(t, "requests", len(r.node.Posts()), posts)
	})
}

func TestOtherWordsWhileOursRuns(t *testing.T) {
	withQueue(t, "are not said to be queued because someone waits behind it", func(_ *testing.T, r *rig) {
		c := r.ask("", "slow 1h ours").conversation()
		r.practice.PersonSays(c, "mine")
		r.ask(c, "other words").is("", true, "still working on the previous").lacks("queued")
	})
	withQueue(t, "are, if it waits behind someone, although the log cannot be read", func(_ *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.practice.PersonSays(c, "slow 1h mine")
		time.AfterFunc(time.Second, func() { r.refuse("read_conversation", "FORBIDDEN: no") })
		r.ask(c, "ours").is(working, false)
		r.ask(c, "other words").is("", true, "queued")
	})
}

func TestEscOnAWait(t *testing.T) {
	onBoth(t, "stops no turn from before a restart, which may be another window's", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 1h theirs").conversation()
		r.connect("claude-ai")
		r.begin("wait_for_reply", "conversationId", c)
		h.Equal(t, "stopped", r.cancelAfter(3*time.Second, "user cancelled"), false)
	})
	onBoth(t, "stops ours once the log can be read again", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 1h ours").conversation()
		r.begin("wait_for_reply", "conversationId", c)
		time.Sleep(3 * time.Second)
		r.on("read_conversation", func(w http.ResponseWriter, _ *http.Request, _ rpc.Message) {
			w.WriteHeader(http.StatusInternalServerError)
		})
		time.AfterFunc(3*time.Second, func() { r.intercept.Store(nil) })
		r.cancelAfter(0, "user cancelled")
		time.Sleep(time.Minute)
		h.Equal(t, "replies", r.replies(c), "0 whole, 1 cut off")
	})
}

func TestWhileTheLogCannotBeRead(t *testing.T) {
	onBoth(t, "a repeat joins", func(_ *testing.T, r *rig) {
		c := r.ask("", "slow 60s pay").conversation()
		r.refuse("read_conversation", "FORBIDDEN: no")
		r.ask(c, "slow 60s pay").is("model", false, "only once")
	})
	onBoth(t, "the same words after a reply that was read get no stale reply", func(_ *testing.T, r *rig) {
		c := r.ask("", "yes").conversation()
		r.cancelAfter(time.Second, "Request timed out")
		r.call("read_conversation", "conversationId", c)
		r.refuse("read_conversation", "FORBIDDEN: no")
		r.ask(c, "yes").is("", true, "FORBIDDEN").lacks("only once")
	})
	onBoth(t, "news that it refuses for good is counted", func(t *testing.T, r *rig) {
		c := r.ask("", "hi").conversation()
		r.practice.HostSays(c, "backup finished")
		r.on("ask_clark", func(w http.ResponseWriter, request *http.Request, _ rpc.Message) {
			r.refuse("read_conversation", "FORBIDDEN: no")
			r.practice.ServeHTTP(w, request)
		})
		h.Equal(t, "unread", r.ask(c, "next").unread(), `{"count":1,"after":2}`)
	})
}

func TestTheReplyThatIsRepeatedIsOurs(t *testing.T) {
	onBoth(t, "", func(t *testing.T, r *rig) {
		c := r.ask("", "ours").conversation()
		r.practice.PersonSays(c, "mine")
		time.Sleep(time.Second)
		h.Contains(t, r.wait(c).field("alreadyDelivered"), `You said: "ours"`)
	})
}

func TestAClientThatMayNotReadConversations(t *testing.T) {
	as(t, "is not told how much others wrote", "claude-ai", ownOnly, func(t *testing.T, r *rig) {
		c := r.ask("", "hi").conversation()
		r.practice.PersonSays(c, "mine")
		time.Sleep(time.Second)
		h.Equal(t, "unread", r.ask(c, "again").unread(), "")
	})
	for _, ours := range []bool{true, false} {
		as(t, "sees Clark carry on only from its own message", "claude-ai", ownOnly, func(t *testing.T, r *rig) {
			c := r.ask("", "hi").conversation()
			if ours {
				r.ask(c, "approval deploy")
			} else {
				r.practice.PersonSays(c, "approval deploy")
			}
			time.Sleep(time.Second)
			r.practice.PersonApproves(c, "")
			time.Sleep(time.Second)
			h.Equal(t, "given", strings.Contains(r.wait(c).text, "Approved: deploy"), ours)
		})
	}
}

func TestAServerThatShowsNoLog(t *testing.T) {
	onBoth(t, "still gives a reply that has a card", func(_ *testing.T, r *rig) {
		r.on("read_conversation", func(w http.ResponseWriter, _ *http.Request, m rpc.Message) {
			h.Answer(w, []byte(`{"jsonrpc":"2.0","id":`+string(m.ID)+`,"error":{"code":-32602,"message":"no such tool"}}`))
		})
		r.ask(r.practice.Seed("", 0), "question confirm Sure?").is("model", false, "Sure?")
	})
}

func TestWorkThatRanBeforeOurMessageIsNotOurs(t *testing.T) {
	for name, send := range map[string]func(r *rig, c string){
		"a command": func(r *rig, c string) { r.ask(c, "/model") },
		"a refusal": func(r *rig, c string) { r.ask(c, "refuse").is("background-refused", true) },
		"a message that never arrived": func(r *rig, c string) {
			r.on("ask_clark", func(http.ResponseWriter, *http.Request, rpc.Message) { panic(http.ErrAbortHandler) })
			r.ask(c, "hello").is("lost", true)
		},
		"work that ends first": func(r *rig, c string) {
			r.ask(c, "background 2s ours")
			r.wait(c).is("new-messages", false)
		},
	} {
		as(t, name, "claude-ai", ownOnly, func(_ *testing.T, r *rig) {
			c := r.practice.Seed("", 0)
			r.practice.PersonSays(c, "task 30s private")
			time.Sleep(time.Second)
			send(r, c)
			time.Sleep(time.Minute)
			r.wait(c).is("no-reply", false).lacks("private")
		})
	}
}

func TestAWaitSaysWhichMessageItIsAbout(t *testing.T) {
	withQueue(t, "one that was cancelled before it left", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.limitFirstAsk()
		r.begin("ask_clark", "text", "pay", "conversationId", c)
		r.cancelAfter(time.Second, "user cancelled")
		time.Sleep(time.Minute)
		r.wait(c).is("", true, "not sent", "cancelled")
		h.Equal(t, "said", r.said(c), "")
	})
	withQueue(t, "an earlier one that was lost, while the latest runs", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 10m first").is(working, false).conversation()
		r.connect("claude-ai")
		r.onREST(func(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) })
		r.begin("ask_clark", "text", "dropped", "conversationId", c)
		r.cancelAfter(100*time.Millisecond, "Connection closed")
		r.intercept.Store(nil)
		r.ask(c, "and this").is("steered", false)
		got := r.wait(c)
		got.lacks("Send the message again")
		h.Contains(t, got.text, `Your earlier message "dropped" got no reply`, "background work", "may have run")
	})
	withQueue(t, "an earlier one, whose end the client missed", func(_ *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.ask(c, "refuse this")
		r.cancelAfter(time.Second, "Request timed out")
		r.ask(c, "pay")
		r.cancelAfter(time.Second, "Request timed out")
		r.call("read_conversation", "conversationId", c, "last", "1")
		r.wait(c).is("background-refused", true, `earlier message "refuse this"`)
	})
}

func TestTheCommandOfAnEarlierApprovalIsNotOurs(t *testing.T) {
	as(t, "", "claude-ai", ownOnly, func(_ *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.practice.PersonSays(c, "approval 5s runs 1m")
		time.Sleep(time.Second)
		r.ask(c, "slow 10s ours").is("model", false)
		time.Sleep(2 * time.Minute)
		r.wait(c).lacks("removed 12 files")
	})
}

func TestAQuestionThatExpiresDoesNotShowThatOurAnswerArrived(t *testing.T) {
	withQueue(t, "", func(_ *testing.T, r *rig) {
		c := r.ask("", "question text Who?").conversation()
		first := r.Session
		r.on("answer_question", func(http.ResponseWriter, *http.Request, rpc.Message) { panic(http.ErrAbortHandler) })
		r.begin("answer_question", "conversationId", c, "questionId", "question_1", "text", "Bo")
		r.cancelAfter(100*time.Millisecond, "Connection closed")
		time.Sleep(20 * time.Minute)
		r.connect("claude-ai")
		r.call("read_inbox")
		r.ask(c, "another client's").is("model", false)
		r.Session = first
		r.wait(c).is("lost", true).lacks("another client's")
	})
}

func TestAStoredMessageIsNotTakenForAnother(t *testing.T) {
	withQueue(t, "a reply that comes after a backlog and a later turn's", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		time.AfterFunc(time.Second, r.node.Cut)
		r.ask(c, "slow 50s fallback 40s pay").is(working, false)
		r.hostSaysMany(c, 100)
		r.practice.PersonSays(c, "mine")
		time.Sleep(5 * time.Minute)
		h.Contains(t, r.wait(c).is("model", false).field("reply"), "pay")
	})
	withQueue(t, "a result that is stored just before a command's answer", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.practice.PersonHangsUp(c, "left over")
		r.onREST(func(_ http.ResponseWriter, request *http.Request) bool {
			if request.Method == http.MethodPost {
				r.practice.HostSays(c, "backup finished")
				time.Sleep(time.Second)
			}
			return false
		})
		h.Equal(t, "the rest", r.ask(c, "/sessions").also(), "host-message: backup finished\n")
	})
}
