package session

import (
	"context"
	"errors"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/wire/rpc"
)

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
	// Someone may have written during the wait. Reading the log before each try would use up what the limit allows.
	if c := r.record.conversation; c.Log().End == 0 {
		_ = c.Refresh(message.MaySend) // only a page with a message shows whether the node queues
	}
	response, err = r.queue(ctx, id, message)
	if cannotQueue(err) && r.isIdle(message.MaySend) {
		return s.Node.Send(ctx, id, message)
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

// isIdle reads the log again, and reports whether it shows no turn that may be running.
func (r route) isIdle(ctx context.Context) bool {
	c := r.record.conversation
	_ = c.Refresh(ctx) // if this fails, the earlier read is all that there is
	return !c.Log().MayBeBusy()
}
