package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"

	"clarkcant/internal/node/timeline"
)

const keepAliveEvery = 15 * time.Second

// listener is a stream's side of a turn.
type listener struct {
	events chan event
	// left is closed when the stream has ended.
	left chan struct{}
}

type event struct {
	name string
	data any
}

type delta struct {
	Text string `json:"text"`
}

type toolStart struct {
	ToolCallID string   `json:"toolCallId"`
	Name       string   `json:"name"`
	Label      string   `json:"label"`
	Args       toolArgs `json:"args"`
}

type toolEnd struct {
	ToolCallID string `json:"toolCallId"`
	Status     string `json:"status"`
	Result     string `json:"result"`
}

// emit hands an event to the turn's stream, if it still has one.
func (t *turn) emit(name string, data any) {
	if l := t.message.listener; l != nil {
		select {
		case l.events <- event{name, data}:
		case <-l.left:
		case <-t.ctx.Done():
		}
	}
}

// serveStream sends a message and reports its turn as server-sent events.
func (n *Node) serveStream(w http.ResponseWriter, r *http.Request, c *conversation, message incoming) error {
	message.listener = &listener{events: make(chan event), left: make(chan struct{})}
	defer close(message.listener.left)
	t, err := n.accept(c, message)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache, no-transform")

	keepAlive := time.NewTicker(keepAliveEvery)
	defer keepAlive.Stop()
	for {
		flush(w)
		select {
		case e := <-message.listener.events:
			writeEvent(w, e)
		case <-keepAlive.C:
			fmt.Fprint(w, ": keep-alive\n\n")
		case <-t.done:
			n.endStream(w, r, c, t)
			return nil
		case <-r.Context().Done():
			return nil
		}
	}
}

func (n *Node) endStream(w http.ResponseWriter, r *http.Request, c *conversation, t *turn) {
	switch {
	case errors.Is(t.err, errGone):
		hangUp(r)
	case t.err != nil:
		writeEvent(w, event{"error", refusal{Code: "TURN_FAILED", Message: t.err.Error()}})
	default:
		body := n.turnBody(c, t.outcome)
		if body.Resolution == "" {
			// A host command streams its text, and no card.
			writeEvent(w, event{"delta", delta{t.outcome.replies[0].Blocks[0].Content}})
		}
		body.Resolution = cmp.Or(body.Resolution, timeline.AppIntent)
		writeEvent(w, event{"done", body})
	}
}

func writeEvent(w http.ResponseWriter, e event) {
	fmt.Fprintf(w, "event: %s\ndata: ", e.name)
	encode(w, e.data, "")
	fmt.Fprint(w, "\n")
}
