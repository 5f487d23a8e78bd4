package session

import (
	"context"
	"errors"
	"time"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/wire/rpc"
)

// readsApart spaces the reads between tries, which would otherwise use up all that a rate limit allows.
const readsApart = 2 * time.Second

var errTurnedBack = errors.New("a rate limit turned the message back")

// route sends one message in a way that cuts off no turn, and counts its request as open until then.
type route struct {
	record *record
	// busy says that a turn may be running.
	busy bool
}

func (r route) Send(ctx context.Context, id string, message conversation.Message) (conversation.Response, error) {
	s := r.record.session
	defer s.openRequests.Add(-1)
	switch {
	case r.busy:
		return r.queue(ctx, id, message)
	case message.Question != "":
		return s.Node.Send(ctx, id, message) // an answer never cuts off a turn
	}

	once := message
	once.MayResend = func() error { return errTurnedBack }
	response, err := s.Node.Send(ctx, id, once)
	if !errors.Is(err, errTurnedBack) {
		return response, err
	}
	// Someone may have written during the wait.
	if c := r.record.conversation; c.Log().End == 0 {
		_ = c.Refresh(message.MaySend) // only a page with a message shows whether the node queues
	}
	response, err = r.queue(ctx, id, message)
	if cannotQueue(err) {
		return r.sendWhileIdle(ctx, id, message, err)
	}
	return response, err
}

// queue sends the message by the stream route, which waits for a running turn.
func (r route) queue(ctx context.Context, id string, message conversation.Message) (conversation.Response, error) {
	if !r.record.conversation.NodeQueues() {
		return conversation.Response{}, ErrNoQueue
	}
	if message.MoreArguments != "" {
		return conversation.Response{}, ErrOnlyTextQueues
	}
	response, err := r.record.session.Stream.Send(ctx, id, message)
	if rpc.RouteClosed(err) {
		err = ErrCannotQueue
	}
	return response, err
}

func cannotQueue(err error) bool {
	return errors.Is(err, ErrCannotQueue) || errors.Is(err, ErrNoQueue) || errors.Is(err, ErrOnlyTextQueues)
}

// sendWhileIdle sends by /mcp, and gives up with refusal if the log shows before some try that a turn may be running.
func (r route) sendWhileIdle(ctx context.Context, id string, message conversation.Message, refusal error) (conversation.Response, error) {
	c := r.record.conversation
	var readAt time.Time
	message.MayResend = func() error {
		if time.Since(readAt) >= readsApart {
			_ = c.Refresh(message.MaySend) // if this fails, the earlier read is all that there is
			readAt = time.Now()
		}
		if c.Log().MayBeBusy() {
			return refusal
		}
		return nil
	}
	if err := message.MayResend(); err != nil {
		return conversation.Response{}, err
	}
	return r.record.session.Node.Send(ctx, id, message)
}
