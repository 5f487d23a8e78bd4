package main

import "time"

// The checks here are about turns that run, wait and stop.

func checkIdleStop(t *trial) {
	if t.stop() {
		t.failf("it said true in an empty conversation")
	}
}

func checkArrival(t *trial) {
	turn := t.beginLongTurn("")
	during := t.log()
	reply := t.modelReply(turn.stream)
	if !reply.isReply() {
		card := reply.lastBlock()
		t.failf("the reply ends with a block of type %q and subject %q", card.Type, card.Subject)
	}
	if len(during.fromUser()) == 0 {
		t.failf("while the model wrote, the conversation held %v", during)
	}
	if _, endedAlready := during.withID(reply.MessageID); endedAlready {
		t.skipf("the model finished before the conversation could be read")
	}
}

func checkQueue(t *trial) {
	turn := t.beginLongTurn("")
	second := t.send("mcp", shortPrompt)
	firstReply := t.modelReply(turn.stream)
	if firstReply.wasStopped() {
		t.failf("the running turn was stopped")
	}
	t.skipIfBrief(turn)
	if firstReply.byFallbackModel() {
		t.skipf("a fallback model answered, and such a turn gives up its place")
	}
	if resolution := t.end(second).Resolution; resolution == "steered" {
		t.failf("the second message was steered into the turn of another origin")
	}
	// The two streams have a connection each, so their events may arrive a little out of order.
	if early := turn.endedAt.Sub(second.beganAt); early > time.Second {
		t.failf("the second stream had an event %v before the first ended", early.Round(time.Second))
	}
	if t.modelReply(second).wasStopped() {
		t.failf("the second message was stopped")
	}
}

func checkSteer(t *trial) {
	turn := t.beginLongTurn("mcp")
	resolution := t.end(t.send("mcp", "You may leave out the rest of the numbers.")).Resolution
	if t.modelReply(turn.stream).wasStopped() {
		t.failf("the running turn was stopped")
	}
	if resolution != "steered" {
		t.skipIfBrief(turn)
		t.failf("it ended as %q", resolution)
	}
	t.userMessages(2)
}

func checkDisconnect(t *trial) {
	turn := t.beginLongTurn("")
	turn.body.Close()
	endedAlready := t.log().index(message.isReply) >= 0
	switch reply := t.awaitReply(0); {
	case reply.wasStopped():
		t.failf("closing the connection stopped the turn")
	case reply.lastBlock().Status == "blocked":
		t.skipf("the model failed: %s", reply.lastBlock().Detail)
	case endedAlready:
		t.skipf("the model finished before the connection was closed")
	}
}

// awaitReply returns the first reply at or after that place in the log.
func (t *trial) awaitReply(from int) message {
	var later log
	came := t.poll(checkLimit/2, func() bool {
		later = t.log()[from:]
		return later.index(message.isReply) >= 0
	})
	if came {
		return later[later.index(message.isReply)]
	}
	if t.stop() {
		t.skipf("the model was still writing after %v", checkLimit/2)
	}
	t.failf("no turn is running, and no reply was stored: %v", later)
	return message{}
}

func checkStop(t *trial) {
	turn := t.beginLongTurn("")
	waiting := t.send("mcp", shortPrompt)
	if !t.poll(settleTime, func() bool { return len(t.log().fromUser()) == 2 }) {
		t.failf("the waiting message was not stored")
	}
	if t.log().index(message.isReply) >= 0 {
		t.skipf("the first turn ended before it could be stopped")
	}
	if !t.stop() {
		t.skipIfBrief(turn)
		t.failf("the stop said false while a turn was running")
	}
	runningReply := t.reply(turn.stream)
	waitingReply := t.reply(waiting)
	if !runningReply.wasStopped() && waitingReply.wasStopped() {
		t.skipIfBrief(turn)
	}
	if !runningReply.wasStopped() {
		t.failf("the running turn's card has the title %q", runningReply.lastBlock().Title)
	}
	if !waitingReply.wasStopped() {
		t.failf("the waiting turn's card has the title %q", waitingReply.lastBlock().Title)
	}
}

func checkInterrupt(t *trial) {
	turn := t.beginLongTurn("")
	var asked struct{ Resolution string }
	t.tool("ask_clark", object{"text": shortPrompt}, &asked)
	if asked.Resolution == "steered" || asked.Resolution == "background" {
		t.skipf("the node has a decision provider, which chose %q", asked.Resolution)
	}
	if !t.reply(turn.stream).wasStopped() {
		t.skipIfBrief(turn)
		t.failf("the running turn went on to its end")
	}
}

func checkAnswer(t *trial) {
	prompt := scripted("question confirm", "Use your ask_user_question tool to ask me one question of type confirm: shall we go on?",
		"When I have answered, reply with one word.")
	card, asked := t.modelReply(t.send("", prompt)).block(func(b block) bool { return b.Type == "question-card" })
	if !asked || card.QuestionType != "confirm" {
		t.skipf("the model asked no yes-or-no question")
	}
	before := len(t.log())
	t.post(t.route("questions/"+card.QuestionID+"/answer"), object{"confirmed": true}, new(struct{}))

	added := t.log()[before:]
	record := added.index(func(m message) bool {
		return m.has(func(b block) bool { return b.Name == "ask_user_question" && b.Args.QuestionID == card.QuestionID })
	})
	note := added.index(message.isUser)
	reply := added.index(message.isReply)
	if inOrder := 0 <= record && record < note && note < reply; !inOrder {
		t.failf("the answer stored %v, in which the record, the user message and the reply have the places %d, %d and %d",
			added, record+1, note+1, reply+1)
	}
}
