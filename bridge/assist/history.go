package assist

import (
	"context"
	"encoding/json"
	"strconv"

	"clarkcant/internal/timeline"
	"clarkcant/internal/tools"
)

// unknown, as a position in a conversation, asks for its newest messages.
const unknown = -1

// keptMessages is as far back as anything here looks.
const keptMessages = 400

// history is the end of a conversation.
type history struct {
	messages []timeline.Message
	end      int // the position after the last message
}

// read returns the messages after a position, to the end of the conversation.
func (a *Assist) read(ctx context.Context, conversation string, after int) (history, error) {
	h := history{end: after}
	for {
		arguments := about(conversation)
		if h.end != unknown {
			arguments = arguments.With("after", strconv.AppendInt(nil, int64(h.end), 10))
		}
		outcome, err := a.use(ctx, nil, tools.ReadConversation, arguments)
		if err != nil {
			return history{}, err
		}
		var page []timeline.Message
		if err := json.Unmarshal(outcome.structured.Get("messages"), &page); err != nil {
			return history{}, nodeError("the node's read_conversation gave no list of messages")
		}
		// A server that ignores `after` would otherwise be read for ever.
		if len(page) > 0 && len(h.messages) > 0 && page[len(page)-1].MessageID == h.messages[len(h.messages)-1].MessageID {
			return h, nil
		}
		h.messages = append(h.messages, page...)
		h.messages = h.messages[max(0, len(h.messages)-keptMessages):]

		// An older node has no hasNewer, and its cursor counts events: it is paged by the count of messages.
		hasNewer := outcome.structured.Get("hasNewer")
		if cursor, err := strconv.Atoi(string(outcome.structured.Get("cursor"))); err == nil && hasNewer != nil {
			h.end = cursor
		} else {
			h.end = max(h.end, 0) + len(page)
		}
		if len(page) == 0 || hasNewer.Kind() == 'f' {
			return h, nil
		}
	}
}
