package conversation

import (
	"context"
	"slices"

	"clarkcant/internal/node/timeline"
)

// Fetch reads the messages at some positions, which are in order. The log keeps no text.
func (c *Conversation) Fetch(ctx context.Context, positions []int) (map[int]timeline.Message, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, 2*firstReadLimit, errSilent)
	defer cancel()
	found, readTo := map[int]timeline.Message{}, 0
	for _, position := range positions {
		if position <= readTo {
			continue
		}
		page, err := ReadPage(ctx, c.node, c.ID, Query{After: position - 1})
		if err != nil {
			return found, err
		}
		for i, raw := range page.Raw {
			if _, wanted := slices.BinarySearch(positions, page.Start+i+1); wanted {
				var message timeline.Message
				_ = message.UnmarshalJSON(raw) // the log has decoded it before
				found[page.Start+i+1] = message
			}
		}
		readTo = page.End
	}
	return found, nil
}

// TakeReply returns the reply of a turn that is no longer Running. What the request
// brought is given once and not kept; after that the reply is read from the log.
func (t *Turn) TakeReply(ctx context.Context) ([]timeline.Message, error) {
	c := t.conversation
	c.mu.Lock()
	brought, f := t.reply, t.factsLocked()
	t.reply = nil
	c.mu.Unlock()
	status := f.status()
	logAddsNothing := f.request.response.Complete && !status.Steered && status.Caveat == ""
	switch {
	case status.Err != nil, status.AwaitsReply():
		return nil, nil //nolint:nilerr // the turn's failure is in its Status; only a failed read is one here
	case brought != nil && logAddsNothing:
		return brought, nil
	case len(status.ReplyAt) == 0 && !f.readSinceRequest() && f.evidence.unreadable == nil:
		if err := c.Refresh(ctx); err != nil {
			return nil, err
		}
		status = t.Status()
	}

	found, err := c.Fetch(ctx, status.ReplyAt)
	logLacksIt := len(found) == 0 && (err == nil || Lasting(err))
	if logLacksIt && brought != nil {
		return brought, nil // it is less than the log would tell, but all that there is
	}
	var reply []timeline.Message
	for _, position := range status.ReplyAt {
		if message, ok := found[position]; ok {
			reply = append(reply, message)
		}
	}
	return reply, err
}

// HoldsLongReply reports whether the request brought a long reply, which has not been taken.
func (t *Turn) HoldsLongReply() bool {
	t.conversation.mu.Lock()
	defer t.conversation.mu.Unlock()
	return textLength(t.reply) > keptReply
}

func textLength(messages []timeline.Message) (length int) {
	for _, message := range messages {
		for _, block := range message.Blocks {
			length += len(block.Content) + len(block.Raw)
		}
	}
	return length
}
