package tools

// Added holds the tools that assist adds. The node does not know them.
var Added = []Tool{
	{
		Name: WaitForReply, Title: "Wait for Clark's reply", Effect: Reads,
		Description: "Collect a reply that Clark was still working on, a background result, or what follows an approval. It sends Clark nothing, so call it again for as long as it says that Clark is still working.",
		InputSchema: []byte(onlyConversation),
	},
	{
		Name: SearchConversations, Title: "Search conversations", Effect: Reads,
		Description: "Find what Clark said, in any conversation and however long ago, best match first. The person's own messages are not searched.",
		InputSchema: []byte(schemaStart +
			`"query":{"type":"string","minLength":1,"maxLength":500,"description":"Up to 12 words, any of which may match. There are no phrases. A date, or a word such as yesterday, limits the search to that time."}` +
			`,"conversationId":{"type":"string","description":"Search only this conversation."}` +
			`,"limit":{"type":"integer","minimum":0,"maximum":50,"description":"How many matches to give; 10 by default."}` +
			`},"required":["query"]}`),
	},
	{
		Name: ListWork, Title: "List background work", Effect: Reads,
		Description: "List the background jobs, tasks and commands that are running, are queued or have just ended. A reply being written is not among them.",
		InputSchema: []byte(noArguments),
	},
	{
		Name: StopWork, Title: "Stop one piece of work", Effect: Writes, Destructive: true,
		Description: "Stop one piece of background work, or take it out of the queue. Everything else goes on.",
		InputSchema: []byte(schemaStart + `"workId":{"type":"string","description":"The work's id, from list_work."}},"required":["workId"]}`),
	},
}

// FindAssisted is Find for a client of assist, whose read_conversation takes more arguments than the node's.
func FindAssisted(name string) (Tool, bool) {
	tool, known := Find(name)
	if name == ReadConversation {
		tool.Description = "Read a conversation's newest messages, as many as fit. The result says how to get the rest. If this client cuts a result short, ask for fewer with last."
		tool.InputSchema = []byte(schemaStart + conversation +
			`,"last":{"type":"integer","minimum":0,"description":"Read only the last this many messages."}` +
			`,"after":{"type":"integer","minimum":0,"description":"Read on after this message number, such as a result's cursor. By itself, 0 reads from the start."}` +
			`,"before":{"type":"integer","minimum":0,"description":"Read the messages just before this message number."}` +
			`,"message":{"type":"string","description":"Read this message whole, and those around it: a number, or an id from search_conversations."}` +
			`,"offset":{"type":"integer","minimum":0,"description":"With message: where to read on in a long one, as an earlier result said."}` +
			`},"required":["conversationId"]}`)
	}
	return tool, known
}
