package assist_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"clarkcant/bridge"
	"clarkcant/bridge/assist"
	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/rawjson"
	"clarkcant/internal/rpc"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/timeline"
)

// rig is a client, the assisted bridge and a sandbox node.
type rig struct {
	*h.Session
	t        *testing.T
	node     *h.Node
	practice *sandbox.Node
	lastID   int
	// intercept, if set, sees each request first and reports whether it dealt with it.
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request, rpc.Message) bool]
}

func assisted(node rpc.Handler, log func(string)) (rpc.Handler, func()) {
	a := assist.New(node, assist.Options{Patience: assist.Patience, Version: "test", Log: log})
	return a, a.Close
}

// onBoth runs a test, as Claude Desktop, against a current node and an older one.
func onBoth(t *testing.T, name string, test func(t *testing.T, r *rig)) {
	for _, older := range []bool{false, true} {
		h.Fake(t, fmt.Sprintf("%s/older=%v", name, older), func(t *testing.T) {
			r := newRig(t, older)
			r.connect("claude-ai")
			test(t, r)
		})
	}
}

func newRig(t *testing.T, older bool) *rig {
	r := &rig{t: t, practice: sandbox.New(sandbox.Options{Token: h.Token, Older: older})}
	r.node = h.NewNode(t, func(w http.ResponseWriter, request *http.Request, m rpc.Message) {
		if intercept := r.intercept.Load(); intercept == nil || !(*intercept)(w, request, m) {
			r.practice.ServeHTTP(w, request)
		}
	})
	t.Cleanup(r.practice.Close)
	return r
}

// on replaces the node's handling of one tool or method.
func (r *rig) on(name string, respond h.Responder) {
	intercept := func(w http.ResponseWriter, request *http.Request, m rpc.Message) bool {
		if m.Tool() == name || m.Method == name {
			respond(w, request, m)
		}
		return m.Tool() == name || m.Method == name
	}
	r.intercept.Store(&intercept)
}

// connect starts a new bridge, and returns its answer to initialize.
func (r *rig) connect(clientName string) h.Line {
	r.Session = h.Start(r.t, bridge.Bridge{}, r.node.Client(), assisted)
	r.Send(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","clientInfo":{"name":"`+clientName+`"}}}`,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return r.Next()
}

// begin sends a tool call and returns its id.
func (r *rig) begin(tool string, pairs ...string) int {
	r.lastID++
	r.Send(h.Call(r.lastID, tool, pairs...))
	return r.lastID
}

func (r *rig) call(tool string, pairs ...string) shown {
	r.t.Helper()
	id := r.begin(tool, pairs...)
	next := r.result()
	h.Equal(r.t, "id", string(next.ID), fmt.Sprint(id))
	return next
}

func (r *rig) ask(conversation, text string) shown {
	r.t.Helper()
	if conversation == "" {
		return r.call("ask_clark", "text", text)
	}
	return r.call("ask_clark", "text", text, "conversationId", conversation)
}

func (r *rig) wait(conversation string) shown {
	r.t.Helper()
	return r.call("wait_for_reply", "conversationId", conversation)
}

// said returns the user's messages as the node stored them.
func (r *rig) said(conversation string) string {
	var texts []string
	for _, message := range r.practice.Messages(conversation) {
		if message.Role == timeline.User {
			texts = append(texts, message.Text())
		}
	}
	return strings.Join(texts, "|")
}

// shown is a tool's result as the two kinds of client show it to their models.
type shown struct {
	h.Line
	t          *testing.T
	text       string
	structured rawjson.Object
	isError    bool
}

func (r *rig) result() shown {
	r.t.Helper()
	s := shown{Line: r.Next(), t: r.t}
	fields := rawjson.ObjectOf(s.Result)
	for _, item := range rawjson.Items(fields.Get("content"), 9) {
		s.text += rawjson.String(rawjson.ObjectOf(item).Get("text"))
	}
	s.structured, s.isError = rawjson.ObjectOf(fields.Get("structuredContent")), fields.Get("isError").Kind() == 't'
	return s
}

func (s shown) field(name string) string { return rawjson.String(s.structured.Get(name)) }
func (s shown) conversation() string     { return s.field("conversationId") }

// is checks the resolution, whether it is an error, and that both kinds of client see every part.
func (s shown) is(resolution string, isError bool, parts ...string) shown {
	s.t.Helper()
	h.Equal(s.t, "resolution and isError of "+s.text, fmt.Sprint(s.field("resolution"), " ", s.isError), fmt.Sprint(resolution, " ", isError))
	var values string
	for _, member := range s.structured {
		values += rawjson.String(member.Value) + "\n"
	}
	h.Contains(s.t, s.text, append(parts, s.conversation())...)
	h.Contains(s.t, values, parts...)
	return s
}

func (s shown) lacks(part string) {
	s.t.Helper()
	if strings.Contains(s.text, part) {
		s.t.Errorf("%q is in: %s", part, s.text)
	}
}
