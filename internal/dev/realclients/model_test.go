//go:build realclients && linux

package realclients

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
)

// step is one tool call of the scripted model.
type step struct {
	tool string
	// arguments may hold $conversation and $message, which stand for the ids that the model saw last.
	arguments string
}

func ask(message string) step { return step{"ask_clark", fmt.Sprintf(`{"text": %q}`, message)} }

var (
	conversationID = regexp.MustCompile(`conv_[0-9a-f]{8}_\w+`)
	messageID      = regexp.MustCompile(`msg_\d+\b`)
)

// toolCall is what the model answers with. It says "Done." if name is "".
type toolCall struct{ id, name, arguments string }

// nextCall returns the first step whose result is not in the request, if the request offers its tool.
func nextCall(steps []step, request string) toolCall {
	last := func(pattern *regexp.Regexp) string {
		found := append([]string{""}, pattern.FindAllString(request, -1)...)
		return found[len(found)-1]
	}
	for i, next := range steps {
		id := fmt.Sprint("call_", i+1)
		if strings.Contains(request, id) {
			continue
		}
		offered := regexp.MustCompile(`"name":\s*"([^"]*` + next.tool + `)"`).FindStringSubmatch(request)
		if offered == nil {
			break
		}
		ids := strings.NewReplacer("$conversation", last(conversationID), "$message", last(messageID))
		return toolCall{id, offered[1], ids.Replace(next.arguments)}
	}
	return toolCall{}
}

// scriptedModel speaks OpenAI's two streaming formats, and Anthropic's. It makes the steps' calls in order.
func scriptedModel(steps []step, received io.Writer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = received.Write(append(body, '\n'))
		call := nextCall(steps, string(body))
		w.Header().Set("Content-Type", "text/event-stream")
		switch {
		case strings.HasSuffix(r.URL.Path, "/chat/completions"):
			streamChat(w, call)
		case strings.HasSuffix(r.URL.Path, "/responses"):
			streamResponse(w, call)
		case strings.HasSuffix(r.URL.Path, "/messages"):
			streamMessage(w, call)
		default:
			http.NotFound(w, r)
		}
	}
}

func streamChat(w io.Writer, call toolCall) {
	delta, reason := `"content": "Done."`, "stop"
	if call.name != "" {
		delta = fmt.Sprintf(`"tool_calls": [{"index": 0, "id": %q, "type": "function", "function": {"name": %q, "arguments": %q}}]`, call.id, call.name, call.arguments)
		reason = "tool_calls"
	}
	const chunk = `data: {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "scripted", "choices": [{"index": 0, %s}]}` + "\n\n"
	fmt.Fprintf(w, chunk, `"delta": {"role": "assistant", `+delta+`}`)
	fmt.Fprintf(w, chunk, `"delta": {}, "finish_reason": "`+reason+`"`)
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func streamResponse(w io.Writer, call toolCall) {
	item := `{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}`
	if call.name != "" {
		item = fmt.Sprintf(`{"type": "function_call", "call_id": %q, "namespace": "mcp__clarkcant", "name": %q, "arguments": %q}`, call.id, call.name, call.arguments)
	}
	fmt.Fprintf(w, `data: {"type": "response.output_item.done", "item": %s}`+"\n\n", item)
	fmt.Fprint(w, `data: {"type": "response.completed", "response": {"id": "1"}}`+"\n\n")
}

func streamMessage(w io.Writer, call toolCall) {
	block, delta, reason := `"type": "text", "text": ""`, `"type": "text_delta", "text": "Done."`, "end_turn"
	if call.name != "" {
		block = fmt.Sprintf(`"type": "tool_use", "id": %q, "name": %q, "input": {}`, call.id, call.name)
		delta = fmt.Sprintf(`"type": "input_json_delta", "partial_json": %q`, call.arguments)
		reason = "tool_use"
	}
	event := func(name, members string) {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\": %q, %s}\n\n", name, name, members)
	}
	event("message_start", `"message": {"id": "m`+call.id+`", "role": "assistant", "model": "scripted", "content": [], "usage": {"input_tokens": 1, "output_tokens": 1}}`)
	event("content_block_start", `"index": 0, "content_block": {`+block+`}`)
	event("content_block_delta", `"index": 0, "delta": {`+delta+`}`)
	event("content_block_stop", `"index": 0`)
	event("message_delta", `"delta": {"stop_reason": "`+reason+`"}, "usage": {"output_tokens": 1}`)
	event("message_stop", `"index": 0`)
}
