//go:build realclients && linux

package realclients

import (
	"encoding/json"
	"fmt"
	"io"
	"testing"
)

// codex is Codex's app-server, as its own front ends drive it, with one thread started.
type codex struct {
	*trial
	stdin    io.Writer
	messages *json.Decoder
	thread   string
}

type codexMessage struct {
	ID, Params, Result, Error json.RawMessage
	Method                    string
}

// setUpCodex makes Codex trust the project and use the scripted model.
func (r *trial) setUpCodex() {
	r.write(".codex/config.toml", `model_provider = "offline"
model = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false }

[model_providers.offline]
name = "offline"
base_url = "`+r.modelURL+`"

[projects."`+r.project+`"]
trust_level = "trusted"
`)
}

func startCodex(t *testing.T, message string) *codex {
	r := newTrial(t, message)
	r.setUpCodex()
	r.install("codex")
	server := r.command("codex", "app-server")
	stdin, _ := server.StdinPipe()
	stdout, _ := server.StdoutPipe()
	r.must(server.Start())
	r.Cleanup(func() { _ = server.Wait() })

	c := &codex{trial: r, stdin: stdin, messages: json.NewDecoder(stdout)}
	c.call("initialize", `{"clientInfo": {"name": "trial", "version": "1"}}`)
	fmt.Fprintln(stdin, `{"method": "initialized"}`)
	var started struct{ Thread struct{ ID string } }
	r.must(json.Unmarshal(c.call("thread/start", `{}`), &started))
	c.thread = started.Thread.ID
	return c
}

// send uses the method as the request's id.
func (c *codex) send(method, params string) {
	fmt.Fprintf(c.stdin, `{"id": %q, "method": %q, "params": %s}`+"\n", method, method, params)
}

// next returns the answer to our request of that method, or Codex's own request of the other.
func (c *codex) next(answerTo, request string) codexMessage {
	c.Helper()
	for {
		var message codexMessage
		if err := c.messages.Decode(&message); err != nil || message.Error != nil {
			c.Fatalf("waiting for %s %s: %v %s", answerTo, request, err, message.Error)
		}
		if string(message.ID) == `"`+answerTo+`"` || request != "" && message.Method == request {
			return message
		}
	}
}

func (c *codex) call(method, params string) json.RawMessage {
	c.Helper()
	c.send(method, params)
	return c.next(method, "").Result
}

const (
	callTool = "mcpServer/tool/call"
	elicit   = "mcpServer/elicitation/request"
)

func (c *codex) toolCall(tool, arguments string) string {
	return fmt.Sprintf(`{"threadId": %q, "server": "clarkcant", "tool": %q, "arguments": %s}`, c.thread, tool, arguments)
}

func TestCodexCallsATool(t *testing.T) {
	c := startCodex(t, greeting)
	c.logVersion("codex")
	c.want(c.run("codex", "mcp", "get", "clarkcant"), "tool_timeout_sec: 3600", "--answer-within 3570s")
	c.want(string(c.call(callTool, c.toolCall("node_status", `{}`))), "nodeId")
	c.want(c.toNode.String(), `"codex-mcp-client"`, `"tools/list"`, `"node_status"`)
}

func TestCodexPutsAQuestionToThePerson(t *testing.T) {
	c := startCodex(t, greeting)
	c.send(callTool, c.toolCall("ask_clark", `{"text": "question confirm Shall I?"}`))
	asked := c.next(callTool, elicit)
	var form struct {
		Mode, Message   string
		RequestedSchema struct{ Properties map[string]json.RawMessage }
	}
	if _ = json.Unmarshal(asked.Params, &form); form.Mode != "form" || len(form.RequestedSchema.Properties) != 1 {
		t.Fatalf("no form of one field: %s %s", asked.Params, asked.Result)
	}
	c.want(form.Message, "Shall I?")
	for field := range form.RequestedSchema.Properties {
		fmt.Fprintf(c.stdin, `{"id": %s, "result": {"action": "accept", "content": {%q: "yes"}}}`+"\n", asked.ID, field)
	}
	// The sandbox's follow-up quotes the answer.
	c.want(string(c.next(callTool, "").Result), "follow-up", "My answer: yes")
	c.want(c.toNode.String(), `"answer_question"`)
}

func TestInterruptingCodexStopsClark(t *testing.T) {
	c := startCodex(t, "slow 10m")
	var started struct{ Turn struct{ ID string } }
	c.must(json.Unmarshal(c.call("turn/start", fmt.Sprintf(`{"threadId": %q, "input": [{"type": "text", "text": "Ask Clark"}]}`, c.thread)), &started))
	// Codex asks the person before it calls a tool that is not read-only.
	approval := c.next("", elicit)
	fmt.Fprintf(c.stdin, `{"id": %s, "result": {"action": "accept", "content": {}}}`+"\n", approval.ID)
	c.waitFor(&c.toNode, "slow 10m")

	c.call("turn/interrupt", fmt.Sprintf(`{"threadId": %q, "turnId": %q}`, c.thread, started.Turn.ID))
	c.waitFor(&c.toNode, `"stop_reply"`)
}
