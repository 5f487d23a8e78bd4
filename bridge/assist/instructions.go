package assist

import (
	"strings"

	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
)

const whatClarkIs = "Clark is the person's own AI agent. It runs on their ClarkCant node, with its own memory, files and tools, and its conversations outlast this chat."

// advice is told only to a client that has the tool.
var advice = []struct{ tool, sentence string }{
	{tools.AskClark, "Use ask_clark when the person mentions Clark, or wants something done or looked up on that node; pass conversationId to continue a conversation."},
	{tools.WaitForReply, "A turn can take minutes: when a result says still-working, call wait_for_reply with its conversationId until the reply comes, and do not send the message again."},
	{tools.SearchConversations, "search_conversations finds what Clark said earlier."},
	{tools.ListWork, "list_work shows its background work."},
	{tools.AskClark, "Approvals and secrets are for the person to give, in the ClarkCant app."},
}

// withInstructions adds our sentences to an answer to initialize, after the node's own.
// Some clients show their model nothing else of a server.
func (a *Assist) withInstructions(line []byte) []byte {
	message := rawjson.ObjectOf(line)
	result := rawjson.ObjectOf(message.Get("result"))
	if result == nil {
		return line
	}
	text := rawjson.String(result.Get("instructions")) + "\n\n" + whatClarkIs
	for _, item := range advice {
		if a.bridge.Filter.Allows(item.tool) {
			text += " " + item.sentence
		}
	}
	return message.With("result", result.With("instructions", rawjson.Quote(strings.TrimSpace(text))).JSON()).JSON()
}
