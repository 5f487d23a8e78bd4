package conversation

import (
	"bytes"
	"context"
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/wire/rpc"
)

// A position counts a conversation's messages: the first is at 1, and 0 is before it.

// Newest stands for a position, and asks for the end of a conversation.
const Newest = -1

// PageSize is what a node gives at once unless it is asked otherwise; an older node always does.
const PageSize = 200

// Query asks for the messages after a position.
type Query struct {
	After int
	// Limit, if set, is how many are wanted. A Node may give more or fewer.
	Limit int
}

// Cursor is where a page ends.
type Cursor struct {
	End      int
	HasNewer bool
}

// Page is a run of stored messages.
type Page struct {
	// A Node sets these.
	Raw []jsontext.Value
	// Cursor is nil on an older node, which gives its oldest page for Newest.
	Cursor *Cursor
	// Total, if known, is a number of messages that the conversation has reached.
	Total int
	// Body is the response as the node wrote it.
	Body []byte

	// The page holds the positions after Start, up to End.
	Start, End int
	// Last says that no page follows.
	Last bool
}

// Place works out which positions the page holds, given what it was asked for.
func (p *Page) Place(after int) {
	p.Start = max(after, 0)
	p.End = p.Start + len(p.Raw)
	p.Last = len(p.Raw) < PageSize
	if p.Cursor != nil && len(p.Raw) > 0 {
		p.Start = max(p.Cursor.End-len(p.Raw), 0)
		p.End = p.Cursor.End
		p.Last = !p.Cursor.HasNewer
	}
}

// Messages decodes the page.
func (p *Page) Messages() ([]timeline.Message, error) {
	messages := make([]timeline.Message, len(p.Raw))
	for i, raw := range p.Raw {
		if err := messages[i].UnmarshalJSON(raw); err != nil {
			return nil, rpc.UnusableAnswer("a stored message has an unexpected shape: " + err.Error())
		}
	}
	return messages, nil
}

// ReadPage reads one page, and places it.
func ReadPage(ctx context.Context, node Node, conversation string, query Query) (Page, error) {
	page, err := node.Read(ctx, conversation, query)
	page.Place(query.After)
	return page, err
}

// Pages reads from a position to the end of a conversation, in pages of about
// query.Limit.
func Pages(ctx context.Context, node Node, conversation string, query Query) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		var previousFirst []byte
		for {
			page, err := ReadPage(ctx, node, conversation, query)
			// A node or a proxy that ignores the position would otherwise be read for ever.
			if err == nil && len(page.Raw) > 0 && bytes.Equal(page.Raw[0], previousFirst) {
				err = rpc.UnusableAnswer("the node sent the same page of the conversation twice")
			}
			if !yield(page, err) || err != nil || page.Last {
				return
			}
			previousFirst = page.Raw[0]
			query.After = page.End
		}
	}
}

// Tail reads a conversation's last count messages, in pages of at most about limit.
func Tail(ctx context.Context, node Node, conversation string, count, limit int) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		page, err := ReadPage(ctx, node, conversation, Query{After: Newest, Limit: min(count, limit)})
		isAllThereIs := page.Start == 0 && len(page.Raw) < count
		isExact := page.Last && (len(page.Raw) == count || isAllThereIs)
		if err != nil || isExact {
			yield(page, err)
			return
		}
		end := page.End
		if !page.Last {
			// An older node's own count is a head start; the pages after it make it exact.
			for later, err := range Pages(ctx, node, conversation, Query{After: max(end, page.Total), Limit: limit}) {
				if err != nil {
					yield(Page{}, err)
					return
				}
				end = later.End
			}
		}
		Pages(ctx, node, conversation, Query{After: max(end-count, 0), Limit: limit})(yield)
	}
}

// Recent returns the newest page's worth of messages, and the position of the last.
func Recent(ctx context.Context, node Node, conversation string) (recent []timeline.Message, end int, _ error) {
	for page, err := range Tail(ctx, node, conversation, PageSize, PageSize) {
		var messages []timeline.Message
		if err == nil {
			messages, err = page.Messages()
		}
		if err != nil {
			return nil, 0, err
		}
		recent = append(recent, messages...)
		end = page.End
	}
	return recent, end, nil
}
