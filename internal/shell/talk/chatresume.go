package talk

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/schema"
	"clarkcant/internal/shell/input"
	"clarkcant/internal/shell/ui"
)

// mostChoices is how many conversations /resume lists.
const mostChoices = 10

// findConversation is /resume. It takes up the only conversation that words match, or lists those to pick from.
func (c *chat) findConversation(ctx context.Context, words string) error {
	list, err := c.Node.Conversations(ctx)
	if err != nil {
		return err
	}
	found := slices.DeleteFunc(list.Value.Conversations, func(listed rest.Conversation) bool { return listed.ConversationID == c.id })
	c.Node.Label(ctx, found)
	found = slices.DeleteFunc(found, func(listed rest.Conversation) bool { return !matches(listed, words) })
	switch {
	case len(found) == 0 && words == "":
		return errors.New("there is no other conversation")
	case len(found) == 0:
		return input.Mistakef("no other recent conversation has %.80q in its title\n/search finds words in Clark's replies, however old", words)
	case len(found) == 1 && words != "":
		return c.switchTo(ctx, found[0].ConversationID)
	case !c.Person: // its later lines would go to the wrong conversation
		return input.Mistakef("in a script, /resume needs words that match one title, and %d match\nGive more words, or the conversation's id", len(found))
	}
	c.offerChoices(found)
	return nil
}

// matches reports whether words are a conversation's id, or are all in its title.
func matches(listed rest.Conversation, words string) bool {
	title := schema.Fold(listed.Title)
	lacks := func(word string) bool { return !strings.Contains(title, schema.Fold(word)) }
	return words == listed.ConversationID || !slices.ContainsFunc(strings.Fields(words), lacks)
}

func (c *chat) offerChoices(found []rest.Conversation) {
	c.choices = found[:min(len(found), mostChoices)]
	var rows [][]string
	for i, listed := range c.choices {
		rows = append(rows, []string{strconv.Itoa(i + 1), c.Out.Time(listed.UpdatedAt), listed.Title})
	}
	ui.PrintAligned(c.Out, []ui.Column{{Heading: "#", Style: ui.Cyan}, {Heading: "UPDATED", Style: ui.Dim}, {Heading: "TITLE"}}, rows)
	if more := len(found) - len(c.choices); more > 0 {
		c.Notes.Notef(ui.Dim, "There are %d more; /resume WORDS narrows them by title.", more)
	}
	c.Notes.Notef(ui.Dim, "Type a number. Enter alone stays here.")
}

// pick takes the line that follows a list of conversations, unless that is a command. It is never sent to Clark.
func (c *chat) pick(ctx context.Context, text string) error {
	if text == "" {
		c.choices = nil
		return nil
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 || number > len(c.choices) {
		return input.Mistakef("%.40q is not on the list\nType a number from 1 to %d, or press Enter alone to stay here", text, len(c.choices))
	}
	return c.switchTo(ctx, c.choices[number-1].ConversationID)
}

func (c *chat) switchTo(ctx context.Context, id string) error {
	c.leave()
	c.enter(id)
	// The conversation is followed until it is left, and ctx ends with this line.
	err := c.resume(context.WithoutCancel(ctx))
	if err != nil {
		c.enter("")
		c.notef("your next message starts a new conversation")
	}
	return err
}
