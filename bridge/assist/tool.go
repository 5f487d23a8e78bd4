package assist

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/rawjson"
	"clarkcant/internal/rpc"
	"clarkcant/internal/tools"
)

// request is a client's tool call, and how soon it must be answered; zero is no limit.
type request struct {
	*rpc.Call
	limit time.Duration
}

var errLimit = errors.New("the time limit passed")

// bounded returns a context that ends with errLimit when r must be answered.
func (r request) bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.limit == 0 {
		return context.WithCancel(ctx)
	}
	deadline := r.ReadAt.Add(r.limit)
	// A read that used up its time waiting behind a turn still gets a moment to pass.
	if grace := r.limit / 20; r.Effect() == tools.Reads && r.Name != tools.WaitForReply && time.Until(deadline) < grace {
		deadline = deadline.Add(grace)
	}
	return context.WithDeadlineCause(ctx, deadline, errLimit)
}

// howToCollect is how the model can get a reply that is not there yet.
func (r request) howToCollect() string {
	if r.limit == 0 {
		return "call read_conversation with this conversationId in a while"
	}
	return "call wait_for_reply with this conversationId"
}

// explain turns reaching the limit into a fault; any other error stays as it is.
func (r request) explain(err error, sent bool) error {
	switch {
	case !errors.Is(err, errLimit):
		return err
	case !sent:
		return &rpc.Fault{Code: rpc.NotSent, Cause: fmt.Sprintf("not sent: the node could not be reached, or was busy with earlier calls, for all of %v", r.limit),
			Next: "Check that the node is running, then try again"}
	case r.Effect() == tools.Reads:
		return &rpc.Fault{Code: rpc.OutcomeUnknown, Cause: fmt.Sprintf("the node did not answer within %v", r.limit), Next: "Try again"}
	}
	return &rpc.Fault{Code: rpc.OutcomeUnknown, Cause: fmt.Sprintf("sent, but the node did not answer within %v", r.limit),
		Next: "It may have run, so check before sending it again"}
}

func (a *Assist) callTool(ctx context.Context, r request) ([]byte, error) {
	if r.Name == tools.WaitForReply && r.limit == 0 {
		r.limit = DefaultLimit // it is not listed for this client, and a watch has to end
	}
	ctx, cancel := r.bounded(ctx)
	defer cancel()
	if r.Name == tools.WaitForReply {
		return a.waitForReply(ctx, r).answer(r.ID)
	}
	if r.Effect() == tools.StartsTurn {
		if message, ok := readMessage(r.Call); ok {
			return a.send(ctx, r, message).answer(r.ID)
		}
	}
	return a.pass(ctx, r)
}

// pass relays a call as it is, and adds to its result only what the model would otherwise lack.
func (a *Assist) pass(ctx context.Context, r request) ([]byte, error) {
	var running []*turn
	if r.Effect() == tools.StopsTurn {
		// They are noted first, since a stopped turn can answer before the stop does.
		running = a.turns.running(r.Conversation, r.Name == tools.StopAllWork)
	}
	tracker := &sentTracker{Listener: r.Listener}
	var answer []byte
	err := a.greet(ctx, r.Listener)
	if err == nil {
		r.Listener = tracker
		answer, err = a.forward(ctx, r.Call)
	}
	if err != nil {
		return result{conversation: r.Conversation}.failing(r.explain(err, tracker.sent.Load())).answer(r.ID)
	}

	message, _ := rpc.Parse(answer)
	outcome, err := resultOf(message, nil)
	if err == nil {
		a.turns.markStopped(outcome, running...)
	}
	outcome.conversation = r.Conversation
	_, known := tools.Find(r.Name)
	switch {
	case len(answer) > maxAnswer:
		return outcome.oversize(len(answer)).answer(r.ID)
	case message.Failed() || !known:
		return answer, nil
	case err != nil:
		outcome = outcome.failing(err)
	case r.Conversation == "" || outcome.structured == nil:
		return answer, nil
	}
	defer rpc.Recycle(answer)
	return outcome.answer(r.ID)
}

// sentTracker remembers whether its call was sent.
type sentTracker struct {
	rpc.Listener
	sent atomic.Bool
}

func (t *sentTracker) Sent() {
	t.sent.Store(true)
	t.Listener.Sent()
}

// use calls one of the node's tools for our own purposes.
func (a *Assist) use(ctx context.Context, caller rpc.Listener, tool string, arguments rawjson.Object) (result, error) {
	params := rawjson.Object{}.With("name", rawjson.Quote(tool)).With("arguments", arguments.JSON())
	return resultOf(a.ask(ctx, rpc.Call{MaySend: ctx, Listener: caller}, rpc.ToolsCall, params))
}

func about(conversation string) rawjson.Object {
	return rawjson.Object{{Key: "conversationId", Value: rawjson.Quote(conversation)}}
}

func isString(value jsontext.Value) bool { return value.Kind() == '"' }
