package assist

import (
	"fmt"
	"strings"

	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
)

// advice follows the sentence on what Clark is, and is told only to a client that has the tool. Codex shows its
// model only the first line, up to 250 characters, so that line stands alone.
var advice = []struct{ tool, words string }{
	{tools.AskClark, " Use ask_clark when they mention Clark or want work done there."},
	{tools.WaitForReply, " If Clark is still working, call wait_for_reply until the reply comes; never resend."},
	{tools.AskClark, "\nClark has its own memory, files and tools, and a turn can take minutes. Pass conversationId to continue a conversation."},
	{tools.AskClark, " Approvals and secrets are for the person to give, in the ClarkCant app."},
	{tools.SearchConversations, "\nsearch_conversations finds what Clark said earlier."},
	{tools.ListWork, "\nlist_work shows its background work."},
}

// instructions are our sentences on how to use the tools.
func (a *Assist) instructions() string {
	text := "Clark is the person's own AI agent, on their ClarkCant node."
	if a.options.NodeName != "" {
		text = fmt.Sprintf("Clark is the person's own AI agent, on their ClarkCant node %q.", a.options.NodeName)
	}
	for _, item := range advice {
		if a.bridge.Filter.Allows(item.tool) {
			text += item.words
		}
	}
	return text
}

// withInstructions adds our sentences to an answer to initialize, before the node's own.
// Some clients show their model nothing else of a server.
func (a *Assist) withInstructions(line []byte) []byte {
	message := rawjson.ObjectOf(line)
	result := rawjson.ObjectOf(message.Get("result"))
	if result == nil {
		return line
	}
	text := a.instructions() + "\n\n" + rawjson.String(result.Get("instructions"))
	return message.With("result", result.With("instructions", rawjson.Quote(strings.TrimSpace(text))).JSON()).JSON()
}
