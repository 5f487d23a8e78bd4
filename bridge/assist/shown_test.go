package assist_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"clarkcant/bridge"
	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/rawjson"
	"clarkcant/internal/rpc"
)

var bridgeOnly bridge.Bridge

func TestTurnsWithoutAReply(t *testing.T) {
	for text, resolution := range map[string]string{"fail": "model-failed", "park": "task-parked", "refuse": "background-refused"} {
		onBoth(t, text, func(t *testing.T, r *rig) {
			got := r.ask("", text)
			stored := r.practice.Messages(got.conversation())
			detail := stored[len(stored)-1].Failure()
			got.is(resolution, true, "Tell the person")
			h.Equal(t, "cause", got.field("cause"), detail)
		})
	}
	for text, resolution := range map[string]string{"steer": "steered", "background": "background", "dispatch": "task-dispatched"} {
		onBoth(t, text, func(t *testing.T, r *rig) {
			c := r.ask(r.practice.Seed("", 2), text+" 60s work").is(resolution, false, "comes later", "wait_for_reply").conversation()
			r.wait(c).is(working, false, "No reply is stored yet")
			got := r.wait(c)
			stored := r.practice.Messages(c)
			h.Equal(t, "reply", got.is("", false).field("reply"), stored[len(stored)-1].Text())
			h.Equal(t, "again", r.wait(c).field("reply"), "")
		})
	}
	onBoth(t, "host command", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 2)
		got := r.ask(c, "/sessions")
		got.is("accepted", false, r.practice.Messages(c)[2].Text()).lacks("message 2")
	})
	onBoth(t, "the node throws", func(t *testing.T, r *rig) {
		got := r.ask("", "crash").is("", true, "INTERNAL_ERROR", "wait_for_reply")
		h.Equal(t, "conversation", got.conversation(), r.practice.ConversationIDs()[0])
		_, err := r.Finish()
		h.Equal(t, "fault", rpc.AsFault(err).Code, rpc.OutcomeUnknown)
	})
}

func TestTheNodesOwnFieldsStay(t *testing.T) {
	onBoth(t, "ask", func(t *testing.T, r *rig) {
		r.on("ask_clark", func(w http.ResponseWriter, _ *http.Request, m rpc.Message) {
			h.Answer(w, rpc.Success(m.ID, []byte(`{"z":1.50,"content":[{"text":"\u0041","type":"text"}],"structuredContent":{"n":9007199254740993,"note":"mine"}}`)))
		})
		got := r.ask("c", "hi")
		h.Equal(t, "result", string(got.Result), `{"z":1.50,"content":[{"text":"\u0041","type":"text"},{"type":"text","text":"\nconversationId: c"}],`+
			`"structuredContent":{"n":9007199254740993,"note":"mine","conversationId":"c"}}`)
	})
}

func TestNoAnswerIsOver9MiB(t *testing.T) {
	h.Fake(t, "ask and read", func(t *testing.T) {
		r := newRig(t, false)
		r.connect("cursor-vscode")
		c := r.ask("", "big 5000000").is("", true, "9 MiB", "after", "Do not send").conversation()
		r.call("read_conversation", "conversationId", c).is("", true, "9 MiB", "ends at 2")
		r.on("node_status", func(w http.ResponseWriter, _ *http.Request, m rpc.Message) {
			h.Answer(w, rpc.Failure(m.ID, &jsonrpc2.Error{Message: strings.Repeat("x", 10<<20)}))
		})
		r.call("node_status").is("", true, "9 MiB")
	})
}

func TestClients(t *testing.T) {
	for name, limit := range map[string]time.Duration{"Cursor": 25 * time.Second, "codex-mcp-client": 270 * time.Second, "claude-code": 0, "my-script": -1} {
		h.Fake(t, name, func(t *testing.T) {
			r := newRig(t, false)
			r.connect(name)
			r.Send(h.Request(99, "tools/list"))
			list := string(r.Next().Result)
			h.Equal(t, "lists wait_for_reply", strings.Contains(list, "wait_for_reply"), limit > 0)
			h.Equal(t, "read-only hints", strings.Count(list, `"readOnlyHint":true`), map[bool]int{true: 5, false: 4}[limit > 0]*map[bool]int{true: 1}[limit >= 0])
			got := r.ask("", "slow 1h hi")
			h.Equal(t, "answered at", got.At.Truncate(time.Second), map[bool]time.Duration{true: limit, false: time.Hour}[limit > 0])
			h.Equal(t, "the id is in the text", strings.Contains(got.text, got.conversation()), limit >= 0)
			r.Send(h.Cancel(7, "Request timed out"))
			_, _ = r.Finish()
			h.Equal(t, "names the flag", strings.Contains(r.Log(), "--answer-within"), limit < 0)
		})
	}

	onBoth(t, "the node's own hints stay", func(t *testing.T, r *rig) {
		r.on("tools/list", func(w http.ResponseWriter, _ *http.Request, m rpc.Message) {
			h.Answer(w, rpc.Success(m.ID, []byte(`{"tools":[{"name":"stop_reply","annotations":{"destructiveHint":false}},{"name":"new"}],"nextCursor":"2"}`)))
		})
		r.Send(h.Request(1, "tools/list"))
		h.Equal(t, "list", string(r.Next().Result), `{"tools":[{"name":"stop_reply","annotations":{"destructiveHint":false,"readOnlyHint":false}},{"name":"new"}],"nextCursor":"2"}`)
	})
}

func TestAFailedHandshakeIsExplainedOnce(t *testing.T) {
	h.Fake(t, "ask", func(t *testing.T) {
		r := newRig(t, false)
		r.on("initialize", func(w http.ResponseWriter, _ *http.Request, _ rpc.Message) { w.WriteHeader(http.StatusForbidden) })
		r.connect("claude-ai")
		cause := r.ask("", "hi").is("", true, "HTTP 403").field("cause")
		h.Equal(t, cause, strings.Count(cause, "not sent"), 1)
	})
}

func TestNodeOffAtLaunch(t *testing.T) {
	refuse := func(w http.ResponseWriter, _ *http.Request, _ rpc.Message) {
		http.Error(w, `{"code":"UNAUTHENTICATED"}`, http.StatusUnauthorized)
	}
	stall := func(_ http.ResponseWriter, request *http.Request, _ rpc.Message) { h.Pause(request, time.Hour) }
	for name, c := range map[string]struct {
		breakNode func(*rig)
		cause     string
	}{
		"off":           {func(r *rig) { r.node.Down() }, "Start the node"},
		"token refused": {func(r *rig) { r.on("initialize", refuse) }, "CLARKCANT_TOKEN"},
		"silent":        {func(r *rig) { r.on("initialize", stall) }, "not sent"},
	} {
		for _, differs := range []bool{false, true} {
			h.Fake(t, fmt.Sprint(name, " differs=", differs), func(t *testing.T) {
				r := newRig(t, false)
				c.breakNode(r)
				hello := r.connect("claude-ai")
				h.Contains(t, hello.Result, `"protocolVersion":"2025-06-18"`, `"listChanged":true`)
				r.Send(h.Request(98, "ping"))
				h.Equal(t, "ping", string(r.Next().Result), "{}")
				r.Send(h.Request(99, "tools/list"))
				list := r.Next()
				h.Equal(t, "tools", len(rawjson.Items(rawjson.ObjectOf(list.Result).Get("tools"), 99)), 11)
				h.Equal(t, "up within 3 s", list.At <= 3*time.Second, true)
				r.ask("", "hi").is("", true, c.cause)
				r.call("node_status").is("", true, c.cause)

				r.node.Up()
				r.intercept.Store(nil)
				before := len(r.node.Posts())
				time.Sleep(time.Hour)
				h.Equal(t, "polls", len(r.node.Posts())-before, 0)
				if differs {
					r.on("tools/list", h.Echo)
				}
				r.begin("ask_clark", "text", "hi")
				if differs {
					h.Equal(t, "notice", r.Next().Method, "notifications/tools/list_changed")
				}
				r.result().is("model", false, "You said")
				h.Contains(t, r.node.Posts()[before].Raw, `"method":"initialize"`, "claude-ai")
				h.Equal(t, "then", r.node.Posts()[before+1].Method, rpc.Initialized)
			})
		}
	}
}
