package rest

import (
	"context"
	"slices"
)

// Titles returns the title of each conversation, by id, or "" where none can be had. The node lists
// only the latest conversations, so an older one is named by its first message.
func (n Node) Titles(ctx context.Context, ids ...string) map[string]string {
	ctx, cancel := context.WithTimeout(ctx, labelWithin)
	defer cancel()
	list, _ := n.Conversations(ctx) // a title is not worth failing for
	titles := map[string]string{}
	for _, listed := range list.Value.Conversations {
		titles[listed.ConversationID] = listed.Title
	}
	var wanted []Conversation
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		wanted = append(wanted, Conversation{ConversationID: id, Title: titles[id]})
	}
	n.Label(ctx, wanted)
	clear(titles)
	for _, conversation := range wanted {
		titles[conversation.ConversationID] = conversation.Title
	}
	return titles
}
