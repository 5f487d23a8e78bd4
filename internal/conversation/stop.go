package conversation

import (
	"context"
	"errors"
	"time"

	"clarkcant/internal/rpc"
)

// ErrNotOurs is StopOwn's error when the turn that is running may be someone else's.
var ErrNotOurs = errors.New("the reply that is being written may be someone else's")

// StopOwn stops our running turn, and reports whether there was one. A stop ends
// whichever turn is running, so it is sent only when that is known to be ours.
func (e *Engine) StopOwn(ctx context.Context, conversation string) (stopped bool, err error) {
	c := e.hold(conversation)
	defer c.release()
	c.mu.Lock()
	t := c.turn
	running := t != nil && t.state == Running && !t.adopted
	c.mu.Unlock()
	if !running {
		return false, nil
	}

	// The stop goes on another connection, and must not overtake the message.
	select {
	case <-t.finished:
	case <-time.After(time.Until(t.sentAt.Add(rpc.HeadStart))):
	}
	c.mu.Lock()
	certain := t.request == streaming
	c.mu.Unlock()
	if !certain {
		err = c.look(ctx, false)
	}
	c.mu.Lock()
	running = t.state == Running
	another := c.prompts.first(func(p *Prompt) bool { return p != t.prompt && p.runningAt(time.Now()) })
	certain = certain || (another == nil && (t.prompt != nil || t.created))
	c.mu.Unlock()
	switch {
	case !running:
		return false, nil
	case !certain && err != nil:
		return false, err
	case !certain:
		return false, ErrNotOurs
	}

	noteStop := e.Stopping(conversation)
	if stopped, err = e.node.Stop(ctx, conversation); err == nil {
		noteStop(ctx, stopped)
	}
	return stopped, err
}

// Stopping is called before a stop is sent to a conversation, or to all if that
// is "". The function that it returns takes the node's answer: whether a turn was running.
func (e *Engine) Stopping(conversation string) func(ctx context.Context, stopped bool) {
	// The turns are noted first, since a stopped turn can end before the stop is answered.
	running := map[*thread]*turn{}
	e.mu.Lock()
	for id, c := range e.threads {
		if (conversation == "" || id == conversation) && c.turn != nil && c.turn.state == Running {
			running[c] = c.turn
		}
	}
	e.mu.Unlock()

	return func(ctx context.Context, stopped bool) {
		if stopped {
			e.mu.Lock()
			defer e.mu.Unlock()
			for c, t := range running {
				if t.client != told {
					t.client = stoppedIt
				}
				c.watchLocked(t)
			}
			return
		}
		if conversation != "" {
			c := e.hold(conversation)
			defer c.release()
			running[c] = running[c]
		}
		for c, t := range running {
			c.settleIdle(ctx, t)
		}
	}
}

// settleIdle follows a stop that found nothing running: no message in the log is being worked on, nor is t, which may be nil.
func (c *thread) settleIdle(ctx context.Context, t *turn) {
	ctx, cancel := context.WithTimeout(ctx, quickLook)
	defer cancel()
	err := c.look(ctx, false)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.settled = max(c.settled, c.position)
	if newer := c.turn; newer != nil && newer != t && newer.unfinished() {
		c.settled = min(c.settled, newer.before)
	}
	c.prompts.settle(c.settled)
	switch {
	case t == nil || t.state != Running || t.request == answered || err != nil:
	case t.arrived():
		c.endLocked(t, Lost, ErrNotRunning)
	default:
		c.endLocked(t, Lost, ErrNeverArrived)
	}
}
