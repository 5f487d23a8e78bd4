package rest

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

const (
	// pageSize is the most that a node gives at once.
	pageSize = 500
	// newestSize is enough of a conversation's end to see what is running or open. It is read before every message.
	newestSize = 50
)

// Pages reads a conversation in order, one page at a time: all of it if last
// is 0, or else that many messages from its end.
func (n Node) Pages(ctx context.Context, id string, last int) iter.Seq2[conversation.Page, error] {
	if last > 0 {
		return conversation.Tail(ctx, Turns{Node: n}, id, last, pageSize)
	}
	return conversation.Pages(ctx, Turns{Node: n}, id, conversation.Query{Limit: pageSize})
}

// Read fetches one page of the timeline.
func (t Turns) Read(ctx context.Context, id string, query conversation.Query) (conversation.Page, error) {
	target, err := pathTo("/conversations/%s/timeline", id)
	if err != nil {
		return conversation.Page{}, err
	}
	if query.After == conversation.Newest {
		target += "?window=latest"
		query.Limit = cmp.Or(query.Limit, newestSize)
	} else {
		target += fmt.Sprint("?after=", query.After)
	}
	if query.Limit > 0 {
		target += fmt.Sprint("&limit=", min(query.Limit, pageSize))
	}
	body, err := t.Node.get(ctx, target)
	if err != nil {
		return conversation.Page{}, err
	}
	members := rawjson.ObjectOf(body)
	if members.Get("messages").Kind() != '[' {
		return conversation.Page{}, rpc.UnusableAnswer("the node's answer holds no messages")
	}
	page := conversation.Page{Body: body, Raw: rawjson.Items(members.Get("messages"), math.MaxInt)}
	if metadata, err := decode[struct{ MessageCount int }](members.Get("metadata"), nil); err == nil {
		page.Total = metadata.Value.MessageCount
	}
	if raw := members.Get("window"); raw.Kind() == '{' {
		window, err := decode[struct {
			ToSequence int
			HasNewer   bool
		}](raw, nil)
		if err != nil {
			return conversation.Page{}, err
		}
		page.Cursor = &conversation.Cursor{End: window.Value.ToSequence, HasNewer: window.Value.HasNewer}
	}
	return page, nil
}
