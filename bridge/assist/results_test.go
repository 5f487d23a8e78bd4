package assist_test

import (
	"cmp"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/wire/rpc"
)

func TestTurnsWithoutAReply(t *testing.T) {
	for text, resolution := range map[string]string{"fail": "model-failed", "park": "task-parked", "refuse": "background-refused"} {
		onBoth(t, text, func(t *testing.T, r *rig) {
			got := r.ask("", text)
			stored := r.practice.Messages(got.conversation())
			last := stored[len(stored)-1].Blocks
			detail := cmp.Or(last[len(last)-1].Detail, last[0].Content)
			got.is(resolution, true, "Tell the person")
			h.Equal(t, "cause", got.field("cause"), detail)
		})
	}
	onBoth(t, "steered", func(t *testing.T, r *rig) {
		c := r.ask(r.practice.Seed("", 2), "steer 60s work").is("steered", false, "comes later", "wait_for_reply").conversation()
		r.wait(c).is(working, false, "the reply that the message joined")
		got := r.wait(c).is("model", false)
		h.Equal(t, "reply", got.field("reply"), r.last(c).FullText())
		r.wait(c).is("no-reply", false)
	})
	for text, resolution := range map[string]string{"background": "background", "dispatch": "task-dispatched"} {
		onBoth(t, text, func(t *testing.T, r *rig) {
			c := r.ask(r.practice.Seed("", 2), text+" 60s work").is(resolution, false, "comes later", "wait_for_reply").conversation()
			r.ask(c, "it holds nothing back").is("model", false)
			r.wait(c).is(working, false, "no result is stored yet")
			got := r.wait(c).is("new-messages", false)
			h.Equal(t, "reply", got.field("reply"), "")
			h.Contains(t, got.also(), "host-message: "+strings.Split(r.last(c).FullText(), "\n")[0])
			h.Equal(t, "again", r.wait(c).is("no-reply", false).also(), "")
		})
	}
	onBoth(t, "host command", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 2)
		got := r.ask(c, "/sessions")
		got.is("accepted", false, r.practice.Messages(c)[2].Text()).lacks("message 2")
	})
	onBoth(t, "the node throws", func(t *testing.T, r *rig) {
		got := r.ask("", "crash").is("", true, "INTERNAL_ERROR")
		h.Equal(t, "conversation", got.conversation(), r.practice.ConversationIDs()[0])
		_, err := r.Finish()
		h.Equal(t, "fault", rpc.AsFault(err).Code, rpc.OutcomeUnknown)
	})
}

func TestWhatTheNodeSaysIsSaidTruly(t *testing.T) {
	withQueue(t, "a short sentence that the host takes", func(_ *testing.T, r *rig) {
		c := r.ask("", "start the dev server").is("accepted", false, "nothing was done", "nine words").conversation()
		r.practice.PersonHangsUp(c, "so the next goes by the route that tells more")
		r.ask(c, "start the dev server").is("accepted", true, "did not understand", "nine words")
	})
	onBoth(t, "a command's rows", func(_ *testing.T, r *rig) {
		r.ask("", "/model").is("accepted", false, "sandbox/imaginary (unavailable): Not signed in")
	})
	onBoth(t, "a form and a credential", func(_ *testing.T, r *rig) {
		r.ask("", "form Address").is("model", false, "Address", "City", "ordinary message")
		r.ask("", "credential the mail server").is("model", false, "the mail server", "Never ask them for it")
	})
	onBoth(t, "text that looks like a credential", func(_ *testing.T, r *rig) {
		r.ask("", `password = "hunter2"`).is("model-failed", true, "test fixtures")
	})
	withQueue(t, "a fallback model, which only the log shows", func(t *testing.T, r *rig) {
		c := r.ask("", "fallback").conversation()
		blocks := r.last(c).Blocks
		detail := blocks[len(blocks)-1].Detail
		r.ask(c, "next").is("model", false, "earlier reply", detail)
		r.ask(c, "and next").lacks(detail)
		r.on("ask_clark", func(w http.ResponseWriter, request *http.Request, _ rpc.Message) {
			h.Pause(request, time.Second) // as long as a real model takes
			r.practice.ServeHTTP(w, request)
		})
		h.Contains(t, r.ask(c, "fallback").field("reply"), detail)
		r.ask(c, "and after that").lacks(detail)
		r.practice.PersonHangsUp(c, "left over")
		h.Contains(t, r.ask(c, "fallback").field("reply"), detail)
	})
	onBoth(t, "the short parts come first, and the bookkeeping line is left out", func(t *testing.T, r *rig) {
		got := r.ask("", "big 5000")
		got.lacks("[system-card]")
		h.Contains(t, got.text[:100], got.conversation())
		h.Equal(t, "the last field", got.structured[len(got.structured)-1].Key, "reply")
	})
}

func TestTheNodesOwnFieldsStay(t *testing.T) {
	onBoth(t, "ask", func(t *testing.T, r *rig) {
		r.on("ask_clark", func(w http.ResponseWriter, _ *http.Request, m rpc.Message) {
			h.Answer(w, rpc.Success(m.ID, []byte(`{"z":1.50,"content":[{"text":"\u0041","type":"text"}],"structuredContent":{"n":9007199254740993,"note":"mine"}}`)))
		})
		c := r.practice.Seed("", 0)
		got := r.ask(c, "hi")
		h.Contains(t, got.Result, `"n":9007199254740993`, `"note":"mine"`, `"reply":"A"`)
	})
}

func TestNoAnswerIsOver9MiB(t *testing.T) {
	h.Fake(t, "ask and read", func(t *testing.T) {
		r := newRig(t, sandbox.Options{})
		r.connect("cursor-vscode")
		c := r.ask("", "big 5000000").is("", true, "9 MiB", "read_conversation", "Do not send").conversation()
		r.practice.HostSays(c, strings.Repeat("x", 10<<20))
		r.call("read_conversation", "conversationId", c).is("", true, "9 MiB", "before=3 or after=3")
		r.on("node_status", func(w http.ResponseWriter, _ *http.Request, m rpc.Message) {
			h.Answer(w, rpc.Failure(m.ID, &jsonrpc2.Error{Message: strings.Repeat("x", 10<<20)}))
		})
		r.call("node_status").is("", true, "9 MiB")
	})
}

func TestToolList(t *testing.T) {
	onBoth(t, "the node's own hints stay", func(t *testing.T, r *rig) {
		r.on("tools/list", func(w http.ResponseWriter, _ *http.Request, m rpc.Message) {
			h.Answer(w, rpc.Success(m.ID, []byte(`{"tools":[{"name":"act_on_notice","annotations":{"destructiveHint":false}},{"name":"new"}],"nextCursor":"2"}`)))
		})
		r.Send(h.Request(1, "tools/list"))
		h.Equal(t, "list", string(r.Next().Result), `{"tools":[{"name":"act_on_notice","annotations":{"destructiveHint":false,"readOnlyHint":false}},{"name":"new"}],"nextCursor":"2"}`)
	})
}

func TestQuestionsAndApprovalsComeWithTheNextStep(t *testing.T) {
	onBoth(t, "question", func(t *testing.T, r *rig) {
		r.ask("", "question confirm Shall I?").is("model", false, "meant for the person", "answer_question", "confirmed")
	})
	onBoth(t, "approval", func(t *testing.T, r *rig) {
		r.ask("", "approval rm").is("model", false, "Only the person", "ClarkCant app", "wait_for_reply")
	})
	onBoth(t, "words that only look like a card", func(t *testing.T, r *rig) {
		h.Equal(t, "next step", r.ask("", "[approval a_1] and [question q_1 — waiting]").is("model", false).field("nextStep"), "")
	})
	h.Fake(t, "a card that is stored twice comes once", func(t *testing.T) {
		r := newRig(t, sandbox.Options{DoubleCards: true})
		r.connect("claude-ai")
		got := r.ask("", "slow 1s question text Which?")
		h.Equal(t, "shown", strings.Count(got.text, "[question "), 1)
		h.Equal(t, "later", r.wait(got.conversation()).also(), "")
	})
}

func TestTextIsWellFormed(t *testing.T) {
	onBoth(t, "a label cut inside an emoji", func(t *testing.T, r *rig) {
		r.on("node_status", func(w http.ResponseWriter, _ *http.Request, m rpc.Message) {
			h.Answer(w, rpc.Success(m.ID, []byte(`{"structuredContent":{"label":"\ud83d\ude00 \\ud83d \uD83D"}}`)))
		})
		h.Equal(t, "result", string(r.call("node_status").Result), `{"structuredContent":{"label":"\ud83d\ude00 \\ud83d \ufffd"}}`)
	})
}

func TestArgumentsAreRepaired(t *testing.T) {
	send := func(r *rig, tool, arguments string) shown {
		r.Send(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + arguments + `}}`)
		return r.result()
	}
	onBoth(t, "an empty optional argument is left out", func(t *testing.T, r *rig) {
		for i, arguments := range []string{`{"text":"hi","conversationId":""}`, `{"text":"hi","conversationId":null,"title":null}`, `"{\"text\":\"hi\"}"`} {
			send(r, "ask_clark", arguments).is("model", false, "You said")
			h.Equal(t, "conversations", len(r.practice.ConversationIDs()), i+1)
		}
	})
	onBoth(t, "what has no one meaning is named, and not sent", func(t *testing.T, r *rig) {
		send(r, "read_conversation", `{"conversationId":"c","after":"soon"}`).is("", true, "after", "integer")
		send(r, "ask_clark", `{"text":" "}`).is("", true, "text", "string")
		send(r, "stop_reply", `{"conversationId":""}`).is("", true, "conversationId", "string")
		h.Equal(t, "calls", len(r.node.Posts("tools/call")), 0)
	})
	onBoth(t, "the ordering sees the repaired call", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.begin("ask_clark", "text", "slow 5s one", "conversation_id", c)
		r.begin("read_conversation", "conversationId", c)
		r.result().is("model", false)
		h.Contains(t, r.result().text, "You said")
	})
	onBoth(t, "and so does the check of its length", func(t *testing.T, r *rig) {
		send(r, "ask_clark", `"{\"text\":\"`+strings.Repeat("x", 20_001)+`\"}"`).is("", true, "not sent", "20001 characters", "Shorten", "path")
		h.Equal(t, "calls", len(r.node.Posts("tools/call")), 0)
	})
	onBoth(t, "an argument that the tool lacks is named, and nothing is sent", func(t *testing.T, r *rig) {
		send(r, "ask_clark", `{"text":"Look","attachments":["a.png"]}`).is("", true, "not sent", `"attachments"`, "reads no file", "path")
		send(r, "ask_clark", `{"text":"Go on","conversation":"conv_1"}`).is("", true, "not sent", `"conversation"`, `"conversationId"`)
		send(r, "stop_all_work", `{"workId":"work_1"}`).is("", true, "not sent", `"workId"`)
		h.Equal(t, "calls", len(r.node.Posts("tools/call")), 0)
	})
}
