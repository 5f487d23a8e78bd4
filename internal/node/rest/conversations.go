package rest

import (
	"context"

	"clarkcant/internal/node/fields"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// MaxListed is where the node cuts its lists of conversations and of notices. It has no paging.
const MaxListed = 50

// Conversation is one entry of the list of conversations.
type Conversation struct {
	ConversationID, Title, UpdatedAt string
	Others                           []fields.Field `json:"-"`
}

// Conversations is the body of GET /conversations.
type Conversations struct {
	Conversations []Conversation
	Others        []fields.Field `json:"-"`
}

// Stopped is the answer to stopping one reply.
type Stopped struct {
	Stopped bool
}

// Conversations lists the most recently updated conversations.
func (n Node) Conversations(ctx context.Context) (Reply[Conversations], error) {
	return decode[Conversations](n.get(ctx, "/conversations"))
}

// NewConversation starts an empty conversation; title may be "".
func (n Node) NewConversation(ctx context.Context, title string) (Reply[Conversation], error) {
	var body rawjson.Object
	if title != "" {
		body = body.With("title", rawjson.Quote(title))
	}
	reply, err := decode[Conversation](n.post(ctx, "/conversations", body.JSON()))
	if err == nil && reply.Value.ConversationID == "" {
		err = rpc.UnusableAnswer("the node did not give the new conversation's id")
	}
	return reply, err
}

// StopReply stops the turn that runs in a conversation, whoever started it.
func (n Node) StopReply(ctx context.Context, conversation string) (Reply[Stopped], error) {
	path, err := pathTo("/conversations/%s/stop", conversation)
	if err != nil {
		return Reply[Stopped]{}, err
	}
	return decode[Stopped](n.post(ctx, path, []byte("{}")))
}
