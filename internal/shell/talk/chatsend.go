package talk

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/shell/compose"
	"clarkcant/internal/shell/input"
	"clarkcant/internal/wire/rpc"
)

// say sends a message, with the files that wait for one.
func (c *chat) say(ctx context.Context, line string) error {
	files := c.files
	command, _ := splitCommand(strings.TrimSpace(line))
	if command != backgroundCommand && slices.Contains(nodeCommands, command) {
		files = nil // they wait for a message that reaches Clark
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
		err = droppedFiles(end, message)
	}
	if files != nil && !worthAnotherTry(end, err) {
		c.dropFiles()
	}
	if c.files != nil {
		c.notef("the files go with your next message; /file alone takes them off")
	}
	return err
}

// worthAnotherTry is false once Clark has a message's files, or if the node will never take them.
func worthAnotherTry(end result, err error) bool {
	if err == nil || end.State == conversation.Stopped {
		return false
	}
	_, mistaken := errors.AsType[input.Mistake](err)
	return !mistaken && !rpc.IsFault(err, rpc.Refused)
}

// deliver sends the message that prepare makes, and shows the reply. While the node is off, a person's message waits for it.
func (c *chat) deliver(ctx context.Context, prepare func() (conversation.Message, error)) (result, error) {
	pace := conversation.Backoff{Longest: time.Second}
	for tries := 1; ; tries++ {
		message, err := prepare()
		end := result{Status: conversation.Status{State: conversation.NotSent}}
		if err == nil {
			end, err = c.send(ctx, c.id, message, false)
		}
		if err == nil {
			err = c.failure(end)
		}
		nodeIsOff := end.State == conversation.NotSent && rpc.IsFault(err, rpc.NotSent)
		if !nodeIsOff || !c.Person {
			c.afterTurn(end, message.Question)
			return end, err
		}
		if tries == 1 {
			c.notef("%s\nYour message will be sent when the node is back; Ctrl-C takes it back", rpc.AsFault(err).Cause)
		}
		if !pace.Wait(ctx) {
			c.notef("the message was not sent%s", c.recall)
			return end, context.Cause(ctx)
		}
	}
}
