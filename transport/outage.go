package transport

import (
	"context"
	"errors"
	"sync"
	"time"
)

// How long messages wait for a node that is down, counted for the whole outage.
const (
	waitWhileOpen  = 15 * time.Second
	waitOnceClosed = 2 * time.Second
	redialEvery    = 50 * time.Millisecond
)

// outage is the time from a failed dial to the next one that succeeds.
type outage struct {
	mu       sync.Mutex
	began    time.Time // zero while the node is up
	closedAt time.Time // when a dial first noticed the end of input
	failure  error
	failedAt time.Time
	downAt   time.Time // when this machine last refused a connection to the node
}

// Unreachable reports whether the latest attempt to connect failed.
func (c *Client) Unreachable() bool {
	c.outage.mu.Lock()
	defer c.outage.mu.Unlock()
	return c.outage.failure != nil
}

// LastDown returns when the node itself was last seen to be off, or the zero time.
// A remote address that does not answer is no evidence: the network may be at fault.
func (c *Client) LastDown() time.Time {
	c.outage.mu.Lock()
	defer c.outage.mu.Unlock()
	return c.outage.downAt
}

func (o *outage) noteDown() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.downAt = time.Now()
}

// connect returns a connection, waiting for the node if it is down. Nothing has been sent when it fails.
func (c *Client) connect(ctx, maySend context.Context) (*conn, error) {
	if conn := c.pool.take(); conn != nil {
		return conn, nil
	}
	if err := c.outage.freshSilence(); err != nil {
		return nil, c.unreachable(err)
	}
	for {
		started := time.Now()
		conn, err := c.dialPatiently(ctx, maySend)
		if err == nil {
			c.outage.end()
			return conn, nil
		}
		if err := calledBack(ctx, maySend); err != nil {
			return nil, err
		}
		if c.Local && !errors.Is(err, errSilent) {
			c.outage.noteDown()
		}
		if _, final := errors.AsType[*finalError](err); final || c.InputClosed == nil {
			return nil, c.unreachable(err)
		}
		left := c.outage.record(err, started, c.inputClosed())
		if left <= 0 {
			return nil, c.unreachable(err)
		}
		select {
		case <-time.After(min(left, redialEvery)):
		case <-ctx.Done():
		case <-maySend.Done():
		}
	}
}

func (c *Client) inputClosed() bool {
	select {
	case <-c.InputClosed:
		return true
	default:
		return false
	}
}

var errSilent = errors.New("it did not answer in time")

// dialPatiently holds a host that never answers to the same limits as one that refuses.
func (c *Client) dialPatiently(ctx, maySend context.Context) (*conn, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, waitWhileOpen, errSilent)
	defer cancel()
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	go func() {
		closed, grace := c.InputClosed, (<-chan time.Time)(nil)
		for {
			select {
			case <-closed:
				closed, grace = nil, time.After(waitOnceClosed)
				c.outage.noteClosed()
				continue
			case <-grace:
			case <-maySend.Done():
			case <-ctx.Done():
			}
			giveUp(errSilent)
			return
		}
	}()
	conn, err := c.dial(ctx)
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return conn, err
}

// record notes a dial that failed, and returns how much longer messages may wait.
func (o *outage) record(failure error, started time.Time, inputClosed bool) time.Duration {
	if inputClosed {
		o.noteClosed()
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.began.IsZero() {
		o.began = started
	}
	o.failure, o.failedAt = failure, time.Now()
	left := waitWhileOpen - time.Since(o.began)
	if inputClosed {
		left = min(left, waitOnceClosed-min(time.Since(o.began), time.Since(o.closedAt)))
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

// freshSilence returns the last failure if a dial has only just timed out, so
// that the messages queued behind it do not each wait as long again.
func (o *outage) freshSilence() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if errors.Is(o.failure, errSilent) && time.Since(o.failedAt) < time.Second {
		return o.failure
	}
	return nil
}

func (o *outage) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.began, o.failure = time.Time{}, nil
}
