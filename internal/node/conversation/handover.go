package conversation

import (
	"cmp"
	"slices"
	"time"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/wire/rawjson"
)

// handOverLocked makes a report, and marks what it holds as seen. t may be nil.
func (c *thread) handOverLocked(t *turn, page fetched, failure error) Report {
	report := Report{Conversation: c.id, Err: failure, Status: c.status, releasePage: page.Release}
	if len(c.cards) > 0 {
		report.Open = timeline.OpenCards([]timeline.Message{{Blocks: c.cards}}, c.node.Now())
	}
	report.Expected, report.Since = c.expectedLocked()
	wanted, isNews := c.wantedLocked(t)
	var given spans
	var toldOf *turn
	if t != nil {
		t.waiters--
		if !c.seenLocked(t) {
			if given = c.tellOfTurnLocked(&report, t, &page); t.client == told {
				toldOf = t
			}
		}
		t.dropLargeBodyIfUnwanted()
	}

	room := maxReport
	if report.Turn != nil && len(wanted) > len(t.replyAt) {
		room -= max(len(report.Turn.Body)/2, textSize(report.Turn.Reply...))
	}
	for _, stored := range wanted {
		// The reply goes with its turn, in this report or in that of the call which sent the message.
		if own := cmp.Or(t, c.turn); isNews && own != nil && slices.Contains(own.replyAt, stored.Position) {
			continue
		}
		message, found := page.messageOf(stored)
		entry := stored.Entry
		entry.Message = message
		switch size := textSize(message); {
		case !isNews:
			if found && size <= room {
				report.Delivered = &entry
			}
		case found && size <= room:
			room -= size
			report.Stored, given = append(report.Stored, entry), given.with(only(stored.Position))
		case found || failure == nil || Lasting(failure):
			c.others = c.others.with(only(stored.Position))
			c.items = slices.DeleteFunc(c.items, func(other *item) bool { return other == stored })
		}
	}
	for _, earlier := range c.unanswered {
		report.Unanswered = append(report.Unanswered, earlier.view())
	}
	counted, unanswered := c.others.without(c.shown...), c.unanswered
	if len(counted) > 0 && !c.options.OwnOnly {
		report.Unread = Unread{Count: counted.count(), After: counted[0].start}
	}
	c.others, c.unanswered = nil, nil
	if len(given) > 0 {
		c.shown = c.shown.with(given...)
		c.trimLocked()
	}

	report.TakeBack = func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.shown, c.others, c.unanswered = c.shown.without(given...), c.others.with(counted...), append(unanswered, c.unanswered...)
		for _, stored := range wanted {
			if given.has(stored.Position) && !slices.Contains(c.items, stored) {
				c.items = append(c.items, stored)
			}
		}
		slices.SortFunc(c.items, func(a, b *item) int { return a.Position - b.Position })
		if toldOf != nil {
			c.untellLocked(toldOf)
		}
	}
	return report
}

// untellLocked makes the end of a turn news again.
func (c *thread) untellLocked(t *turn) {
	t.client, t.repeatableFrom = leftWaiting, time.Time{}
	for _, position := range t.replyAt {
		c.shown = c.shown.without(only(position))
	}
}

// textSize is the length of the messages' text as a JSON string.
func textSize(messages ...timeline.Message) int { return len(rawjson.Quote(timeline.Reply(messages))) }

// tellOfTurnLocked puts t into the report, and returns the positions of the reply that went with it.
func (c *thread) tellOfTurnLocked(report *Report, t *turn, page *fetched) (given spans) {
	view := t.view()
	report.Turn = &view
	view.Reply = t.response.Reply
	for _, stored := range c.items {
		if message, found := page.messageOf(stored); slices.Contains(t.replyAt, stored.Position) {
			if given = given.with(only(stored.Position)); found && t.response.Reply == nil {
				view.Reply = append(view.Reply, message)
			}
		}
	}
	// A reply that could not be read just now is still to come, as far as the client can tell.
	unread := t.state == Ended && t.err == nil && view.Reply == nil && t.response.Body == nil && report.Err != nil && !Lasting(report.Err)
	if t.unfinished() || unread {
		if view.State, view.Outcome = Running, NoOutcome; t.client == waits {
			t.client, t.repeatableFrom = leftWaiting, time.Time{}
		}
		return nil
	}

	t.toldAt = time.Now()
	view.Body, t.client = t.response.Body, told
	view.Source, t.response.Source, t.response.Reply = t.response.Source, nil, nil
	t.response.dropBody()
	return given
}
