package session

import (
	"context"
	"errors"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/wire/rpc"
)

var errBecameBusy = errors.New("a turn may have begun since the log was read")

// route sends one message in a way that cuts off no turn, and counts its request as open until then.
type route struct {
	record *record
	// busy says that a turn may be running.
	busy bool
}

func (r route) Send(ctx context.Context, id string, message conversation.Message) (conversation.Response, error) {
	s := r.record.session
	defer s.openRequests.Add(-1)
	if !r.busy {
		if message.Question == "" {
			message.MayResend = func() error { return r.checkIdle(message.MaySend) }
		}
		response, err := s.Node.Send(ctx, id, message)
		if !errors.Is(err, errBecameBusy) {
			return response, err
		}
	}
	if !r.record.conversation.NodeQueues() {
		return conversation.Response{}, ErrNoQueue
	}
	if message.MoreArguments != "" {
		return conversation.Response{}, ErrOnlyTextQueues
	}
	response, err := s.Stream.Send(ctx, id, message)
	if rpc.RouteClosed(err) {
		err = ErrCannotQueue
	}
	return response, err
}

// checkIdle reads the log again, after a wait in which someone may have written.
func (r route) checkIdle(maySend context.Context) error {
	err := r.record.conversation.Refresh(maySend)
	switch {
	case maySend.Err() != nil:
		return context.Cause(maySend)
	case errors.Is(err, conversation.ErrNoLog):
		return nil
	case err != nil, r.record.conversation.Log().MayBeBusy():
		return errBecameBusy
	}
	return nil
}
