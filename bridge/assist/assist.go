// Package assist gives AI clients what a faithful relay cannot: a reply that
// takes longer than they wait, the conversation id where their model can see
// it, and tools that survive a node that is off at launch.
//
// docs/assist.md lists every way in which it changes what a client sees.
package assist

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"clarkcant/internal/rawjson"
	"clarkcant/internal/rpc"
)

// DefaultLimit suits the many clients that give up after a minute.
const DefaultLimit = 45 * time.Second

// maxAnswer is under the line length that ends a TypeScript client's session.
const maxAnswer = 9 << 20

// Options configure an Assist. Every field must be set.
type Options struct {
	// Patience says whether the client with that clientInfo.name is assisted, and
	// how soon it needs a tool call answered; zero is no limit.
	Patience func(clientName string) (limit time.Duration, assisted bool)
	// Always assists before any initialize, as for a client with no name.
	Always bool
	// Version is ours, for a handshake that is answered locally.
	Version string
	Log     func(line string)
}

// Assist is an rpc.Handler that wraps the one that reaches the node. It passes
// everything through untouched until it knows that the client is to be assisted.
type Assist struct {
	node    rpc.Handler
	options Options

	// life outlasts the calls whose turns it carries.
	life context.Context
	end  context.CancelFunc

	limit     atomic.Pointer[time.Duration] // nil while the client is not assisted
	owed      atomic.Pointer[rpc.Message]   // an initialize that only we have answered
	greeting  chan struct{}                 // held during the real handshake
	creating  chan struct{}                 // held during a creation
	lastID    atomic.Int64
	hintGiven atomic.Bool
	turns     ledger
}

// New returns an Assist in front of node. The caller closes it.
func New(node rpc.Handler, options Options) *Assist {
	a := &Assist{node: node, options: options, greeting: make(chan struct{}, 1), creating: make(chan struct{}, 1)}
	a.life, a.end = context.WithCancel(context.Background())
	if options.Always {
		a.meet("")
	}
	return a
}

// Close lets go of the turns that are still open, which the node finishes and stores.
func (a *Assist) Close() {
	for _, conversation := range a.turns.uncollected() {
		a.options.Log(fmt.Sprintf("a reply was not collected; to see it, run: clarkcant read %s", conversation))
	}
	a.end()
}

func (a *Assist) meet(clientName string) {
	if limit, assisted := a.options.Patience(clientName); assisted {
		a.limit.Store(&limit)
	} else {
		a.limit.Store(nil)
	}
}

// Handle implements rpc.Handler.
func (a *Assist) Handle(ctx context.Context, call *rpc.Call) (rpc.Answer, error) {
	if call.Method == rpc.Initialize {
		a.meet(rawjson.String(rawjson.ObjectOf(call.AllParams().Get("clientInfo")).Get("name")))
	}
	if a.limit.Load() == nil && call.Method != rpc.Cancelled {
		return a.node.Handle(ctx, call)
	}
	line, err := a.handle(ctx, call)
	return rpc.Answer{Line: line}, err
}

type silent struct{}

func (silent) Sent()       {}
func (silent) Emit([]byte) {}

func (a *Assist) forward(ctx context.Context, call *rpc.Call) ([]byte, error) {
	answer, err := a.node.Handle(ctx, call)
	if answer.FreeRoom != nil {
		answer.FreeRoom()
	}
	return answer.Line, err
}

func (a *Assist) handle(ctx context.Context, call *rpc.Call) ([]byte, error) {
	limit := a.limit.Load()
	if limit == nil {
		if call.Method == rpc.Cancelled && rpc.CancellationOf(&call.Message).TimedOut() && !a.hintGiven.Swap(true) {
			a.options.Log("the client gave up waiting for an answer; with --answer-within 45s (or less than its time-out) it can collect long replies")
		}
		return a.forward(ctx, call)
	}
	if !call.IsRequest() {
		return nil, a.notify(ctx, call)
	}
	if call.Method == rpc.ToolsCall {
		return a.callTool(ctx, request{call, *limit})
	}

	answer, err := a.answer(ctx, call, *limit)
	if len(answer) > maxAnswer {
		return nil, &rpc.Fault{Code: rpc.Unusable, Cause: tooLarge(len(answer)), Next: "Ask for less"}
	}
	return answer, err
}

func (a *Assist) notify(ctx context.Context, call *rpc.Call) error {
	if call.Method == rpc.Cancelled {
		a.turns.recall(rpc.CancellationOf(&call.Message))
	}
	if a.owed.Load() != nil {
		return nil // the node has not met this client yet
	}
	_, err := a.forward(ctx, call)
	return err
}

// ask makes a request of our own. Our ids never match the client's, so a
// cancellation that the client meant for its own wait cannot end a turn.
func (a *Assist) ask(ctx context.Context, call rpc.Call, method string, params rawjson.Object) (rpc.Message, error) {
	call.Message = rpc.Request(rawjson.Quote("clarkcant-"+strconv.FormatInt(a.lastID.Add(1), 10)), method, params)
	answer, err := a.forward(ctx, &call)
	if err != nil {
		return rpc.Message{}, err
	}
	// A turn keeps its answer, and the buffer may be far larger than that.
	defer rpc.Recycle(answer)
	return rpc.Parse(bytes.Clone(answer))
}

// unattended is the start of a call that ctx alone can end.
func unattended(ctx context.Context) rpc.Call {
	return rpc.Call{MaySend: ctx, Listener: silent{}}
}

// hold takes a lock that can be waited for under a context.
func hold(ctx context.Context, lock chan struct{}) (release func(), err error) {
	select {
	case lock <- struct{}{}:
		return func() { <-lock }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
