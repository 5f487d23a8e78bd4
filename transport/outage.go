package transport

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// How long messages wait for a node that is down, counted for the whole outage.
const (
	waitWhileOpen  = 15 * time.Second
	waitOnceClosed = 2 * time.Second
)

// failureStaysTrue is how long a failed dial shows that the node is down. After a longer gap
// it may have been up in between, so the next failure begins a new outage.
const failureStaysTrue = time.Second

// redialEvery is longer for another machine, where each try costs a name look-up or a proxy's time.
func (c *Client) redialEvery() time.Duration {
	if c.onThisMachine() {
		return 50 * time.Millisecond
	}
	return 250 * time.Millisecond
}

// outage is an unbroken run of failed dials.
type outage struct {
	mu        sync.Mutex
	failure   *dialError // the latest dial's; nil if it succeeded
	began     time.Time
	failedAt  time.Time
	closedAt  time.Time // when a dial first noticed the end of input
	refusedAt time.Time
	// behindGateway is set while direct answers come through a gateway on this machine.
	behindGateway atomic.Bool
}

// Unreachable reports whether the latest attempt to connect failed.
func (c *Client) Unreachable() bool {
	c.outage.mu.Lock()
	defer c.outage.mu.Unlock()
	return c.outage.failure != nil
}

// LastRefused returns when a port on this machine last refused a connection, or the zero time,
// and whether that shows that the node was off. A gateway or a remote address that fails shows nothing.
func (c *Client) LastRefused() (at time.Time, nodeWasOff bool) {
	c.outage.mu.Lock()
	defer c.outage.mu.Unlock()
	return c.outage.refusedAt, c.NodeIsLocal
}

// noteAnswer looks for the headers that gateways add. The node sends neither.
func (o *outage) noteAnswer(response *http.Response) {
	through := response.Header["Server"] != nil || response.Header["Via"] != nil
	if through != o.behindGateway.Load() {
		o.behindGateway.Store(through)
	}
}

func (o *outage) noteRefused() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.behindGateway.Load() {
		o.refusedAt = time.Now()
	}
}

// InputEnded reports whether InputClosed has been closed.
func (c *Client) InputEnded() bool {
	select {
	case <-c.InputClosed:
		return true
	default:
		return false
	}
}

var errSilent = errors.New("it did not answer in time")

// limitDial returns a context that ends a dial to a silent host, after as long as we wait for one that refuses.
func (c *Client) limitDial(ctx, maySend context.Context) (_ context.Context, stop func()) {
	ctx, giveUp := context.WithCancelCause(ctx)
	go func() {
		defer giveUp(errSilent)
		limit := time.After(waitWhileOpen)
		inputClosed := c.InputClosed
		var shorterLimit <-chan time.Time
		for {
			select {
			case <-inputClosed:
				inputClosed = nil
				shorterLimit = time.After(waitOnceClosed)
				c.outage.noteClosed()
			case <-limit:
				return
			case <-shorterLimit:
				return
			case <-maySend.Done():
				return
			case <-ctx.Done():
				return
			}
		}
	}()
	return ctx, func() { giveUp(nil) }
}

// record notes a dial that failed, and returns how much longer messages may wait.
func (o *outage) record(failure *dialError, inputClosed bool) time.Duration {
	if inputClosed {
		o.noteClosed()
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if failure == o.failure {
		return 0 // it is recentSilence's, and no dial was made
	}
	if o.failure == nil || failure.began.Sub(o.failedAt) > failureStaysTrue {
		o.began = failure.began
	}
	o.failure = failure
	o.failedAt = time.Now()
	left := waitWhileOpen - time.Since(o.began)
	if inputClosed {
		// The shorter wait counts from the later of the two events.
		waited := min(time.Since(o.began), time.Since(o.closedAt))
		left = min(left, waitOnceClosed-waited)
	}
	return left
}

func (o *outage) noteClosed() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closedAt.IsZero() {
		o.closedAt = time.Now()
	}
}

// recentSilence returns the last failure if a dial has only just timed out, so
// that the messages queued behind it do not each wait as long again.
func (o *outage) recentSilence() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.failure != nil && errors.Is(o.failure.cause, errSilent) && time.Since(o.failedAt) < failureStaysTrue {
		return o.failure
	}
	return nil
}

func (o *outage) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.failure = nil
}
