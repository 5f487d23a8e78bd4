package assist

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"clarkcant/internal/node/mcptools"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

const (
	// timeToAsk is how much of a call's limit must be left for a question to go to the person.
	timeToAsk = time.Minute
	// personLimit is how long the person has to answer.
	personLimit = 2 * time.Minute
)

// declaresForms reports whether a client takes form elicitation. An empty capability means that it does.
func declaresForms(capabilities rawjson.Object) bool {
	elicitation := capabilities.Get("elicitation")
	modes := rawjson.ObjectOf(elicitation)
	return elicitation.Kind() == '{' && (modes.Get("form") != nil || modes.Get("url") == nil)
}

// forms are our requests that the person has yet to answer.
type forms struct {
	waiting sync.Map // of chan rawjson.Object, by id
	// ignored is set once a form has met silence. The client may not be showing them at all.
	ignored atomic.Bool
}

// receive reports whether the response is to a request of ours, even one that we have given up on.
func (f *forms) receive(response *rpc.Message) bool {
	id := rawjson.String(response.ID)
	if answered, waits := f.waiting.LoadAndDelete(id); waits {
		answered.(chan rawjson.Object) <- rawjson.ObjectOf(response.Result)
	}
	return strings.HasPrefix(id, mcptools.IDPrefix)
}

func (c *toolCall) mayAskPerson(ctx context.Context) bool {
	showsForms := c.client.takesForms && !c.forms.ignored.Load()
	clientWaits := ctx.Err() == nil && !c.transport.InputEnded()
	hasTime := c.deadline.IsZero() || time.Until(c.deadline) >= timeToAsk
	if !showsForms || !clientWaits || !hasTime {
		return false
	}
	return c.bridge.Filter.Allows(tools.AnswerQuestion)
}

// showForm returns what the person filled in, or nil if they did not.
func (c *toolCall) showForm(ctx context.Context, question timeline.Block) rawjson.Object {
	id, answered := c.node.NewID(), make(chan rawjson.Object, 1)
	c.forms.waiting.Store(rawjson.String(id), answered)
	defer c.forms.waiting.Delete(rawjson.String(id))
	c.askingPerson.Store(true)
	defer c.askingPerson.Store(false)
	opened := time.Now()
	defer func() { c.remembered.inForms.Add(int64(time.Since(opened))) }()
	c.origin.Emit(rpc.Request(id, "elicitation/create", c.withCallMeta(formFor(question))).Raw)

	wait := personLimit
	if !c.deadline.IsZero() {
		const timeToSend = 5 * time.Second
		wait = min(wait, time.Until(c.deadline)-timeToSend)
	}
	select {
	case response := <-answered:
		return acceptedContent(response)
	case <-c.transport.InputClosed:
		if len(answered) > 0 {
			return acceptedContent(<-answered)
		}
	case <-time.After(wait):
		c.forms.ignored.Store(true)
	case <-ctx.Done():
	case <-c.MaySend.Done():
	}
	c.origin.Emit(rpc.Notification(rpc.Cancelled, rawjson.Object{}.With("requestId", id).With("reason", rawjson.Quote("the question goes to the model instead"))).Raw)
	return nil
}

// withCallMeta repeats the call's _meta, by which Goose tells which of its calls a form belongs to.
// The progress token stays out: in a request of ours it would ask the client for progress.
func (c *toolCall) withCallMeta(form rawjson.Object) rawjson.Object {
	meta := rawjson.ObjectOf(c.AllParams().Get("_meta")).Without("progressToken")
	if len(meta) == 0 {
		return form
	}
	return form.With("_meta", meta.JSON())
}

func acceptedContent(response rawjson.Object) rawjson.Object {
	if rawjson.String(response.Get("action")) != "accept" {
		return nil
	}
	return append(rawjson.Object{}, rawjson.ObjectOf(response.Get("content"))...)
}
