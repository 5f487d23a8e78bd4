package talk

import (
	"context"
	"errors"
	"time"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/shell/compose"
	"clarkcant/internal/shell/input"
	"clarkcant/internal/wire/rpc"
)

// say sends a message, with the files that wait for one.
func (c *chat) say(ctx context.Context, line string) error {
	files := c.files
	if command, _ := splitCommand(line); command != "" {
		files = nil // the node would drop them
	}
	message, err := compose.New(line, files)
	if err != nil {
		return err
	}
	c.hintAtFiles(line)
	end, err := c.deliver(ctx, func() (words conversation.Message, err error) {
		c.id, words, err = c.prepare(ctx, c.id, message)
		return words, err
	})
	if err == nil {
		err = droppedFiles(end, len(message.Attachments))
	}
	// Files stay for another try, unless Clark has them or the node will never take them.
	if _, hopeless := errors.AsType[input.Mistake](err); files != nil && (err == nil || hopeless || rpc.IsFault(err, rpc.Refused) || end.State == conversation.Stopped) {
		c.paths, c.files = nil, nil
	} else if files != nil {
		c.notef("the files go with your next message; /file alone takes them off")
	}
	return err
}

// deliver sends the message that prepare makes, and shows the reply. While the node is off, a person's message waits for it.
func (c *chat) deliver(ctx context.Context, prepare func() (conversation.Message, error)) (result, error) {
	for pace, told := (conversation.Backoff{Longest: time.Second}), false; ; told = true {
		end := result{Status: conversation.Status{State: conversation.NotSent}}
		message, err := prepare()
		if err == nil {
			if end, err = c.send(ctx, c.id, message, false); err == nil {
				err = c.failure(end)
			}
		}
		if !c.Person || end.State != conversation.NotSent || !rpc.IsFault(err, rpc.NotSent) {
			c.afterTurn(end, message.Question)
			return end, err
		}
		if !told {
			c.notef("%s\nYour message will be sent when the node is back; Ctrl-C takes it back", rpc.AsFault(err).Cause)
		}
		if !pace.Wait(ctx) {
			c.notef("the message was not sent%s", c.recall)
			return end, context.Cause(ctx)
		}
	}
}
