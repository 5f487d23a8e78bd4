// Package silence gives up on a request when nothing moves for a while. It is for
// the shell's requests that are not turns: a turn is silent for as long as Clark thinks.
package silence

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

// Limit is how long a request may go without a byte in either direction.
const Limit = 10 * time.Second

// What we have written may still be crossing a slow link, out of our sight, in the
// buffers of sockets and tunnels. So an upload is given the time to do that.
const (
	mostBuffered = 8 << 20
	slowestRate  = 32 << 10 // bytes a second
)

// IsExpected reports whether an MCP message may rightly get no answer for long:
// it starts a turn, or calls a tool that we do not know.
func IsExpected(message *rpc.Message) bool {
	tool, known := tools.Find(message.Tool())
	return message.Method == rpc.ToolsCall && (!known || tool.Effect == tools.StartsTurn)
}

// Watch times one request.
type Watch struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	sent   atomic.Bool
}

// Start returns the context for one request to the node at address. After a silence
// its cause is a *rpc.Fault: OutcomeUnknown if the node may have changed something,
// and otherwise NotSent, as for a node that is off. The caller stops the Watch.
func Start(ctx context.Context, address string, onlyReads bool) (context.Context, *Watch) {
	w := &Watch{}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	w.timer = time.AfterFunc(Limit, func() {
		mayHaveRun := w.sent.Load() && !onlyReads
		w.cancel(fault(address, mayHaveRun))
	})
	// A refusal is no silence, and nothing ran.
	ctx = transport.WithTurnedAway(w.ctx, func(wait time.Duration) {
		w.sent.Store(false)
		w.timer.Reset(wait + Limit)
	})
	return transport.WithTraffic(ctx, func(sent int64) {
		w.sent.Store(true)
		uploadTime := time.Duration(min(sent, mostBuffered)/slowestRate) * time.Second
		w.timer.Reset(Limit + uploadTime)
	}), w
}

func fault(address string, mayHaveRun bool) *rpc.Fault {
	cause := fmt.Sprintf("the node at %s has been silent for %v", address, Limit)
	if mayHaveRun {
		return &rpc.Fault{Code: rpc.OutcomeUnknown, Cause: cause, Next: "It may have done what you asked, so look before you try again"}
	}
	return &rpc.Fault{Code: rpc.NotSent, Cause: cause, Next: `Check the address, or restart the node; "clarkcant doctor" tests the way there`}
}

// Stop ends the request's context.
func (w *Watch) Stop() {
	w.timer.Stop()
	w.cancel(nil)
}

// Body times only the reads of a response's body, since a pager that holds us up
// is not the node's silence. Closing the result stops the Watch.
func (w *Watch) Body(body io.ReadCloser) io.ReadCloser {
	w.timer.Stop()
	return watchedBody{body, w}
}

type watchedBody struct {
	body  io.ReadCloser
	watch *Watch
}

func (b watchedBody) Read(p []byte) (int, error) {
	b.watch.timer.Reset(Limit)
	n, err := b.body.Read(p)
	b.watch.timer.Stop()
	if err != nil && !errors.Is(err, io.EOF) && b.watch.ctx.Err() != nil {
		err = context.Cause(b.watch.ctx)
	}
	return n, err
}

func (b watchedBody) Close() error {
	defer b.watch.Stop()
	return b.body.Close()
}
