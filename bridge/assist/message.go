package assist

import (
	"slices"
	"strings"

	"clarkcant/internal/rawjson"
	"clarkcant/internal/rpc"
	"clarkcant/internal/timeline"
	"clarkcant/internal/tools"
)

// message is what a call that starts a turn says: an ask, or the answer to a question.
type message struct {
	text     string // of an ask; for an answer, all that was answered
	question string // of an answer

	params, arguments rawjson.Object
}

// readMessage returns false for a call that the node would refuse, which is left for it to refuse.
func readMessage(call *rpc.Call) (message, bool) {
	m := message{params: call.AllParams()}
	m.arguments = rawjson.ObjectOf(m.params.Get("arguments"))
	if call.Name == tools.AnswerQuestion {
		m.question = rawjson.String(m.arguments.Get("questionId"))
		answer := rawjson.Object{}
		for _, key := range []string{"text", "optionIds", "confirmed"} {
			if value := m.arguments.Get(key); value != nil {
				answer = answer.With(key, value)
			}
		}
		canonical := answer.JSON()
		_ = canonical.Canonicalize() // as it was, if that fails
		m.text = string(canonical)
		return m, call.Conversation != "" && m.question != ""
	}
	m.text = tools.Trim(rawjson.String(call.Text))
	return m, m.text != "" && (call.Conversation != "" || m.arguments.Get("conversationId") == nil)
}

func (m message) repeats(earlier message) bool {
	return m.text == earlier.text && m.question == earlier.question
}

// title is what the node would call a conversation opened with m.
func (m message) title() []byte {
	if title := m.arguments.Get("title"); isString(title) {
		return title
	}
	return rawjson.Quote(tools.TitleFor(m.text))
}

// after returns what was stored after m, or false if m is not among messages.
func (m message) after(messages []timeline.Message) ([]timeline.Message, bool) {
	for i, stored := range slices.Backward(messages) {
		switch rest := messages[i+1:]; {
		case m.question == "" && isUsers(stored) && stored.Text() == m.text:
			return rest, true
		case m.question != "" && stored.Closes(m.question):
			// The record of an answer is followed by the answer as a user's message.
			if len(rest) > 0 && rest[0].Role == timeline.User {
				rest = rest[1:]
			}
			return rest, true
		}
	}
	return nil, false
}

// isUsers leaves out the messages that the node writes in the user's place to carry a turn on.
func isUsers(stored timeline.Message) bool { return stored.Role == timeline.User && !stored.ByHost() }

// replies returns Clark's messages up to the user's next one, or none while the node carries the turn on.
func replies(messages []timeline.Message) []timeline.Message {
	if next := slices.IndexFunc(messages, isUsers); next >= 0 {
		messages = messages[:next]
	}
	if len(messages) > 0 && messages[len(messages)-1].ByHost() {
		return nil
	}
	return clarks(messages)
}

func clarks(messages []timeline.Message) []timeline.Message {
	return slices.DeleteFunc(slices.Clone(messages), func(stored timeline.Message) bool { return stored.Role == timeline.User })
}

// partOf reports whether stored is one of the messages that reply was joined from.
func partOf(reply string, stored timeline.Message) bool {
	return strings.Contains("\n\n"+reply+"\n\n", "\n\n"+stored.Text()+"\n\n")
}
