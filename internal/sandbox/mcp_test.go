package sandbox

import (
	"strings"
	"testing"
)

func TestMCPMessages(t *testing.T) {
	const ping, note = `{"jsonrpc":"2.0","id":"a","method":"ping"}`, `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	try(t, Options{}, func(t trial) {
		for _, c := range []struct {
			body   string
			status int
			facts  string
		}{
			{``, 400, "error.code=-32700 id=<nil>"},
			{`[]`, 400, "error.code=-32600"},
			{"[" + strings.Repeat(ping+",", 32) + ping + "]", 400, "error.code=-32600"},
			{"[" + ping + "," + note + ",7]", 200, "#=2 0.id=a 1.error.code=-32600"},
			{"[" + note + "]", 202, ""},
			{`null`, 200, "error.code=-32600"},
			{`{"jsonrpc":"2.0","id":null,"method":"tools/call","params":{"name":"ask_clark","arguments":{"conversationId":"$C","text":"hi"}}}`, 202, ""},
			{`{"jsonrpc":"2.0","id":1,"result":{}}`, 202, ""},
			{`{"jsonrpc":"2.0","id":1}`, 200, "error.code=-32600 id=1"},
			{`{"id":2,"method":"ping"}`, 200, "error.code=-32600 id=2"},
			{`{"jsonrpc":"2.0","id":{},"method":"ping"}`, 200, "error.code=-32600 id=<nil>"},
			{`{"jsonrpc":"2.0","id":1,"method":"prompts/list"}`, 200, "error.code=-32601"},
			{`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, 200, "result.tools.#=10"},
			{`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2024-11-05"}}`, 200, "result.protocolVersion=2024-11-05"},
			{`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2099-01-01"}}`, 200, "result.protocolVersion=2025-06-18"},
		} {
			t.do("POST /mcp", c.body).want(c.status, strings.Fields(c.facts)...)
		}
		t.wantStored()
		if got := t.do("POST /mcp", `{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}`).Body.String(); !strings.Contains(got, "9007199254740992") {
			t.Errorf("the id is not rounded as the node rounds it: %s", got)
		}
	})
}

func TestToolRefusals(t *testing.T) {
	try(t, Options{}, func(t trial) {
		t.tool("approve", `{}`).want(200, "error.code=-32602")
		t.tool("node_status", `[]`).want(200, "error.code=-32602")
		for _, c := range [][3]string{
			{"ask_clark", `{"text":" "}`, "text must be"},
			{"ask_clark", `{"text":"hi","conversationId":null}`, "conversationId must be"},
			{"ask_clark", `{"text":"hi","conversationId":""}`, "RESOURCE_NOT_FOUND: "},
			{"read_conversation", `{"conversationId":"$C","after":1.5}`, "INVALID_SCHEMA: "},
			{"answer_question", `{"conversationId":"$C","questionId":"q"}`, "QUESTION_NOT_FOUND: "},
			{"stop_reply", `null`, "conversationId must be"},
			{"act_on_notice", `{"noticeId":"notice_update","action":"update"}`, "PERSON_ONLY: "},
			{"act_on_notice", `{"noticeId":"notice_update","action":"snooze","until":1}`, "until must be"},
		} {
			t.tool(c[0], c[1]).want(200, "result.isError=true", "result.structuredContent=<nil>", "result.content.0.text~"+c[2])
		}
		t.do("GET /conversations", "").want(200, "conversations.#=1")
	})
}

func TestTools(t *testing.T) {
	try(t, Options{}, func(t trial) {
		t.id = t.tool("ask_clark", `{"text":" question confirm "}`).want(200, "result.isError=<nil>",
			"result.content.0.text~[question question_1 — waiting]", "result.structuredContent.reply~\n[system-card] ").at("result.structuredContent.conversationId")
		for _, c := range [][3]string{
			{"list_conversations", `{}`, "conversations.0.title=question confirm"},
			{"create_conversation", `{"title":7}`, "homeNodeId=" + nodeID},
			{"node_status", `{"extra":1}`, "label=sandbox"},
			{"read_inbox", `{}`, "waiting.0.questionId=question_1"},
			{"act_on_notice", `{"noticeId":"notice_welcome","action":"dismiss"}`, "outcome=done"},
			{"stop_reply", `{"conversationId":"$C"}`, "stopped=false"},
			{"stop_all_work", `{}`, "stopped.turns=0"},
		} {
			t.tool(c[0], c[1]).want(200, "result.structuredContent."+c[2], "result.content.0.text~{\n  \"")
		}
		t.tool("answer_question", `{"conversationId":"$C","questionId":"question_1","confirmed":false}`).
			want(200, "result.isError=<nil>", "result.structuredContent=<nil>")
		t.wantStored("user: question", "assistant: You said", "assistant: [tool ask_user_question", "user: My answer: no", "assistant: You said")
	})
}
