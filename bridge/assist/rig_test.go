package assist_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"clarkcant/bridge"
	"clarkcant/bridge/assist"
	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

// rig is a client, the assisted bridge and a sandbox node.
type rig struct {
	*h.Session
	t        *testing.T
	node     *h.Node
	practice *sandbox.Node
	lastID   int
	bridge   bridge.Bridge
	// capabilities are what the client declares.
	capabilities string
	// intercept, if set, sees each request first and reports whether it dealt with it.
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request, rpc.Message) bool]
}

func assisted(b *bridge.Bridge, client *transport.Client) func() {
	return assist.Attach(b, client, assist.Options{Version: "test"}).Close
}

// onBoth runs a test, as Claude Desktop, against a current node and an older one.
func onBoth(t *testing.T, name string, test func(t *testing.T, r *rig)) {
	for _, older := range []bool{false, true} {
		h.Fake(t, fmt.Sprintf("%s/older=%v", name, older), func(t *testing.T) {
			r := newRig(t, sandbox.Options{NoQueue: older, English: older})
			r.connect("claude-ai")
			test(t, r)
		})
	}
}

// withQueue runs a test, as Claude Desktop, against a node that queues messages, which an older one does not.
func withQueue(t *testing.T, name string, test func(t *testing.T, r *rig)) {
	as(t, name, "claude-ai", nil, test)
}

// as runs a test as the named client, once setUp, which may be nil, has had the rig.
func as(t *testing.T, name, clientName string, setUp func(*rig), test func(t *testing.T, r *rig)) {
	h.Fake(t, name, func(t *testing.T) {
		r := newRig(t, sandbox.Options{})
		if setUp != nil {
			setUp(r)
		}
		r.connect(clientName)
		test(t, r)
	})
}

func newRig(t *testing.T, options sandbox.Options) *rig {
	options.Token = h.Token
	r := &rig{t: t, practice: sandbox.New(options)}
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

// answerAsksWith lets the node run each ask_clark, and has a proxy respond in its place.
func (r *rig) answerAsksWith(proxy func(http.ResponseWriter, *http.Request)) {
	r.on("ask_clark", func(w http.ResponseWriter, request *http.Request, m rpc.Message) {
		detached := request.Clone(context.Background())
		detached.Body = io.NopCloser(bytes.NewReader(m.Raw))
		go func() {
			defer func() { _ = recover() }() // the node aborts its requests when it closes
			r.practice.ServeHTTP(httptest.NewRecorder(), detached)
		}()
		proxy(w, request)
	})
}

// connect starts a new bridge, and returns its answer to initialize.
func (r *rig) connect(clientName string) h.Line {
	r.Session = h.Start(r.t, r.bridge, r.node.Client(), assisted)
	r.Send(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{`+r.capabilities+`},"clientInfo":{"name":"`+clientName+`"}}}`,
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

// also returns alsoStored as "kind: text" lines, each of which the text must hold too.
func (s shown) also() string {
	s.t.Helper()
	var lines string
	for _, raw := range rawjson.Items(s.structured.Get("alsoStored"), 999) {
		item := rawjson.ObjectOf(raw)
		h.Contains(s.t, s.text, strings.ReplaceAll(rawjson.String(item.Get("text")), "\n", "\n> "))
		// A slow reply opens with a line of its own.
		first, _, _ := strings.Cut(regexp.MustCompile(`^Working on it.*\n+`).ReplaceAllString(rawjson.String(item.Get("text")), ""), "\n")
		lines += rawjson.String(item.Get("kind")) + ": " + first + "\n"
	}
	return lines
}

func (s shown) unread() string { return string(s.structured.Get("unread")) }

func (s shown) lacks(part string) {
	s.t.Helper()
	if strings.Contains(s.text, part) {
		s.t.Errorf("%q is in: %s", part, s.text)
	}
}

func (r *rig) last(conversation string) timeline.Message {
	stored := r.practice.Messages(conversation)
	return stored[len(stored)-1]
}

const working = "still-working"
