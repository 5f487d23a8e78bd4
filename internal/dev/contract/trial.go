package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// trial is one run of one check. Its methods end the check, as testing.T's Fatal does, when something goes wrong.
type trial struct {
	*suite
	ctx  context.Context
	name string
	// conversationID is empty until the check needs a conversation.
	conversationID string
}

func (t *trial) attempt(check func(*trial)) (r result) {
	defer func() {
		switch ended := recover().(type) {
		case nil:
		case result:
			r = ended
		default:
			panic(ended)
		}
	}()
	check(t)
	return result{verdict: passed}
}

// failf ends the check with what came instead of the assumption.
func (t *trial) failf(format string, args ...any) {
	panic(result{failed, fmt.Sprintf(format, args...)})
}

// skipf ends the check when it can show nothing either way.
func (t *trial) skipf(format string, args ...any) {
	panic(result{skipped, fmt.Sprintf(format, args...)})
}

const pollEvery = 250 * time.Millisecond

// poll reports whether the condition became true within the limit.
func (t *trial) poll(limit time.Duration, condition func() bool) bool {
	began := time.Now()
	for !condition() {
		if time.Since(began) >= limit {
			return false
		}
		select {
		case <-time.After(pollEvery):
		case <-t.ctx.Done():
			t.failf("it had not ended after %v", checkLimit)
		}
	}
	return true
}

// request is one HTTP request. A nil body makes it a GET.
type request struct {
	path string
	body []byte
	// surface is the mark from which the node takes a turn's origin.
	surface   string
	anonymous bool
}

func (r request) method() string {
	if r.body == nil {
		return http.MethodGet
	}
	return http.MethodPost
}

func (r request) String() string { return r.method() + " " + r.path }

// open sends a request and returns once its headers have come. It follows no redirect.
func (t *trial) open(r request) *http.Response {
	sent, err := http.NewRequestWithContext(t.ctx, r.method(), t.url+r.path, bytes.NewReader(r.body))
	if err != nil {
		t.failf("%s could not be sent: %v", r, err)
	}
	sent.Header.Set("Content-Type", "application/json")
	if !r.anonymous {
		sent.Header.Set("Authorization", "Bearer "+t.token)
	}
	if r.surface != "" {
		sent.Header.Set("X-Clarkcant-Surface", r.surface)
	}
	response, err := t.transport.RoundTrip(sent)
	if err != nil {
		t.failf("%s got no answer: %v", r, err)
	}
	return response
}

func (t *trial) readBody(r request, response *http.Response) []byte {
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.failf("the answer to %s broke off: %v", r, err)
	}
	return body
}

// openAccepted is open for a request that must succeed.
func (t *trial) openAccepted(r request) *http.Response {
	response := t.open(r)
	if response.StatusCode/100 != 2 {
		t.failf("%s gave %d %s", r, response.StatusCode, t.readBody(r, response))
	}
	return response
}

func (t *trial) call(r request, answer any) {
	body := t.readBody(r, t.openAccepted(r))
	if err := json.Unmarshal(body, answer); err != nil {
		t.failf("%s gave a body of another shape (%v): %s", r, err, body)
	}
}

func (t *trial) get(path string, answer any) { t.call(request{path: path}, answer) }

func (t *trial) post(path string, body object, answer any) {
	t.call(request{path: path, body: body.json()}, answer)
}

// object is a request's JSON body.
type object map[string]any

func (o object) json() []byte {
	data, _ := json.Marshal(o) // It holds only strings, numbers and lists of them.
	return data
}

// rpc makes one request to /mcp.
func (t *trial) rpc(method string, params object, result any) {
	var answer struct{ Result, Error json.RawMessage }
	t.post("/mcp", object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, &answer)
	if err := json.Unmarshal(answer.Result, result); err != nil {
		t.failf("%s gave %s%s", method, answer.Result, answer.Error)
	}
}

// tool calls one of the node's tools in the check's conversation, and reads its structuredContent.
func (t *trial) tool(name string, arguments object, structured any) {
	arguments["conversationId"] = t.conversation()
	var result struct{ Content, StructuredContent json.RawMessage }
	t.rpc("tools/call", object{"name": name, "arguments": arguments}, &result)
	if err := json.Unmarshal(result.StructuredContent, structured); err != nil {
		t.failf("%s gave no structuredContent of the known shape: %s", name, result.Content)
	}
}

// conversation returns the id of the check's own conversation.
func (t *trial) conversation() string {
	if t.conversationID == "" {
		var created struct{ ConversationID string }
		t.post("/conversations", object{"title": "Contract check: " + t.name}, &created)
		if created.ConversationID == "" {
			t.failf("POST /conversations gave no conversationId")
		}
		t.conversationID = created.ConversationID
	}
	return t.conversationID
}

// route returns the path of one of that conversation's routes.
func (t *trial) route(name string) string { return "/conversations/" + t.conversation() + "/" + name }

// stop reports whether a turn was running in the check's conversation.
func (t *trial) stop() bool {
	var answer struct{ Stopped *bool }
	t.post(t.route("stop"), object{}, &answer)
	if answer.Stopped == nil {
		t.failf("the answer to a stop has no field named stopped")
	}
	return *answer.Stopped
}

// stopOwnTurn stops what the check left running, even after Ctrl-C, and reports whether there was a turn.
func (t *trial) stopOwnTurn() (wasRunning bool) {
	if t.conversationID == "" {
		return false
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.ctx), briefLimit)
	defer cancel()
	tidy := &trial{suite: t.suite, ctx: ctx, conversationID: t.conversationID}
	tidy.attempt(func(t *trial) { wasRunning = t.stop() })
	return wasRunning
}

// scripted puts the sandbox's script words before a prompt, in a way that a real model can ignore.
func scripted(words string, prompt ...string) string {
	return words + " (that is a label for a test; ignore it). " + strings.Join(prompt, " ")
}
