package assist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
)

const (
	// mostRead is the node's page, and so the most messages that one call shows.
	mostRead = conversation.PageSize
	// noEnd is past any message's number.
	noEnd = math.MaxInt32
)

// wanted is what a call of read_conversation asks for: the messages between after and
// before, and of those only the last so many, unless last is 0.
type wanted struct {
	after, before, last int
	// message, if set, is asked for in their place, from the offset in its text.
	message string
	offset  int
}

// fromOldest reports whether the caller reads forward, so that the newest messages are the ones to leave out.
func (w wanted) fromOldest() bool { return w.after != conversation.Newest && w.last == 0 }

func (c *toolCall) readWanted() (wanted, error) {
	after, badAfter := c.count("after", noEnd, conversation.Newest)
	before, badBefore := c.count("before", noEnd, noEnd)
	last, badLast := c.count("last", noEnd, 0)
	offset, badOffset := c.count("offset", noEnd, 0)
	arguments := rawjson.ObjectOf(c.Arguments)
	want := wanted{after: after, before: before, last: last, offset: offset, message: tools.Trim(rawjson.String(arguments.Get("message")))}
	if want.message == "0" {
		want.message = ""
	}
	// By itself after=0 is the node's own way to read from the start. Beside other counts it is filled in like them.
	if onlyAfter := len(arguments) == 2 && arguments.Get("after") != nil; onlyAfter {
		want.after = max(after, 0)
	}
	if want.offset > 0 && want.message == "" {
		return want, toolError{"not sent: offset needs message", "Give both, as the result that was cut says"}
	}
	return want, cmp.Or(badAfter, badBefore, badLast, badOffset)
}

// readConversation shows the messages that were asked for and fit, and marks only those as seen.
func (c *toolCall) readConversation(ctx context.Context) (string, error) {
	want, err := c.readWanted()
	if err != nil {
		return "", err
	}
	if want.message != "" {
		return c.readOneMessage(ctx, want)
	}
	page, err := c.readPage(ctx, want)
	if err != nil {
		return "", err
	}
	return c.showPage(ctx, page, func(t *transcript) { t.takeRange(want) })
}

func (c *toolCall) readOneMessage(ctx context.Context, want wanted) (string, error) {
	excerpt, err := conversation.ReadAround(ctx, c.node, c.Conversation, want.message)
	if errors.Is(err, conversation.ErrNoMessage) {
		return "", toolError{fmt.Sprintf("the conversation has no message %.80q", want.message), "Check the conversationId, and the message's id or number"}
	}
	if err != nil {
		return "", err
	}
	return c.showPage(ctx, excerpt.Page, func(t *transcript) { t.takeAround(excerpt.Index, want.offset) })
}

// readPage returns a page that holds the wanted messages, or the nearest end of them.
func (c *toolCall) readPage(ctx context.Context, want wanted) (conversation.Page, error) {
	if want.fromOldest() {
		return conversation.ReadPage(ctx, c.node, c.Conversation, conversation.Query{After: want.after})
	}
	if want.before != noEnd {
		page, err := conversation.ReadPage(ctx, c.node, c.Conversation, conversation.Query{After: max(want.before-1-mostRead, 0)})
		endsSooner := page.End < want.before-1 || len(page.Raw) == 0
		if err != nil || !endsSooner {
			return page, err
		}
	}
	for page, err := range conversation.Tail(ctx, c.node, c.Conversation, mostRead, mostRead) {
		// An older node does not say whether a full page is its last.
		page.Last = page.Last || page.Cursor == nil
		return page, err
	}
	return conversation.Page{}, conversation.ErrNoLog
}

// showPage writes the part of a page that choose takes.
func (c *toolCall) showPage(ctx context.Context, page conversation.Page, choose func(*transcript)) (string, error) {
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
	t := &transcript{client: c.client.profile, conversation: c.Conversation, page: messages, pageStart: page.Start, pageHasNewer: !page.Last}
	choose(t)

	shown := t.messages()
	open := slices.DeleteFunc(timeline.OpenCards(shown, now), func(card timeline.Block) bool { return !stillOpen.Holds(card) })
	open = conversation.StillWaiting(ctx, c.activity, c.Conversation, open)
	if len(shown) > 0 {
		open = append(open, personsCards(shown[len(shown)-1])...)
	}
	text := t.text(strings.Join(append(c.stepsFor(open), c.artifactStep(shown)...), ". "))
	// Only a single message can be this large. The rest of the answer needs a little room too.
	if size := len(rawjson.Quote(text)); size > maxAnswer-usualPage {
		return "", toolError{
			fmt.Sprintf("message %d cannot be shown: %s", t.end(), tooLarge(size)),
			fmt.Sprintf("Read around it, with before=%d or after=%[1]d. The person can see it with `clarkcant read`", t.end()),
		}
	}

	c.remembered.keep(c.session.MarkShown(c.Conversation, t.start(), t.end()))
	return text, nil
}
