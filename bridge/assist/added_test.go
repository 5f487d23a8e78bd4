package assist_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"clarkcant/bridge"
	"clarkcant/bridge/assist"
	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

// restCalls are a call of each tool that needs more than /mcp.
var restCalls = [][]string{{"search_conversations", "query", "x"}, {"list_work"}, {"stop_work", "workId", "work_1"}}

// listed returns each entry of tools/list by its name.
func (r *rig) listed() map[string]rawjson.Object {
	r.Send(h.Request(99, "tools/list"))
	entries := map[string]rawjson.Object{}
	for _, entry := range rawjson.Items(rawjson.ObjectOf(r.Next().Result).Get("tools"), 99) {
		entries[rpc.ToolName(entry)] = rawjson.ObjectOf(entry)
	}
	return entries
}

func TestSearchConversations(t *testing.T) {
	as(t, "finds", "claude-ai", nil, func(t *testing.T, r *rig) {
		old, other := r.practice.Seed("", 0), r.practice.Seed("", 30)
		r.practice.HostSays(old, `The "invoice" is paid`)
		r.call("search_conversations", "query", "invoice").reads(old + ` msg_31 2000-01-01T00:00Z "The \"[invoice]\" is paid"`).lacks("more matches")
		r.call("search_conversations", "query", "invoice", "conversationId", other).reads("Nothing was found in " + other)
		h.Equal(t, "by default", len(r.call("search_conversations", "query", "message").reads("more matches").find(`^(conv_)`)), 10)
		h.Equal(t, "with a limit", len(r.call("search_conversations", "query", "message", "limit", "50").find(`^(conv_)`)), 15)
	})
	as(t, "refuses what the node would cut", "claude-ai", nil, func(_ *testing.T, r *rig) {
		r.call("search_conversations", "query", strings.Repeat("a ", 13)).is("", true, "13 words", "rarest")
		r.call("search_conversations", "query", strings.Repeat("a", 501)).is("", true, "501 characters")
		r.call("search_conversations", "query", "a", "limit", "51").is("", true, "from 0 to 50")
	})
}

func TestWork(t *testing.T) {
	as(t, "one job is stopped, and the others go on", "claude-ai", nil, func(t *testing.T, r *rig) {
		r.call("list_work").reads("No background work")
		c := r.practice.Seed("", 2)
		for i := range 5 {
			r.ask(c, fmt.Sprint("background 10m job ", i))
		}
		ids := r.call("list_work").reads("queued at place 2", `in `+c+` "background 10m job 0"`).find(`^(\S+) background `)
		r.call("stop_work", "workId", ids[0]).reads("out of the queue")
		r.call("stop_work", "workId", ids[3]).reads("was stopped")
		r.call("stop_work", "workId", ids[3]).reads("already ended")
		h.Equal(t, "states", fmt.Sprint(r.call("list_work").find(`^\S+ background (\w+)`)), "[stopped running running stopped running]")
		for _, id := range []string{"work_99", "../stop", "a/b?c"} {
			r.call("stop_work", "workId", id).is("", true, id, "list_work")
		}
		_, err := r.Finish()
		h.Equal(t, "fault", err, nil)
	})
}

func TestWorkHasNoTitlesWhereMessagesMayNotBeRead(t *testing.T) {
	as(t, "", "claude-ai", func(r *rig) { r.bridge.Filter.Deny = []string{"read_conversation"} }, func(_ *testing.T, r *rig) {
		r.ask("", "background 10m private words")
		r.call("list_work").reads("running").lacks("private words")
	})
}

func TestTheToolsOverREST(t *testing.T) {
	each := func(r *rig, parts ...string) {
		r.t.Helper()
		for _, call := range restCalls {
			r.call(call[0], call[1:]...).is("", true, parts...)
		}
	}
	h.Fake(t, "an older node", func(t *testing.T) {
		r := newRig(t, sandbox.Options{Older: true})
		r.connect("claude-ai")
		each(r, "does not offer", "newer node")
	})
	as(t, "a gateway that passes only /mcp", "claude-ai", nil, func(_ *testing.T, r *rig) {
		r.onREST(onlyMCP)
		each(r, "gateway", "more than /mcp")
	})
	as(t, "a node that is off", "claude-ai", nil, func(_ *testing.T, r *rig) {
		time.Sleep(time.Second) // so that no message of the handshake meets the outage first
		r.node.Down()
		each(r, "cannot reach the node")
	})
	as(t, "a node that is silent", "cursor", nil, func(t *testing.T, r *rig) {
		r.onREST(func(_ http.ResponseWriter, request *http.Request) bool {
			h.Equal(t, "surface", request.Header.Get("X-Clarkcant-Surface"), "mcp")
			return !h.Pause(request, time.Hour)
		})
		began := time.Now()
		each(r, "silent")
		h.Equal(t, "each within its 25 s", time.Since(began) <= 75*time.Second, true)
	})
}

func TestAFilterFromBeforeTheAddedTools(t *testing.T) {
	for want, filter := range map[string]bridge.Filter{
		"search_conversations list_work stop_work": {Deny: []string{"stop_reply"}},
		"search_conversations list_work":           {ReadOnly: true},
		"search_conversations":                     {Deny: []string{"stop_all_work", "list_work"}},
		"list_work stop_work":                      {Deny: []string{"read_conversation"}},
		"":                                         {Allow: []string{"ask_clark", "read_conversation", "stop_all_work"}},
		"stop_work":                                {Allow: []string{"stop_work"}},
	} {
		as(t, want, "claude-ai", func(r *rig) { r.bridge.Filter = filter }, func(t *testing.T, r *rig) {
			var open []string
			listed := r.listed()
			for _, call := range restCalls {
				posts := len(r.node.Posts())
				r.call(call[0], call[1:]...)
				if listed[call[0]] != nil {
					open = append(open, call[0])
				}
				h.Equal(t, call[0]+" reached the node", len(r.node.Posts()) > posts, listed[call[0]] != nil)
			}
			h.Equal(t, "open", strings.Join(open, " "), want)
		})
	}
}

func TestWhatAClientLearnsAtTheStart(t *testing.T) {
	instructions := func(answer h.Line) string { return rawjson.String(rawjson.ObjectOf(answer.Result).Get("instructions")) }
	for _, off := range []bool{false, true} {
		h.Fake(t, fmt.Sprint("off=", off), func(t *testing.T) {
			r := newRig(t, sandbox.Options{})
			if off {
				r.node.Down()
			}
			text := instructions(r.connect("claude-code"))
			first, _, _ := strings.Cut(text, "\n")
			h.Contains(t, first, "Clark is the person's", "ask_clark", "wait_for_reply")
			h.Equal(t, "Codex shows the first line whole", len(first) <= 250, true)
			h.Equal(t, "the node's own follow", strings.Contains(text, "\n\nThis is a practice node"), !off)

			listed := r.listed()
			h.Equal(t, "_meta", string(listed["ask_clark"].Get("_meta")), `{"anthropic/alwaysLoad":true,"anthropic/maxResultSizeChars":200000}`)
			h.Contains(t, listed["read_conversation"].Get("inputSchema"), `"last"`, `"before"`)
			for tool, hints := range map[string]string{
				"ask_clark": `{"readOnlyHint":false}`, "answer_question": `{"readOnlyHint":false}`,
				"stop_work": `{"readOnlyHint":false,"destructiveHint":true}`, "list_work": `{"readOnlyHint":true,"destructiveHint":false}`,
			} {
				h.Equal(t, tool, string(listed[tool].Get("annotations")), hints)
			}
		})
	}
	for client, inHandshake := range map[string]bool{"vscode-agent-host": true, "antigravity-client": true, "new": false} {
		h.Fake(t, client+" is told how, and which node", func(t *testing.T) {
			r := newRig(t, sandbox.Options{})
			r.Session = h.Start(t, r.bridge, r.node.Client(), func(b *bridge.Bridge, link *transport.Client) func() {
				return assist.Attach(b, link, assist.Options{NodeName: "the-office-server"}).Close
			})
			r.Send(helloFrom(client))
			handshake := instructions(r.Next())
			listed := r.listed()
			description := rawjson.String(listed["ask_clark"].Get("description"))
			first, _, _ := strings.Cut(handshake, "\n")
			h.Equal(t, "in the handshake", strings.Contains(first, `node "the-office-server"`), inHandshake)
			h.Equal(t, "Codex shows the first line whole", len(first) <= 250, true)
			h.Equal(t, "in the description", strings.Contains(description, "never resend"), !inHandshake)
			for name, entry := range listed {
				h.Contains(t, name+rawjson.String(entry.Get("description")), "the-office-server")
			}
		})
	}
	h.Fake(t, "a closed tool is not advised", func(t *testing.T) {
		r := newRig(t, sandbox.Options{})
		r.bridge.Filter.Allow = []string{"node_status"}
		ours, _, _ := strings.Cut(instructions(r.connect("claude-code")), "\n\n")
		h.Equal(t, "names a tool: "+ours, strings.Contains(ours, "_"), false)
	})
}

func TestARefusedCallTakesNoPlaceInTheOrder(t *testing.T) {
	onBoth(t, "it neither waits nor withdraws", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.begin("ask_clark", "text", "slow 5s one", "conversationId", c)
		r.begin("ask_clark", "text", "two", "conversationId", c)
		r.call("stop_all_work", "workId", "work_1").is("", true, "not sent", "stop_work")
		r.call("ask_clark", "text", "three", "conversationId", c, "file", "a.txt").is("", true, "not sent")
		r.result().is("model", false, "one")
		r.result().is("model", false, "two")
	})
}
