package talk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/shell/compose"
	"clarkcant/internal/shell/input"
	"clarkcant/internal/wire/rpc"
)

// take acts on one line.
func (c *chat) take(ctx context.Context, line string) error {
	line = strings.TrimSpace(line)
	switch command, path, _ := strings.Cut(line, " "); {
	case line == "" && c.asked != nil:
		c.notef("left the question open; to answer it later: %s", c.Suggest("answer", c.asked.QuestionID))
		c.close(*c.asked)
		return nil
	case line == "":
		return nil
	case command == "/file" && !strings.Contains(line, "\n"):
		return c.attach(path)
	case c.asked != nil && !isCommand(line):
		return c.answer(ctx, *c.asked, line)
	}
	return c.say(ctx, line)
}

func (c *chat) close(question timeline.Block) {
	c.open = slices.DeleteFunc(c.open, func(card timeline.Block) bool { return card.QuestionID == question.QuestionID })
}

func (c *chat) attach(typed string) error {
	switch typed = strings.TrimSpace(typed); {
	case typed == "" && c.files != nil:
		c.files = nil
		c.notef("no files go with your next message now")
		return nil
	case typed == "":
		return input.Mistakef("/file needs a file\nFor example: /file notes.md")
	}
	source, err := compose.ReadFile(compose.TypedPath(typed, c.Home))
	if err == nil {
		_, err = compose.New("", append(slices.Clone(c.files), source))
	}
	if err != nil {
		return err
	}
	c.files = append(c.files, source)
	c.notef("%s (%s) goes with your next message", source.Name, compose.Size(len(source.Text)+len(source.Data)))
	return nil
}

func (c *chat) answer(ctx context.Context, question timeline.Block, line string) error {
	answer, err := input.AnswerByNumber(question, line)
	if err != nil {
		return input.Mistakef("%v\nAnswer again, or press Enter alone to write something else", err)
	}
	end, err := c.deliver(ctx, func() (conversation.Message, error) { return rest.AnswerTo(question.QuestionID, answer), nil })
	if end.Outcome != conversation.NotSent || rpc.IsFault(err, rpc.Refused) {
		c.close(question)
	}
	return err
}

func (c *chat) say(ctx context.Context, line string) error {
	files := c.files
	if isCommand(line) {
		files = nil // the node would drop them
	}
	message, err := compose.New(line, files)
	if err != nil {
		return err
	}
	end, err := c.deliver(ctx, func() (_ conversation.Message, err error) {
		if c.id == "" {
			c.id, err = c.start(ctx, message.Title)
		} else {
			err = c.checkReach(ctx, c.id, message)
		}
		if err != nil {
			return conversation.Message{}, err
		}
		attachments, err := c.upload(ctx, c.id, message)
		return rest.Words(message.Text, attachments), err
	})
	if err == nil {
		err = droppedFiles(end, len(message.Attachments))
	}
	// Files stay for another try, unless Clark has them or the node will never take them.
	if _, hopeless := errors.AsType[input.Mistake](err); files != nil && (err == nil || hopeless || rpc.IsFault(err, rpc.Refused) || end.Outcome == conversation.Stopped) {
		c.files = nil
	} else if files != nil {
		c.notef("the files go with your next message; /file alone takes them off")
	}
	return err
}

// isCommand reports whether the line is a slash command, which a path is not.
func isCommand(line string) bool {
	word, _, _ := strings.Cut(line, " ")
	return strings.LastIndexByte(word, '/') == 0 && !strings.Contains(word, "\n")
}

// deliver sends the message that prepare makes, and shows the reply. While the node is off, a person's message waits for it.
func (c *chat) deliver(ctx context.Context, prepare func() (conversation.Message, error)) (result, error) {
	for pace, told := (conversation.Backoff{Longest: time.Second}), false; ; told = true {
		end := result{Turn: conversation.Turn{State: conversation.Ended, Outcome: conversation.NotSent}}
		message, err := prepare()
		if err == nil {
			if end, err = c.send(ctx, c.id, message, false); err == nil {
				err = c.failure(end)
			}
		}
		if !c.Person || end.Outcome != conversation.NotSent || !rpc.IsFault(err, rpc.NotSent) {
			c.afterTurn(end, message.Question)
			return end, err
		}
		if !told {
			c.notef("%s\nYour message will be sent when the node is back; Ctrl-C takes it back", rpc.AsFault(err).Cause)
		}
		if !pace.Wait(ctx) {
			c.notef("the message was not sent; the Up key brings it back")
			return end, fmt.Errorf("not sent: %w", context.Cause(ctx))
		}
	}
}
