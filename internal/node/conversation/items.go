package conversation

import (
	"slices"

	"clarkcant/internal/node/timeline"
)

// keptBytes is how much stored text a thread holds for its client. The rest is read again when it is wanted.
const keptBytes = 64 << 10

// item is a stored message that the client is to be given.
type item struct {
	Entry
	// size is that of the Message, or 0 if it is not held.
	size int
	// unrelated marks the host's messages that no turn of ours accounts for.
	unrelated bool
}

func (i *item) dropMessage() { i.Message, i.size = timeline.Message{}, 0 }

// trimLocked bounds the items. Past a page of them, they are only counted.
func (c *thread) trimLocked() {
	const keptSeen = 8 // among which is the last reply, to be quoted
	seen, unseen, bytes := 0, 0, 0
	for _, stored := range c.items {
		if c.shown.has(stored.Position) {
			seen++
		}
	}
	c.items = slices.DeleteFunc(c.items, func(stored *item) bool {
		isReply := c.turn != nil && slices.Contains(c.turn.replyAt, stored.Position)
		if c.shown.has(stored.Position) {
			stored.dropMessage()
			seen--
			return seen >= keptSeen && !isReply
		}
		if unseen++; unseen > pageSize && !isReply {
			c.others = c.others.with(only(stored.Position))
			return true
		}
		if bytes+stored.size > keptBytes {
			stored.dropMessage()
		}
		bytes += stored.size
		return false
	})
	c.others = c.others.without(c.shown...)
	// What lies before every item is dealt with, and need not be told apart any more.
	if c.turn != nil && len(c.items) > 0 && len(c.shown) > 0 && c.shown[0].end < c.items[0].Position {
		c.shown = c.shown.without(span{0, c.items[0].Position - 1})
	}
}
