package conversation

import (
	"context"
	"errors"
	"time"

	"clarkcant/internal/wire/rpc"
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
	unfinished := t != nil && t.unfinished() && !t.adopted
	c.mu.Unlock()
	if !unfinished {
		return false, nil
	}

	// The message may be on its way out just now. The stop goes on another connection, and must not overtake it.
	select {
	case <-t.sent:
		select {
		case <-t.finished:
		case <-time.After(time.Until(t.sentAt.Add(rpc.HeadStart))):
		}
	case <-t.finished:
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
	c.mu.Lock()
	running, certain := t.state == Running, t.request == streaming
	c.mu.Unlock()
	if running && !certain {
		err = c.look(ctx, false)
	}
	c.mu.Lock()
	running = t.state == Running
	another := c.prompts.first(func(p *Prompt) bool { return p != t.prompt && p.runningAt(c.node.Now()) })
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

	noteStop := e.expectStop(conversation)
	if stopped, err = e.node.Stop(ctx, conversation); err == nil {
		noteStop(ctx, stopped)
	}
	return stopped, err
}

// Stopping is called before a stop is sent to a conversation, or to all if that
// is "". The function that it returns takes the node's answer: whether a turn was running.
func (e *Engine) Stopping(ctx context.Context, conversation string) func(ctx context.Context, stopped bool) {
	if conversation != "" {
		// A stop that finds nothing settles only the messages that are known to be older than it.
		c := e.hold(conversation)
		defer c.release()
		_ = c.lookBriefly(ctx)
	}
	return e.expectStop(conversation)
}

// beforeStop is how a conversation stood when a stop was sent. A stopped turn can end before the stop is answered.
type beforeStop struct {
	*thread
	known   int
	running *turn // or nil
}

func (e *Engine) expectStop(conversation string) func(ctx context.Context, stopped bool) {
	var covered []beforeStop
	e.mu.Lock()
	defer e.mu.Unlock()
	for id, c := range e.threads {
		if conversation == "" || id == conversation {
			before := beforeStop{thread: c, known: c.position}
			if c.turn != nil && c.turn.state == Running {
				before.running = c.turn
			}
			covered = append(covered, before)
		}
	}
	return func(ctx context.Context, stopped bool) {
		for _, before := range covered {
			if stopped {
				before.noteStopped()
			} else {
				before.noteIdle(ctx)
			}
		}
	}
}

func (b beforeStop) noteStopped() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if t := b.running; t != nil && t.client != told {
		t.client = stoppedIt
		b.watchLocked(t)
	}
}

// noteIdle follows a stop that found nothing running. Our turn may only just have ended, which the log then shows.
func (b beforeStop) noteIdle(ctx context.Context) {
	b.mu.Lock()
	b.settled = max(b.settled, b.known)
	b.prompts.settle(b.settled)
	if b.running != nil {
		b.running.foundIdle = time.Now()
	}
	b.mu.Unlock()
	if b.running != nil {
		_ = b.lookBriefly(ctx) // or else the next look judges it
	}
}
