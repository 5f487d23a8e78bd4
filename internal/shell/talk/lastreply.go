package talk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/shell/compose"
	"clarkcant/internal/shell/input"
)

// PrintReply prints the text of a conversation's last reply, as Clark wrote it.
func (s *Shell) PrintReply(ctx context.Context, id string) error {
	text, err := s.lastReply(ctx, id)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(s.Out, strings.TrimSuffix(text, "\n"))
	return err
}

// copyReply is /copy.
func (c *chat) copyReply(ctx context.Context) error {
	if c.id == "" {
		return errors.New("there is no reply to copy yet")
	}
	printIt := c.Suggest("read", c.id, "--reply")
	if !c.Out.Redraws() {
		return input.Mistakef("/copy needs a terminal that has a clipboard\nTo print the reply: %s", printIt)
	}
	text, err := c.lastReply(ctx, c.id)
	if err != nil {
		return err
	}
	c.Out.Copy(text)
	c.notef("asked the terminal to copy the reply (%s)", compose.Size(len(text)))
	if !c.Temporary {
		c.notef("If nothing is copied: %s", printIt)
	}
	return nil
}

// lastReply looks no further back than the last message, since an earlier reply would pass for the answer to that.
func (s *Shell) lastReply(ctx context.Context, id string) (string, error) {
	messages, _, err := conversation.Recent(ctx, s.turns(), id)
	if err != nil {
		return "", err
	}
	for _, message := range slices.Backward(messages) {
		if message.Role == timeline.User && !message.ByHost() {
			break
		}
		text := textOf(message)
		if message.Role == timeline.User || text == "" {
			continue
		}
		if message.Stopped() || message.Failure() != "" {
			s.notef("this reply is incomplete")
		}
		return text, nil
	}
	return "", fmt.Errorf("Clark has written no text since the last message\nTo see what is stored: %s", s.Suggest("read", id, "--last", "2"))
}

// textOf returns a message's words, without its tools and cards.
func textOf(message timeline.Message) string {
	var texts []string
	for _, block := range message.Blocks {
		if block.Type == timeline.TextBlock && block.Content != "" {
			texts = append(texts, block.Content)
		}
	}
	return strings.Join(texts, "\n\n")
}
