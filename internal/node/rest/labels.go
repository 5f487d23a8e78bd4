package rest

import (
	"context"
	"sync"
	"time"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rpc"
)

const (
	// appTitle is the title that the app gives every conversation.
	appTitle = "Conversation"
	// labelWithin keeps a slow node from holding up a list that is already here.
	labelWithin  = 2 * time.Second
	labelsAtOnce = 8
)

// Label replaces each title that says nothing by the start of the conversation's
// first message, as the app does. A title stays if that cannot be read in time.
func (n Node) Label(ctx context.Context, conversations []Conversation) {
	ctx, cancel := context.WithTimeout(ctx, labelWithin)
	defer cancel()
	var readers sync.WaitGroup
	slots := make(chan struct{}, labelsAtOnce)
	for i, conversation := range conversations {
		if conversation.Title != appTitle && tools.Trim(conversation.Title) != "" {
			continue
		}
		slots <- struct{}{}
		readers.Go(func() {
			defer func() { <-slots }()
			text, err := n.FirstMessage(ctx, conversation.ConversationID)
			if err != nil && rpc.AsFault(err).Gateway {
				cancel() // it would turn the others away too
			}
			if text != "" {
				conversations[i].Title = tools.Cut(text, tools.MaxTitle)
			}
		})
	}
	readers.Wait()
}

// FirstMessage returns the text of the first message that a user wrote, or "" if none is near the start.
func (n Node) FirstMessage(ctx context.Context, conversation string) (string, error) {
	// A greeting or a command's answer may come before it.
	path, err := pathTo("/conversations/%s/timeline?after=0&limit=4", conversation)
	if err != nil {
		return "", err
	}
	page, err := decode[struct{ Messages []timeline.Message }](n.get(ctx, path))
	for _, message := range page.Value.Messages {
		if message.Role == timeline.User && !message.ByHost() {
			return message.Text(), nil
		}
	}
	return "", err
}
