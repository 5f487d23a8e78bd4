package talk

import (
	"context"
	"iter"
	"time"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/rest"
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
		o.notef("%s; still trying", rpc.AsFault(err).Cause)
	}
	o.known = err != nil
}

// watchedTurns reports to an outage how each read went.
type watchedTurns struct {
	rest.Turns
	outage *outage
}

func (w watchedTurns) Read(ctx context.Context, id string, query conversation.Query) (conversation.Page, error) {
	page, err := w.Turns.Read(ctx, id, query)
	if ctx.Err() == nil && !conversation.Lasting(err) {
		w.outage.note(err)
	}
	return page, err
}

// follow yields what is stored after a position, through restarts. Its only
// error is its last word: a failure that will not pass, or the cause of ctx's end.
func (s *Session) follow(ctx context.Context, id string, after int, notef func(string, ...any)) iter.Seq2[conversation.Entry, error] {
	return func(yield func(conversation.Entry, error) bool) {
		for entry, err := range conversation.Follow(ctx, watchedTurns{s.turns(), &outage{notef: notef}}, id, after) {
			if (err == nil || conversation.Lasting(err)) && (!yield(entry, err) || err != nil) {
				return
			}
		}
		yield(conversation.Entry{}, context.Cause(ctx))
	}
}

func instant(text string) time.Time {
	at, _ := time.Parse(time.RFC3339, text) // zero, if the node gave none
	return at
}
