package rest

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"math"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/rawjson"
	"clarkcant/internal/timeline"
)

const (
	// pageSize is the most that a node gives at once.
	pageSize = 500
	// olderPageSize is what an older node always gives. Such a node knows only
	// the query "after", and sends no window.
	olderPageSize = 200
)

// Page is one response of the timeline route.
type Page struct {
	Body []byte
	// Last is set when no page follows.
	Last bool

	members  rawjson.Object
	messages []jsontext.Value
	window   *window
}

type window struct {
	ToSequence         int
	HasOlder, HasNewer bool
	Sequences          []int
}

// Messages decodes the page's messages.
func (p Page) Messages() ([]timeline.Message, error) {
	messages := make([]timeline.Message, len(p.messages))
	for i, raw := range p.messages {
		if err := messages[i].UnmarshalJSON(raw); err != nil {
			return nil, unusable("a message has an unexpected shape: " + err.Error())
		}
	}
	return messages, nil
}

// Pages reads a conversation in order, one page at a time: all of it if last
// is 0, or else that many messages from its end.
func (n Node) Pages(ctx context.Context, conversation string, last int) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		path, err := pathTo("/conversations/%s/timeline", conversation)
		if err != nil {
			yield(Page{}, err)
			return
		}
		after := 0
		if last > 0 {
			end, total, err := n.end(ctx, path, last)
			if err != nil || end.Last {
				yield(end, err)
				return
			}
			after = max(total-last, 0)
		}
		n.pagesAfter(ctx, path, after)(yield)
	}
}

// Recent returns the newest messages of a conversation.
func (n Node) Recent(ctx context.Context, conversation string) ([]timeline.Message, error) {
	return collect(n.Pages(ctx, conversation, olderPageSize))
}

func collect(pages iter.Seq2[Page, error]) ([]timeline.Message, error) {
	var all []timeline.Message
	for page, err := range pages {
		if err != nil {
			return nil, err
		}
		messages, err := page.Messages()
		if err != nil {
			return nil, err
		}
		all = append(all, messages...)
	}
	return all, nil
}

// end returns the last messages as a Last page if one request can fetch them,
// and otherwise counts the conversation's messages.
func (n Node) end(ctx context.Context, path string, last int) (_ Page, total int, _ error) {
	page, err := n.page(ctx, fmt.Sprintf("%s?window=latest&limit=%d", path, min(last, pageSize)))
	if err != nil {
		return page, 0, err
	}
	if page.window != nil {
		page.Last = last <= pageSize || !page.window.HasOlder
		return page, page.window.ToSequence, nil
	}
	if total = len(page.messages); page.Last {
		page.Last = total <= last
		return page, total, nil
	}
	// An older node's own count is a head start; the pages after it make it exact.
	if metadata, err := decode[struct{ MessageCount int }](page.members.Get("metadata"), nil); err == nil {
		total = max(total, metadata.Value.MessageCount)
	}
	for later, err := range n.pagesAfter(ctx, path, total) {
		if err != nil {
			return later, 0, err
		}
		total += len(later.messages)
	}
	return page, total, nil
}

func (n Node) pagesAfter(ctx context.Context, path string, after int) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		var previous Page
		for !previous.Last {
			page, err := n.page(ctx, fmt.Sprintf("%s?after=%d&limit=%d", path, after, pageSize))
			if err == nil && page.repeats(previous) {
				err = unusable("the node sent the same page of the conversation twice")
			}
			if !yield(page, err) || err != nil {
				return
			}
			previous = page
			after += len(page.messages)
			if page.window != nil {
				after = page.window.ToSequence
			}
		}
	}
}

// repeats catches a node or proxy that ignores the query, which would never end.
func (p Page) repeats(previous Page) bool {
	return len(p.messages) > 0 && len(previous.messages) > 0 && bytes.Equal(p.messages[0], previous.messages[0])
}

func (n Node) page(ctx context.Context, target string) (Page, error) {
	body, err := n.get(ctx, target)
	if err != nil {
		return Page{}, err
	}
	page := Page{Body: body, members: rawjson.ObjectOf(body)}
	if page.members.Get("messages").Kind() != '[' {
		return Page{}, unusable("the node's answer holds no messages")
	}
	page.messages = rawjson.Items(page.members.Get("messages"), math.MaxInt)
	page.Last = len(page.messages) < olderPageSize
	if raw := page.members.Get("window"); raw.Kind() == '{' {
		reply, err := decode[window](raw, nil)
		if err != nil {
			return Page{}, err
		}
		page.window = &reply.Value
		page.Last = !page.window.HasNewer || len(page.messages) == 0
	}
	return page, nil
}
