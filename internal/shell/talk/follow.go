package talk

import (
	"context"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/wire/rpc"
)

// outage tells the user once that the node has gone, and once that it is back.
type outage struct {
	notef func(format string, args ...any)
	known bool
}

// note takes the outcome of a try at reaching the node.
func (o *outage) note(err error) {
	switch {
	case err == nil && o.known:
		o.notef("the node is back")
	case err != nil && !o.known:
		cause, _ := rpc.AsFault(err).Explain() // without "not sent", since the person sent nothing
		o.notef("%s; still trying", cause)
	}
	o.known = err != nil
}

// followUntil reads a conversation again and again, through restarts, until check says that it is done.
// It fails with a failure that will not pass, or with the cause of ctx's end.
func followUntil(ctx context.Context, c *conversation.Conversation, notef func(string, ...any), check func() (done bool, _ error)) error {
	down := outage{notef: notef}
	for err := range c.Follow(ctx, conversation.SlowPoll) {
		done := false
		if err == nil {
			done, err = check()
		}
		if conversation.Lasting(err) {
			return err
		}
		if ctx.Err() == nil {
			down.note(err)
		}
		if done {
			return nil
		}
	}
	return context.Cause(ctx)
}

// follow calls show with what is stored after a position. It ends only with a failure, or the cause of ctx's end.
func (s *Shell) follow(ctx context.Context, id string, after int, notef func(string, ...any), show func(conversation.Stored)) error {
	return followUntil(ctx, conversation.OpenAfter(s.turns(), id, after, show), notef, func() (bool, error) { return false, nil })
}
