package talk

import (
	"cmp"
	"context"
	"slices"
	"time"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/shell/input"
	"clarkcant/internal/shell/prompt"
	"clarkcant/internal/shell/ui"
	"clarkcant/internal/wire/rpc"
)

// offerQuestion makes the newest open question the one that the next line answers. When that
// changes what a line means, it shows the change, and only lines begun after that are taken.
func (c *chat) offerQuestion() {
	before := c.asked
	c.asked = c.newestQuestion()
	justShown := c.justShown
	c.justShown = nil
	switch {
	case c.asked == nil && before == nil:
	case c.asked == nil:
		c.notef("the question was closed elsewhere, or it expired")
		c.awaitNotice()
	case before == nil || before.QuestionID != c.asked.QuestionID:
		c.showQuestion(justShown)
		c.awaitNotice()
		if c.Person {
			c.Notes.Notef(ui.Dim, "Type %s. Enter alone skips the question.", cmp.Or(howToAnswer[c.asked.QuestionType].inChat, "your answer"))
		}
	case c.Person && len(justShown) > 0:
		c.showQuestion(justShown) // they may have pushed it off the screen
	}
}

// newestQuestion returns nil if none is open.
func (c *chat) newestQuestion() *timeline.Block {
	questions := timeline.OpenQuestions([]timeline.Message{{Blocks: c.open}}, c.now())
	if len(questions) == 0 {
		return nil
	}
	return &questions[len(questions)-1]
}

// showQuestion prints the question, unless the last message holds it.
func (c *chat) showQuestion(justShown []timeline.Message) {
	if !timeline.HasCard(justShown[max(len(justShown)-1, 0):], *c.asked) {
		c.Out.Notef(ui.Plain, "%s", ui.NumberedQuestion(*c.asked))
	}
	if c.Person && c.Notes.Terminal && !c.Out.Terminal {
		c.Notes.Notef(ui.Plain, "%s", ui.NumberedQuestion(*c.asked)) // stdout may be going to a file
	}
	c.markShown(c.id, []timeline.Block{*c.asked})
}

// awaitNotice gives a person time to see that the question has changed.
func (c *chat) awaitNotice() {
	if c.Person {
		c.Prompt.Pause()
		c.askedSince = time.Now()
	}
}

func (c *chat) label(begun time.Time) string {
	if c.choices != nil {
		return "number> "
	}
	if c.asked != nil && !begun.Before(c.askedSince) {
		return "answer> "
	}
	return "> "
}

// checkSeen refuses a line that was begun before the question was shown, or before it closed. The line is
// not sent as a message either, because Clark would take an "ok" that follows its question for a yes.
func (c *chat) checkSeen(line prompt.Line) error {
	switch {
	case !line.Begun.Before(c.askedSince):
		return nil
	case c.asked == nil:
		return input.Mistakef("%.40q was not sent, because the question closed as you typed%s", ui.OneLine(line.Text), c.recall)
	}
	return input.Mistakef("%.40q was not sent, because you began it before Clark asked: %s\nAnswer that, or skip it with Enter%s",
		ui.OneLine(line.Text), ui.OneLine(c.asked.Prompt), c.recall)
}

// unseenByScript is the refusal of a piped line that may have been written with no thought of the open question.
func (c *chat) unseenByScript() error {
	advice := "To answer it: " + c.answerCommand(*c.asked)
	if c.raised[c.asked.QuestionID] {
		advice += "\nIn a script, start an answer's line with /answer, or skip the question with an empty line"
	}
	return input.Mistakef("the next line was not sent, because Clark asks: %s\n%s", ui.OneLine(c.asked.Prompt), advice)
}

// answer answers the open question. A script answers only a question that its own message raised.
func (c *chat) answer(ctx context.Context, words string) error {
	if c.asked == nil {
		return input.Mistakef("no question is open, so the answer was not sent\nLeave out /answer to send a message")
	}
	question := *c.asked
	if !c.Person && !c.raised[question.QuestionID] {
		return c.unseenByScript()
	}
	answer, err := input.AnswerByNumber(question, words)
	if err != nil {
		return input.Mistakef("%v\nAnswer again, or press Enter alone to write something else", err)
	}
	end, err := c.deliver(ctx, func() (conversation.Message, error) { return rest.AnswerTo(question.QuestionID, answer), nil })
	if end.State != conversation.NotSent || rpc.IsFault(err, rpc.Refused) {
		c.dropQuestion()
	}
	return err
}

func (c *chat) skipQuestion() {
	c.notef("left the question open; to answer it later: %s", c.answerCommand(*c.asked))
	c.dropQuestion()
}

func (c *chat) dropQuestion() {
	id := c.asked.QuestionID
	c.open = slices.DeleteFunc(c.open, func(card timeline.Block) bool { return card.QuestionID == id })
	c.asked = nil
}
