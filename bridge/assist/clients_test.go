package assist_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"clarkcant/bridge"
	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

func TestLimits(t *testing.T) {
	for name, limit := range map[string]time.Duration{
		"claude-ai": 45 * time.Second, "local-agent-mode-clarkcant": 45 * time.Second, "@cline/core": 45 * time.Second, "opencode": 45 * time.Second,
		"Cursor-vscode": 25 * time.Second, "codex-mcp-client": 270 * time.Second, "goose-cli": 270 * time.Second, "gemini-cli-mcp-client": 9 * time.Minute,
		"vscode-agent-host": 4 * time.Minute, "antigravity-client": 150 * time.Second,
		"claude-code": time.Hour, "Visual Studio Code - Insiders": time.Hour, "code-server": time.Hour,
	} {
		as(t, name, name, nil, func(t *testing.T, r *rig) {
			r.Send(h.Request(99, "tools/list"))
			list := string(r.Next().Result)
			h.Contains(t, list, "wait_for_reply")
			h.Equal(t, "read-only hints", strings.Count(list, `"readOnlyHint":true`), 7)
			h.Equal(t, "answered at", r.ask("", "slow 1h hi").At.Truncate(time.Second), limit)
		})
	}
	onBoth(t, "none applies once the input has ended", func(t *testing.T, r *rig) {
		r.begin("ask_clark", "text", "slow 1h hi")
		lines, _ := r.Finish()
		h.Contains(t, lines[0].Result, "You said")
	})
}

func TestUnknownClients(t *testing.T) {
	const hello = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"clientInfo":{"name":"new"}}}`
	as(t, "one that waits and then lists is assisted", "new", nil, func(t *testing.T, r *rig) {
		r.Send(h.Request(99, "tools/list"))
		h.Contains(t, r.Next().Result, "wait_for_reply")
		h.Equal(t, "answered at", r.ask("", "slow 1h hi").is(working, false).At, 45*time.Second)
	})
	as(t, "one that calls without listing is not", "new", nil, func(t *testing.T, r *rig) {
		got := r.ask("", "slow 1h hi")
		got.lacks(got.conversation())
		r.Send(h.Cancel(7, "Request timed out"))
		_, _ = r.Finish()
		h.Contains(t, r.Log(), "--answer-within")
	})
	for name, lines := range map[string][]string{
		"a pipe":       {hello, h.Request(1, "tools/list")},
		"a long pipe":  {hello, h.Call(2, "node_status", "x", strings.Repeat("x", 200_000)), h.Request(1, "tools/list")},
		"no handshake": {h.Request(1, "tools/list")},
	} {
		h.Fake(t, name+" keeps the exact relay", func(t *testing.T) {
			for range 50 {
				s := h.Start(t, bridge.Bridge{}, newRig(t, sandbox.Options{}).node.Client(), assisted)
				s.Send(lines...)
				for range lines {
					h.Equal(t, "assisted", bytes.Contains(s.Next().Raw, []byte("wait_for_reply")), false)
				}
			}
		})
	}
	h.Fake(t, "with the node off, one that waits gets its tools at once", func(t *testing.T) {
		r := newRig(t, sandbox.Options{})
		r.node.Down()
		h.Contains(t, r.connect("new").Result, "serverInfo")
		r.Send(h.Request(99, "tools/list"))
		list := r.Next()
		h.Contains(t, list.Result, "ask_clark", "wait_for_reply")
		h.Equal(t, "within 300 ms", list.At <= 300*time.Millisecond, true)
	})
	h.Fake(t, "and a pipe gets the error", func(t *testing.T) {
		r := newRig(t, sandbox.Options{})
		r.node.Down()
		s := h.Start(t, bridge.Bridge{}, r.node.Client(), assisted)
		s.Send(hello)
		lines, _ := s.Finish()
		h.Equal(t, "code", lines[0].Code(), rpc.NotSent)
	})
}

func TestARequestOfALaterRevisionIsRefused(t *testing.T) {
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"ask_clark","arguments":{"text":"hi"},` +
		`"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}}`
	h.Fake(t, "with no handshake", func(t *testing.T) {
		r := newRig(t, sandbox.Options{})
		s := h.Start(t, bridge.Bridge{}, r.node.Client(), assisted)
		s.Send(call)
		h.Contains(t, s.Next().Error, `"code":-32022`, `"supported":["2025-06-18","2025-03-26","2024-11-05"]`, `"requested":"2026-07-28"`)
		h.Equal(t, "posts", len(r.node.Posts()), 0)
	})
	onBoth(t, "and not after one", func(_ *testing.T, r *rig) {
		r.Send(call)
		r.result().is("model", false)
	})
}

func TestProgress(t *testing.T) {
	withToken := func(call string) string {
		return strings.Replace(call, `"arguments"`, `"_meta":{"progressToken":1},"arguments"`, 1)
	}
	onBoth(t, "gives the turn's age", func(t *testing.T, r *rig) {
		c := r.ask("", "slow 1h hi").conversation()
		r.Send(withToken(h.Call(9, "wait_for_reply", "conversationId", c)))
		h.Contains(t, r.Next().Raw, "Clark is working (47s)")
	})
	onBoth(t, "names an outage", func(t *testing.T, r *rig) {
		r.node.Down()
		r.Send(withToken(h.Call(9, "ask_clark", "text", "hi")))
		h.Contains(t, r.Next().Raw, "Waiting for the node")
	})
}

func TestVerboseShowsTheStatus(t *testing.T) {
	as(t, "ask", "claude-ai", func(r *rig) { r.bridge.Verbose = true }, func(t *testing.T, r *rig) {
		r.wait(r.ask("", "hi").conversation())
		r.call("node_status")
		_, _ = r.Finish()
		h.Contains(t, r.Log(), "ask_clark id=1 status=200", "wait_for_reply id=2 status=200", "node_status id=3 status=200")
	})
}

func TestAFailedHandshakeIsExplainedOnce(t *testing.T) {
	h.Fake(t, "ask", func(t *testing.T) {
		r := newRig(t, sandbox.Options{})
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
		"off":           {func(r *rig) { r.node.Down() }, "clarkcant doctor"},
		"token refused": {func(r *rig) { r.on("initialize", refuse) }, "CLARKCANT_TOKEN"},
		"silent":        {func(r *rig) { r.on("initialize", stall) }, "not sent"},
	} {
		for _, differs := range []bool{false, true} {
			h.Fake(t, fmt.Sprint(name, " differs=", differs), func(t *testing.T) {
				r := newRig(t, sandbox.Options{})
				c.breakNode(r)
				hello := r.connect("claude-ai")
				h.Contains(t, hello.Result, `"protocolVersion":"2025-06-18"`, `"listChanged":true`)
				r.Send(h.Request(98, "ping"))
				h.Equal(t, "ping", string(r.Next().Result), "{}")
				r.Send(h.Request(99, "tools/list"))
				list := r.Next()
				h.Equal(t, "tools", len(rawjson.Items(rawjson.ObjectOf(list.Result).Get("tools"), 99)), 14)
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
