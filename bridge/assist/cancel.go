package assist

import (
	"context"
	"fmt"
	"time"

	"clarkcant/internal/rpc"
	"clarkcant/internal/timeline"
	"clarkcant/internal/tools"
)

// cancelled stops Clark if a person asked for that, and otherwise keeps the reply for collection.
func (a *Assist) cancelled(t *turn, cancellation *rpc.Cancellation) {
	if !t.wasSent() {
		return
	}
	a.turns.update(t, func(s *standing) { s.overdue = !cancellation.ByPerson() && (s.overdue || cancellation.TimedOut()) })
	if !cancellation.ByPerson() {
		return
	}
	select {
	case <-t.done:
		return
	case <-time.After(time.Until(t.sentAt.Add(rpc.HeadStart))):
	}
	// A stop ends whichever turn is running, which must not be someone else's.
	if (!t.created && !t.aloneUnanswered(a.look(t.conversation, unknown))) || t.finished() {
		return
	}
	ctx, cancel := context.WithTimeout(a.life, lookLimit)
	defer cancel()
	stop, err := a.use(ctx, silent{}, tools.StopReply, about(t.conversation))
	if err != nil {
		a.options.Log(fmt.Sprintf("could not stop the cancelled reply in %s: %v", t.conversation, err))
		return
	}
	a.turns.markStopped(stop, t)
}

// aloneUnanswered reports whether t's is the only message that waits for a reply.
func (t *turn) aloneUnanswered(newest []timeline.Message) bool {
	if following, stored := t.after(newest); !stored || len(following) > 0 {
		return false
	}
	earlier := newest[:len(newest)-1]
	if t.question != "" && len(earlier) > 0 {
		earlier = earlier[:len(earlier)-1] // the record of the answer
	}
	return len(earlier) == 0 || earlier[len(earlier)-1].Role != timeline.User
}
