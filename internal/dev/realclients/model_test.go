//go:build realclients && linux

package realclients

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
)

var askTool = regexp.MustCompile(`"name":\s*"([^"]*ask_clark)"`)

// scriptedModel speaks OpenAI's two streaming formats, and Anthropic's. Offered ask_clark, it
// calls it with message. Given a tool's result, or no such tool, it says "Done."
func scriptedModel(message string, received io.Writer) http.HandlerFunc {
	arguments, _ := json.Marshal(map[string]string{"text": message})
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = received.Write(append(body, '\n'))
		tool := ""
		if offered := askTool.FindSubmatch(body); offered != nil && !strings.Contains(string(body), "call_1") {
			tool = string(offered[1])
		}
		w.Header().Set("Content-Type", "text/event-stream")
		switch {
		case strings.HasSuffix(r.URL.Path, "/chat/completions"):
			streamChat(w, tool, arguments)
		case strings.HasSuffix(r.URL.Path, "/responses"):
			streamResponse(w, tool, arguments)
		case strings.HasSuffix(r.URL.Path, "/messages"):
			streamMessage(w, tool, arguments)
		default:
			http.NotFound(w, r)
		}
	}
}

func streamChat(w io.Writer, tool string, arguments []byte) {
	delta, reason := `"content": "Done."`, "stop"
	if tool != "" {
		delta = fmt.Sprintf(`"tool_calls": [{"index": 0, "id": "call_1", "type": "function", "function": {"name": %q, "arguments": %q}}]`, tool, arguments)
		reason = "tool_calls"
	}
	const chunk = `data: {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "scripted", "choices": [{"index": 0, %s}]}` + "\n\n"
	fmt.Fprintf(w, chunk, `"delta": {"role": "assistant", `+delta+`}`)
	fmt.Fprintf(w, chunk, `"delta": {}, "finish_reason": "`+reason+`"`)
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func streamResponse(w io.Writer, tool string, arguments []byte) {
	item := `{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}`
	if tool != "" {
		item = fmt.Sprintf(`{"type": "function_call", "call_id": "call_1", "namespace": "mcp__clarkcant", "name": %q, "arguments": %q}`, tool, arguments)
	}
	fmt.Fprintf(w, `data: {"type": "response.output_item.done", "item": %s}`+"\n\n", item)
	fmt.Fprint(w, `data: {"type": "response.completed", "response": {"id": "1"}}`+"\n\n")
}

func streamMessage(w io.Writer, tool string, arguments []byte) {
	block, delta, reason := `"type": "text", "text": ""`, `"type": "text_delta", "text": "Done."`, "end_turn"
	if tool != "" {
		block = fmt.Sprintf(`"type": "tool_use", "id": "call_1", "name": %q, "input": {}`, tool)
		delta = fmt.Sprintf(`"type": "input_json_delta", "partial_json": %q`, arguments)
		reason = "tool_use"
	}
	event := func(name, members string) {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\": %q, %s}\n\n", name, name, members)
	}
	event("message_start", `"message": {"id": "1", "role": "assistant", "model": "scripted", "content": [], "usage": {"input_tokens": 1, "output_tokens": 1}}`)
	event("content_block_start", `"index": 0, "content_block": {`+block+`}`)
	event("content_block_delta", `"index": 0, "delta": {`+delta+`}`)
	event("content_block_stop", `"index": 0`)
	event("message_delta", `"delta": {"stop_reason": "`+reason+`"}, "usage": {"output_tokens": 1}`)
	event("message_stop", `"index": 0`)
}
