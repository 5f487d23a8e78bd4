package rest

import (
	"context"
	"encoding/json"
	"slices"

	"clarkcant/internal/input"
	"clarkcant/internal/rawjson"
	"clarkcant/internal/timeline"
)

// Conversation is one entry of the list of conversations.
type Conversation struct {
	ConversationID, Title, UpdatedAt string
}

// Conversations is the body of GET /conversations.
type Conversations struct {
	Conversations []Conversation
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
		err = unusable("the node did not give the new conversation's id")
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

// OpenQuestions returns the cards of a conversation's open questions, oldest first.
// The inbox says which are open, by the node's own clock; only a card has the options.
func (n Node) OpenQuestions(ctx context.Context, conversation string) ([]timeline.Block, error) {
	messages, err := n.Recent(ctx, conversation)
	if err != nil {
		return nil, err
	}
	inbox, err := n.Inbox(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(Cards(messages), func(card timeline.Block) bool {
		return card.Type != timeline.QuestionCard ||
			!slices.ContainsFunc(inbox.Value.Waiting, func(item Waiting) bool { return item.QuestionID == card.QuestionID })
	}), nil
}

// Cards returns the questions and approvals in messages that nothing there has settled.
func Cards(messages []timeline.Message) []timeline.Block {
	var cards []timeline.Block
	for _, message := range messages {
		for _, block := range message.Blocks {
			undecided := block.Type == timeline.ApprovalCard && (block.Decision == "" || block.Decision == "pending")
			if undecided || block.Type == timeline.QuestionCard {
				cards = append(cards, block)
			}
		}
		cards = slices.DeleteFunc(cards, func(card timeline.Block) bool {
			return card.Type == timeline.QuestionCard && message.Closes(card.QuestionID)
		})
	}
	return cards
}

// Answer answers a question. It returns when the follow-up turn has ended.
func (n Node) Answer(ctx context.Context, conversation, question string, answer input.Answer) (Outcome, error) {
	path, err := pathTo("/conversations/%s/questions/%s/answer", conversation, question)
	if err != nil {
		return Outcome{}, err
	}
	body, _ := json.Marshal(answer) // strings and a boolean cannot fail
	reply, err := decode[turnBody](n.post(ctx, path, body))
	if err != nil {
		return Outcome{}, err
	}
	return n.outcome(ctx, conversation, reply, func(messages []timeline.Message) []timeline.Message {
		record := slices.IndexFunc(messages, func(m timeline.Message) bool { return m.Closes(question) })
		if record < 0 {
			return nil
		}
		return messages[record+1:]
	})
}
