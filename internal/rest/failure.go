package rest

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"clarkcant/internal/conversation"
	"clarkcant/internal/timeline"
)

// TurnFailure returns why the turn that ask_clark has just reported failed, or nil if
// it did not. The tool gives only the resolution and the reply's text; the cause is in
// the stored message.
func (n Node) TurnFailure(ctx context.Context, id, resolution, text string) error {
	if outcome, _ := conversation.OutcomeOf(resolution, nil); outcome != conversation.Failed {
		return nil
	}
	_, cause := conversation.OutcomeOf(resolution, n.storedReply(ctx, id, resolution, text))
	return fmt.Errorf("Clark did not answer: %s", cmp.Or(cause, "the cause could not be read ("+resolution+")"))
}

// storedReply finds the turn's message near the end of the conversation, where others may have written since.
func (n Node) storedReply(ctx context.Context, id, resolution, text string) []timeline.Message {
	const lookBack = 20
	var recent []timeline.Message
	for page, err := range n.Pages(ctx, id, lookBack) {
		if err != nil {
			return nil
		}
		messages, _ := page.Messages()
		recent = append(recent, messages...)
	}
	for _, entry := range slices.Backward(conversation.Interpret(recent, 0)) {
		// A refusal answers no stored message, and the tool's text for it is a placeholder.
		refusal := resolution == timeline.BackgroundRefused && entry.Kind == conversation.FromHost
		if refusal || (entry.Message.Role != timeline.User && entry.Message.Text() == text) {
			return []timeline.Message{entry.Message}
		}
	}
	return nil
}
