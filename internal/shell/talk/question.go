package talk

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/shell/input"
)

// searchedConversations is how many of the latest are searched for a question that the inbox leaves out.
const searchedConversations = 10

// OpenQuestion finds the question that is meant in a conversation: the one with that id,
// or the only open one if question is "". It never guesses between several.
func OpenQuestion(ctx context.Context, node rest.Node, id, question string) (timeline.Block, error) {
	messages, _, err := conversation.Recent(ctx, rest.Turns{Node: node}, id)
	if err != nil {
		return timeline.Block{}, err
	}
	open := timeline.OpenQuestions(messages, rest.Turns{Node: node}.Now())
	meant := "no question"
	if question != "" {
		meant = fmt.Sprintf("no question %q", question)
		// The node judges a named question's expiry, by its own clock.
		open = timeline.OpenQuestions(messages, time.Time{})
		open = slices.DeleteFunc(open, func(card timeline.Block) bool { return card.QuestionID != question })
	}
	switch len(open) {
	case 0:
		return timeline.Block{}, fmt.Errorf("%s is open in %s\nA question closes when it is answered, or after 15 minutes; \"clarkcant inbox\" shows what waits", meant, id)
	case 1:
		return open[0], nil
	}
	return timeline.Block{}, input.Mistakef("%d questions are open\nName one by its id, in place of the conversation:\n%s", len(open), timeline.Message{Blocks: open}.Text())
}

// CheckShown refuses a question that is meant only by its conversation, if it has come without the person seeing it.
func (s *Shell) CheckShown(id string, question timeline.Block) error {
	if !s.Recent.Missed(id, question.QuestionID) {
		return nil
	}
	return input.Mistakef("the open question has not been shown here, so nothing was sent\n%s\nTo answer it: %s", question.Text(), s.answerCommand(question))
}

// Locate tells whether name is a conversation's id or a question's, and returns the conversation and any question.
func Locate(ctx context.Context, node rest.Node, name string) (id, question string, _ error) {
	if strings.HasPrefix(name, "conv_") {
		return name, "", nil
	}
	if err := rest.CheckIDs(name); err != nil {
		return "", "", err
	}
	inbox, err := node.Inbox(ctx)
	if err != nil {
		return "", "", err
	}
	for _, item := range inbox.Value.Waiting {
		if item.QuestionID == name {
			return item.ConversationID, name, nil
		}
	}
	// The inbox counts a question's 15 minutes from the start of its turn, so it may drop one that is still open.
	list, err := node.Conversations(ctx)
	if err != nil {
		return "", "", err
	}
	for i, listed := range list.Value.Conversations {
		if listed.ConversationID == name {
			return name, "", nil
		}
		if i < searchedConversations && hasQuestion(ctx, node, listed.ConversationID, name) {
			return listed.ConversationID, name, nil
		}
	}
	return "", "", fmt.Errorf("the node has no open question or conversation %.80q\n\"clarkcant inbox\" shows what waits; \"last\" names your last conversation", name)
}

func hasQuestion(ctx context.Context, node rest.Node, id, question string) bool {
	messages, _, _ := conversation.Recent(ctx, rest.Turns{Node: node}, id) // one that cannot be read cannot be answered
	return timeline.HasCard(messages, timeline.Block{Type: timeline.QuestionCard, QuestionID: question})
}
