package assist

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"clarkcant/internal/rpc"
	"clarkcant/internal/timeline"
)

// collectWithin is how long a repeat can collect a finished reply. After that it is taken as meant.
const collectWithin = 2 * time.Minute

// stillWorking is our resolution for a turn that has outlasted the client's patience.
const stillWorking = "still-working"

// send handles ask_clark and answer_question.
func (a *Assist) send(ctx context.Context, r request, m message) result {
	refusal := result{conversation: r.Conversation}
	if r.MaySend.Err() != nil {
		return refusal.failing(context.Cause(r.MaySend))
	}
	from := unknown
	if earlier, known := a.turns.find(r.Conversation, m); earlier != nil {
		joins, err := a.joins(ctx, r, m, earlier, known)
		switch {
		case err != nil:
			return result{conversation: earlier.conversation}.failing(r.explain(beforeSending(err), false))
		case joins:
			r.Listener.Sent() // in effect it was, so its cancellation is to reach us
			outcome := a.collect(ctx, r, earlier)
			outcome.note = strings.TrimSpace("This repeats an earlier call, so Clark got the message only once. " + outcome.note)
			return outcome
		case r.Conversation != "" && !earlier.finished() && !known.stopped:
			refusal.cause = "not sent: Clark is still working on the previous message in this conversation, and a new one would cut that off"
			refusal.next = "First " + r.howToCollect() + ", or call stop_reply to end that reply"
			return refusal
		}
		from = earlier.before
	}
	if ctx.Err() != nil {
		refusal.cause, refusal.next = fmt.Sprintf("not sent: it waited behind earlier calls for all of %v", r.limit), "Send it again"
		return refusal
	}
	t := a.begin(r, m, from)
	if t == nil {
		refusal.cause = fmt.Sprintf("not sent: Clark is already working on %d messages from this client", maxOpenTurns)
		refusal.next = "Wait for some of those replies, or call stop_all_work"
		return refusal
	}
	return a.await(ctx, r, t)
}

// joins reports whether m is the model asking again for a reply that it never got, rather than a new message.
func (a *Assist) joins(ctx context.Context, r request, m message, earlier *turn, known standing) (bool, error) {
	switch {
	case !known.overdue || known.stopped || !known.owes(r.ReadAt) || !m.repeats(earlier.message):
		return false, nil
	case !earlier.finished():
		return true, nil
	case !earlier.arrived || time.Since(earlier.finishedAt) >= collectWithin:
		return false, nil
	}
	since, err := a.read(ctx, earlier.conversation, earlier.before)
	if _, refused := errors.AsType[nodeError](err); err != nil && !refused {
		return false, err
	}
	return earlier.isNewest(since.messages), nil
}

// isNewest reports whether nothing has been said since t's reply.
func (t *turn) isNewest(since []timeline.Message) bool {
	following, stored := t.after(t.notOlder(since))
	switch {
	case slices.ContainsFunc(following, isUsers):
		return false
	case t.pending:
		return stored || t.deferred()
	}
	return len(since) > 0 && since[len(since)-1].Role != timeline.User && partOf(t.outcome.text(), since[len(since)-1])
}

// await waits for t on behalf of one call, for as long as that call may.
func (a *Assist) await(ctx context.Context, r request, t *turn) result {
	select {
	case <-t.done:
	case <-ctx.Done():
		// "Still working" may be said only of a message that was sent, so settle that first.
		t.withdraw(context.Cause(ctx))
		select {
		case <-t.sent:
		case <-t.done:
		}
	}
	if cancellation, ok := errors.AsType[*rpc.Cancellation](context.Cause(ctx)); ok {
		a.cancelled(t, cancellation)
		return result{}.failing(cancellation)
	}
	if t.finished() {
		return a.deliver(r, t)
	}
	a.turns.update(t, func(s *standing) { s.overdue = true })
	return result{conversation: t.conversation, resolution: stillWorking, note: "Clark is still working on the reply.",
		next: "Do not send the message again; " + r.howToCollect() + ", as many times as it takes"}
}

func (a *Assist) deliver(r request, t *turn) result {
	outcome := t.outcome
	known := a.turns.update(t, func(s *standing) {
		if !t.pending {
			s.deliver(r.ID)
		}
	})
	if known.stopped && outcome.note == "" {
		outcome.note = "This reply was stopped, so it may be incomplete."
	}
	return outcome
}
