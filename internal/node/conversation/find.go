package conversation

import (
	"context"
	"errors"
	"strconv"

	"clarkcant/internal/wire/rawjson"
)

// ErrNoMessage is ReadAround's error for a message that the conversation does not have.
var ErrNoMessage = errors.New("the conversation has no such message")

// around is how many messages before and after it are shown with one that was asked for.
const around = 2

// locate returns the position of a message, which is named by its id or by that position. The node has no route for that.
func locate(ctx context.Context, node Node, conversation, message string) (int, error) {
	if position, err := strconv.ParseInt(message, 10, 32); err == nil && position > 0 {
		return int(position), nil
	}
	for page, err := range Pages(ctx, node, conversation, Query{}) {
		if err != nil {
			return 0, err
		}
		for i, raw := range page.Raw {
			if rawjson.String(rawjson.ObjectOf(raw).Get("messageId")) == message {
				return page.Start + i + 1, nil
			}
		}
	}
	return 0, ErrNoMessage
}

// Excerpt is one message and those around it.
type Excerpt struct {
	Page
	// Index is the message's place in the page.
	Index int
}

// ReadAround reads a message, named by its id or its position, and those next to it.
func ReadAround(ctx context.Context, node Node, conversation, message string) (Excerpt, error) {
	position, err := locate(ctx, node, conversation, message)
	if err != nil {
		return Excerpt{}, err
	}
	page, err := ReadPage(ctx, node, conversation, Query{After: max(position-around-1, 0), Limit: 2*around + 1})
	if err != nil {
		return Excerpt{}, err
	}
	if position <= page.Start || position > page.End {
		return Excerpt{}, ErrNoMessage
	}
	if end := position + around; end < page.End {
		page.Raw = page.Raw[:end-page.Start]
		page.End = end
		page.Last = false
	}
	return Excerpt{Page: page, Index: position - page.Start - 1}, nil
}
