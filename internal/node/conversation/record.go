package conversation

import (
	"slices"
	"strings"
	"time"

	"clarkcant/internal/node/timeline"
)

// record takes in the page's messages that are new to the thread. Looks may overlap.
// With adopt, the newest message of our origin is taken for ours, as after a restart.
func (c *thread) record(page *Page, adopt bool) error {
	messages, err := page.Messages()
	if err != nil {
		return err
	}
	var now time.Time
	if len(messages) > 0 {
		now = c.node.Now()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status = page.Status
	backlog := c.position != Newest && page.Start > c.position
	if backlog {
		c.others = c.others.with(span{c.position, page.End})
		c.prompts.settle(page.Start) // their replies may be among what was passed over
	}
	for i, message := range messages {
		if position := page.Start + i + 1; position > c.position {
			entry := c.prompts.interpret(message, position)
			c.prompts.settle(c.settled)
			c.cards = timeline.OpenCards([]timeline.Message{{Blocks: c.cards}, message}, now)
			if entry.Kind == Said {
				entry.Prompt.sameOrigin = message.Origin == "" || message.Origin == c.options.Origin
				if adopt && !c.caughtUp && entry.Prompt.sameOrigin && (c.turn == nil || c.turn.adopted) {
					c.adoptLocked(entry.Prompt, words(message))
				}
			}
			if !backlog {
				c.fileLocked(entry, len(page.Raw[i]))
			}
		}
	}
	if page.End >= c.position {
		c.position, c.halfRead = page.End, !page.Last
	}
	if !c.caughtUp && c.turn == nil {
		c.items, c.others = nil, nil // it was all there before we came
	}
	c.searched = c.searched || (adopt && !c.caughtUp && page.Last)
	c.caughtUp = c.caughtUp || page.Last
	c.trimLocked()
	return nil
}

// recordOwnExchange takes in t's message and its reply without having read them.
func (c *thread) recordOwnExchange(t *turn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.turn != t || c.position >= t.before+2 {
		return // another look was quicker
	}
	c.position = t.before + 2
	c.prompts.settle(c.position)
	t.prompt = &Prompt{Position: t.before + 1, Quote: quote(t.message.Text), At: t.began, ours: true}
	c.prompts.add(t.prompt)
	c.fileLocked(Entry{Position: c.position, Kind: Reply, Prompt: t.prompt}, 0)
	c.trimLocked()
}

func (c *thread) adoptLocked(prompt *Prompt, text string) {
	t := newTurn(identity{Text: text}, prompt.Position-1)
	t.adopted, t.state, t.request, t.prompt, t.client = true, Running, lost, prompt, leftWaiting
	t.began, t.sentAt, prompt.ours = c.localTime(prompt.At), time.Now(), true
	c.turn, c.items, c.others, c.deferred = t, nil, nil, nil
}

// fileLocked decides whether an entry is given to the client, counted or left out.
func (c *thread) fileLocked(entry Entry, size int) {
	t := c.turn
	stored := &item{Entry: entry, size: size}
	switch entry.Kind {
	case Continuation:
		return
	case Said:
		if t != nil && t.prompt == nil && c.isOurs(t, entry) {
			t.prompt, entry.Prompt.ours = entry.Prompt, true
			entry.Prompt.open = t.state == Running || t.outcome == Lost || !t.endedUnanswered()
		}
		if t != nil && t.prompt == nil {
			t.recorded = false // that was someone else's answer
		}
		if !entry.Prompt.ours {
			c.others = c.others.with(only(entry.Position))
		}
		return
	case Reply:
		c.dropLoneQuestionsLocked(entry.Message)
		if t != nil && t.prompt != nil && entry.Prompt == t.prompt {
			c.repliedLocked(t, entry)
		} else if !c.completeDeferredLocked(entry) && (entry.Prompt == nil || !entry.Prompt.ours) {
			c.others = c.others.with(only(entry.Position))
			return
		}
	case CarriedOn:
		stored.unrelated = !c.spokeLastLocked()
	case FromHost:
		if t != nil && t.message.Question != "" && t.outcome != NotSent && !t.recorded && entry.Message.Closes(t.message.Question) {
			t.recorded = true
			return
		}
		stored.unrelated = !c.completeDeferredLocked(entry)
	}
	c.items = append(c.items, stored)
}

// isOurs recognises our message in the log. The node gives no id for it.
func (c *thread) isOurs(t *turn, entry Entry) bool {
	if !t.findable || entry.Position <= t.before || !entry.Prompt.sameOrigin {
		return false
	}
	if t.message.Question != "" {
		return t.recorded // the node stores the record of an answer, and then the answer in words of its own
	}
	// If the text held a secret, only its start comes back as it was.
	stored := words(entry.Message)
	start, _, redacted := strings.Cut(stored, "[redacted]")
	return stored == t.message.Text || (redacted && strings.HasPrefix(t.message.Text, start))
}

func (c *thread) spokeLastLocked() bool {
	for _, prompt := range slices.Backward(c.prompts) {
		if !prompt.byHost {
			return prompt.ours
		}
	}
	return false
}

func (c *thread) dropLoneQuestionsLocked(reply timeline.Message) {
	c.items = slices.DeleteFunc(c.items, func(stored *item) bool {
		id := loneQuestion(stored.Message)
		return id != "" && slices.ContainsFunc(reply.Blocks, func(block timeline.Block) bool { return block.QuestionID == id })
	})
}
