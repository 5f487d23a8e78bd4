package talk

import (
	"context"
	"slices"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/timeline"
)

// recalled is how many messages a chat shows of a conversation that it takes up.
const recalled = 6

// shown names something that is on the screen already. One field is set.
type shown struct {
	message  string // a stored message's id
	card     string // a question's or an approval's id
	said     string // the start of a message of ours
	answered string // the id of a question that we answered
	// answerInWords is the user message that the node stores next, after the record of our answer.
	answerInWords bool
}

// resume shows where a conversation stands, and follows it from there.
func (c *chat) resume(ctx context.Context) error {
	messages, end, err := conversation.Recent(ctx, c.turns(), c.id)
	if err != nil {
		return err
	}
	c.open = timeline.OpenCards(messages, c.now())
	timeline.SettleCards(messages, c.now())
	if c.Person {
		c.notef("continuing %s", c.title(ctx, c.id))
		c.justShown = messages[max(len(messages)-recalled, 0):]
	}
	for _, message := range c.justShown {
		c.transcript.Print(c.Out, message)
		c.Out.Printf("\n")
	}
	for _, message := range messages {
		if message.Role == timeline.User && !message.ByHost() {
			message.Blocks = slices.DeleteFunc(slices.Clone(message.Blocks), func(block timeline.Block) bool { return block.Type != timeline.TextBlock })
			c.Prompt.Remember(message.Text())
		}
	}
	c.startFollowing(ctx, end)
	return nil
}

// startFollowing has all that is stored after a position shown at the prompt.
func (c *chat) startFollowing(ctx context.Context, after int) {
	ctx, c.stopFollowing = context.WithCancel(ctx)
	id, news := c.id, c.news
	post := func(show func()) {
		select {
		case news <- show:
		case <-ctx.Done():
		}
	}
	notef := func(format string, args ...any) { post(func() { c.notef(format, args...) }) }
	told := "" // the failure that was last reported
	show := func(entry conversation.Stored) {
		after = entry.Position
		told = ""
		post(func() {
			c.showEntry(entry)
			c.offerQuestion()
		})
	}
	go func() {
		// Even a refusal may pass, as when a restarted node has yet to write its token.
		for pace := (conversation.Backoff{}); ctx.Err() == nil; pace.Wait(ctx) {
			if err := c.follow(ctx, id, after, notef, show); ctx.Err() == nil && err.Error() != told {
				told = err.Error()
				notef("%s", told)
			}
		}
	}()
}

// afterTurn notes what our own turn has shown, so that it is not shown again when it is met in the log.
func (c *chat) afterTurn(end result, question string) {
	if end.State == conversation.NotSent {
		return
	}
	if question != "" {
		c.shown[shown{answered: question}]++
	} else {
		c.shown[shown{said: end.Quote}]++
	}
	for _, message := range end.Reply {
		c.shown[shown{message: message.MessageID}]++
		for _, block := range c.takeCards(message).Blocks {
			c.raised[block.QuestionID] = true
		}
	}
	c.justShown = end.Reply
	c.notePersonsPart(end.Reply)
	switch {
	case end.State == conversation.Deferred && end.Resolution == timeline.Steered:
		c.notef("that joined the reply that Clark is already writing, which will appear here")
	case end.State == conversation.Deferred:
		c.notef("Clark goes on with this in the background; the result will appear here")
	}
}

// takeCards notes the cards that a message opens and settles. It returns the message
// without a card that was shown before, and without the records of questions.
func (c *chat) takeCards(message timeline.Message) timeline.Message {
	message.Blocks = slices.DeleteFunc(slices.Clone(message.Blocks), func(block timeline.Block) bool {
		card := shown{card: block.QuestionID + block.ApprovalID}
		known := c.shown[card] > 0
		if card.card != "" {
			c.shown[card]++
		}
		return known
	})
	c.open = timeline.OpenCards([]timeline.Message{{Blocks: c.open}, message}, c.now())
	message.Blocks = slices.DeleteFunc(message.Blocks, func(block timeline.Block) bool { return block.Name == timeline.QuestionTool })
	return message
}

// once reports whether key was noted, and takes one off its count: the same words may be said twice.
func (c *chat) once(key shown) bool {
	noted := c.shown[key] > 0
	c.shown[key]--
	if c.shown[key] <= 0 {
		delete(c.shown, key)
	}
	return noted
}

// showEntry shows a stored message, unless it is one of our own turn's.
func (c *chat) showEntry(entry conversation.Stored) {
	message := c.takeCards(entry.Message)
	for _, block := range entry.Message.Blocks {
		if block.Name == timeline.QuestionTool && c.once(shown{answered: block.Args.QuestionID}) {
			c.shown[shown{answerInWords: true}]++
		}
	}
	ours := c.once(shown{message: message.MessageID})
	if entry.Kind == conversation.Said && (message.Origin == "" || message.Origin == rest.Origin) {
		ours = c.once(shown{answerInWords: true}) || c.once(shown{said: entry.Quote})
	}
	if ours || entry.Kind == conversation.Continuation || len(message.Blocks) == 0 {
		return
	}
	c.transcript.Print(c.Out, message)
	c.justShown = []timeline.Message{message}
	c.notePersonsPart(c.justShown)
	c.Out.Printf("\n")
}
