package assist

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/wire/rawjson"
)

const (
	// mostRead is the node's page, and so the most messages that one call shows.
	mostRead = conversation.PageSize
	// noEnd is past any message's number.
	noEnd = math.MaxInt32
)

// readConversation shows the messages that were asked for and fit, and marks only those as seen.
func (c *toolCall) readConversation(ctx context.Context) (string, error) {
	after, badAfter := c.count("after", 0, noEnd, conversation.Newest)
	before, badBefore := c.count("before", 1, noEnd, noEnd)
	last, badLast := c.count("last", 1, noEnd, 0)
	if err := cmp.Or(badAfter, badBefore, badLast); err != nil {
		return "", err
	}
	want := wanted{after: after, before: before, last: last}

	if want.fromOldest() || before != noEnd {
		start := after
		if !want.fromOldest() {
			start = max(before-1-mostRead, 0)
		}
		for page, err := range conversation.Pages(ctx, c.node, c.Conversation, conversation.Query{After: start}) {
			if err != nil {
				return "", err
			}
			if want.fromOldest() || page.End >= before-1 && len(page.Raw) > 0 {
				return c.showPage(ctx, page, want)
			}
			break // the conversation ends sooner, so its newest messages are the ones wanted
		}
	}
	for page, err := range conversation.Tail(ctx, c.node, c.Conversation, mostRead, mostRead) {
		if err != nil {
			return "", err
		}
		// An older node does not say whether a full page is its last.
		page.Last = page.Last || page.Cursor == nil
		return c.showPage(ctx, page, want)
	}
	return "", conversation.ErrNoLog
}

func (c *toolCall) showPage(ctx context.Context, page conversation.Page, want wanted) (string, error) {
	messages, err := page.Messages()
	if err != nil {
		return "", err
	}
	if len(messages) == 0 && page.Cursor != nil {
		page.Start = page.Cursor.End // it was asked for past the end
	}
	now := c.node.Now()
	stillOpen := timeline.Message{Blocks: timeline.OpenCards(messages, now)}
	timeline.SettleCards(messages, now)
	t := newTranscript(c.Conversation, messages, page.Start, !page.Last, want)

	open := slices.DeleteFunc(timeline.OpenCards(t.messages, now), func(card timeline.Block) bool { return !stillOpen.Holds(card) })
	open = conversation.StillWaiting(ctx, c.activity, c.Conversation, open)
	if len(t.messages) > 0 {
		open = append(open, personsCards(t.messages[len(t.messages)-1])...)
	}
	text := t.text(strings.Join(c.stepsFor(open), ". "))
	// Only a single message can be this large. The rest of the answer needs a little room too.
	if size := len(rawjson.Quote(text)); size > maxAnswer-readBudget {
		return "", toolError{
			fmt.Sprintf("message %d cannot be shown: %s", t.end(), tooLarge(size)),
			fmt.Sprintf("Read around it, with before=%d or after=%[1]d. The person can see it with `clarkcant read`", t.end()),
		}
	}

	c.remembered.keep(c.session.MarkShown(c.Conversation, t.start, t.end()))
	return text, nil
}
