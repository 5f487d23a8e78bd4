package assist

import (
	"context"
	"errors"
	"slices"
	"time"

	"clarkcant/internal/rpc"
	"clarkcant/internal/timeline"
)

// watchEvery is how often a conversation is read while wait_for_reply has no request to wait on.
const watchEvery = 500 * time.Millisecond

// noReply is our resolution for a wait that found nothing new.
const noReply = "no-reply"

func (a *Assist) waitForReply(ctx context.Context, r request) result {
	if r.Conversation == "" {
		return result{cause: "wait_for_reply needs a conversationId, as a string", next: "Give the one from the result that said Clark is still working"}
	}
	t, known := a.turns.find(r.Conversation, message{})
	if t == nil {
		return a.watch(ctx, r, r.Conversation, unknown, newestReply)
	}
	r.Listener.Sent() // so that its cancellation reaches us
	switch {
	case known.owes(r.ReadAt):
		return a.collect(ctx, r, t)
	case known.background != nil:
		return a.collect(ctx, r, known.background)
	case t.deferred() && t.outcome.field("resolution") != timeline.Steered:
		return a.collect(ctx, r, t) // what it returned before may have been another result
	}
	return a.watch(ctx, r, t.conversation, t.before, t.anythingNewer)
}

// collect gets t's reply from its request or, if that ended without it, from the conversation.
func (a *Assist) collect(ctx context.Context, r request, t *turn) result {
	outcome := a.await(ctx, r, t)
	if ctx.Err() != nil || !t.pending || r.limit == 0 {
		return outcome
	}
	return a.watch(ctx, r, t.conversation, t.before, func(since []timeline.Message) (result, bool) { return a.lateReply(r, t, since) })
}

// search looks for a reply among messages. Without one, its result is what to say at the limit.
type search func(messages []timeline.Message) (_ result, found bool)

// watch reads the conversation from a position until search finds something or the limit passes.
func (a *Assist) watch(ctx context.Context, r request, conversation string, from int, find search) result {
	outcome := result{}.failing(r.explain(errLimit, false))
	for found := false; !found && ctx.Err() == nil; {
		err := a.greet(ctx, r.Listener)
		var since history
		if err == nil {
			since, err = a.read(ctx, conversation, from)
		}
		switch _, refused := errors.AsType[nodeError](err); {
		case err == nil:
			outcome, found = find(since.messages)
			if last := lastUsers(since.messages); from == unknown && last >= 0 {
				from = max(0, since.end-len(since.messages)+last-1)
			}
		case ctx.Err() == nil:
			// A node that is down may be restarting, so that is not the end.
			outcome, found = result{}.failing(err), refused || rpc.IsFault(err, rpc.BadToken)
		}
		if !found {
			select {
			case <-time.After(min(watchEvery, r.limit/5)):
			case <-ctx.Done():
			}
		}
	}
	outcome.conversation = conversation
	return outcome
}

func lastUsers(messages []timeline.Message) int {
	for i, stored := range slices.Backward(messages) {
		if isUsers(stored) {
			return i
		}
	}
	return -1
}
