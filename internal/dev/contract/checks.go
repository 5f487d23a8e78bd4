package main

// A need is what a check asks of the node and its owner.
type need int

const (
	// nothing means that the check sends Clark no message.
	nothing need = iota
	// aMessage spends a turn only if the node has a model.
	aMessage
	noModel
	aModel
	aClick
)

// check tests one thing that the program assumes of a node.
type check struct {
	name  string
	needs need
	run   func(*trial)
	// noticed is what goes wrong for a user of the program when the assumption is false.
	assumption, noticed string
}

// checks holds the most important first within each group: no model, a few turns, a click.
var checks = []check{
	{
		"reply-time", aMessage, checkReplyTime,
		"A reply has its message's createdAt",
		"After a broken connection or in a shared conversation, a reply may be matched to the wrong message.",
	},
	{
		"stored-as-sent", aMessage, checkStoredAsSent,
		"Our message is stored as we sent it",
		"After a broken connection, a message that arrived is reported as missing, and may be sent twice.",
	},
	{
		"pages", nothing, checkPages,
		"Sequences have no gaps, and a page's window is right",
		"read and wait_for_reply skip messages, or show them twice.",
	},
	{
		"cursor", nothing, checkCursor,
		"read_conversation's cursor is a position, clamped to the newest message",
		"An AI client misses replies, or waits for one that has come.",
	},
	{
		"origin", aMessage, checkOrigin,
		"/mcp, and a stream marked mcp, both store the origin mcp",
		"An AI client's message is not recognised as its own, or is judged by another policy.",
	},
	{
		"done-event", aMessage, checkDoneEvent,
		"A done event's messageIds are in its timeline",
		"ask and chat need another request for each reply, and may show its cards late.",
	},
	{
		"tools", nothing, checkTools,
		"tools/list has the tools and arguments that we know",
		"An AI client's calls are refused, or lose an argument.",
	},
	{
		"host-command", nothing, checkHostCommand,
		"A host command stores only its answer",
		"After a slash command, the conversation seems to have a message that Clark is still working on.",
	},
	{
		"nine-words", aMessage, checkNineWords,
		"A short sentence that starts like a command to the app is taken for one, and nine words are not",
		"Our advice to use more words does not get the message to Clark.",
	},
	{
		"parked", noModel, checkParked,
		"With no model a message is task-parked, with a blocked card",
		"On a node with no model, ask seems to succeed or waits for ever, and does not say why.",
	},
	{
		"uploads", nothing, checkUploads,
		"The names, types and sizes of our attachments are accepted",
		"ask -f fails, or Clark cannot tell the parts of a long text apart.",
	},
	{
		"eight-files", aMessage, checkEightFiles,
		"A message takes eight attachments",
		"ask fails on a long text, or Clark gets only a part of it.",
	},
	{
		"search", aMessage, checkSearch,
		"Search finds replies only, and reports the period that it was limited to",
		"search misses replies, passes the user's words off as Clark's, or finds nothing without saying why.",
	},
	{
		"errors", nothing, checkErrors,
		"The bodies of 401, 404 and 413 have the known shapes",
		"A wrong token, an unknown conversation or a large file gets a vague error, or the blame goes to a gateway.",
	},
	{
		"idle-stop", nothing, checkIdleStop,
		"A stop says false when nothing is running",
		"A turn that was lost stays \"still working\", and stop claims to have stopped it.",
	},

	{
		"arrival", aModel, checkArrival,
		"A message is stored on arrival, and its reply ends with a connection card",
		"A running turn is reported as never sent, or its reply is taken for a background result.",
	},
	{
		"queue", aModel, checkQueue,
		"A stream of another origin waits in silence, and interrupts nothing",
		"A message from an AI client or from ask cuts off the reply that the person is reading.",
	},
	{
		"steer", aModel, checkSteer,
		"A stream of the same origin ends as steered",
		"A second message during a reply is reported wrongly, or cuts the reply off.",
	},
	{
		"disconnect", aModel, checkDisconnect,
		"A turn outlives its connection, and is stored",
		"After a broken connection, we wait for a reply that never comes.",
	},
	{
		"stop", aModel, checkStop,
		"A stop ends the running turn and those that wait, with the known titles",
		"A reply that was cut off is shown as complete, or Clark goes on after Esc.",
	},
	{
		"interrupt", aModel, checkInterrupt,
		"ask_clark interrupts a running turn",
		"Behind a gateway that passes only /mcp, messages are refused that the node would have taken.",
	},
	{
		"answer", aModel, checkAnswer,
		"An answer stores its record, a user message and the reply, in that order",
		"After answering a question, Clark's reply is not shown, or the question seems still open.",
	},
	{
		"background", aModel, checkBackground,
		"/background is listed as work, and its result is stored before a notice with its workId",
		"ask --wait and wait_for_reply end before the result has come.",
	},
	{
		"parts", aModel, checkParts,
		"Clark can read the last of several 32 KiB parts",
		"Clark answers about a long text without having seen all of it.",
	},

	{
		"approval", aClick, checkApproval,
		"A granted approval leaves the inbox at once and is listed as work; the receipt and the continuation follow",
		"We say that the person has not decided while the command runs, or stop waiting before Clark carries on.",
	},
}
