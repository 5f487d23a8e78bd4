package rest

import (
	"context"
	"net/url"

	"clarkcant/internal/node/fields"
)

// Work is one piece of work that runs apart from any turn: a background request, a task, a command.
type Work struct {
	WorkID, Kind, Title, State string
	ConversationID             string
	StartedAt, EndedAt         string
	// Position is its place in the queue.
	Position int
	Others   []fields.Field `json:"-"`
}

// Active reports whether the work is queued or running.
func (w Work) Active() bool { return w.State == "queued" || w.State == "running" }

// IsTerminal reports whether the entry is a shell that the person has open. The node
// lists one as running for as long as it is open, and stopping it kills the shell.
func (w Work) IsTerminal() bool { return w.Kind == "terminal" }

// WorkList is the body of GET /work, newest first.
type WorkList struct {
	Work   []Work
	Others []fields.Field `json:"-"`
}

// Cancelled is the answer to cancelling work. Outcome is "stopped", "dequeued" or "already-ended".
type Cancelled struct {
	Outcome string
	Others  []fields.Field `json:"-"`
}

// Work lists the work of one conversation, or of all if it is "". The node
// remembers finished work for about ten minutes.
func (n Node) Work(ctx context.Context, conversation string, withFinished bool) (Reply[WorkList], error) {
	target := url.URL{Path: "/work"}
	query := url.Values{}
	if conversation != "" {
		query.Set("conversationId", conversation)
	}
	if withFinished {
		query.Set("includeFinished", "1")
	}
	target.RawQuery = query.Encode()
	reply, err := decode[WorkList](n.get(ctx, target.String()))
	return reply, explainNoRoute(err, "a list of its background work")
}

// CancelWork stops one piece of work, or takes it out of the queue.
func (n Node) CancelWork(ctx context.Context, id string) (Reply[Cancelled], error) {
	path, err := pathTo("/work/%s/cancel", id)
	if err != nil {
		return Reply[Cancelled]{}, err
	}
	reply, err := decode[Cancelled](n.post(ctx, path, []byte("{}")))
	return reply, explainNoRoute(err, "a way to stop one piece of work")
}
