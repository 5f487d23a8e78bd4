package conversation

import (
	"context"
	"time"
)

const (
	// lookEvery keeps a silent connection from holding up a turn that has ended.
	lookEvery = 30 * time.Second
	// waitingPause is the longest pause between looks while a caller waits on the log alone.
	waitingPause = time.Second

	// LongWait is the age at which a running turn is worth telling the person about.
	// It also ends a wait that nothing else bounds, unless the request is known to be at work.
	LongWait = 10 * time.Minute
	// downLimit ends such a wait once the node has been off for this long.
	downLimit = 15 * time.Second
)

// watcher looks at the log on behalf of a running turn.
type watcher struct {
	again chan struct{}
	// failure is that of the latest look, and failingSince the time of the first in a row.
	failure      error
	failingSince time.Time
}

// watchLocked has the log looked at now, and from then on for as long as that is of use.
func (c *thread) watchLocked(t *turn) {
	switch {
	case !t.unfinished():
	case t.watch == nil:
		t.watch = &watcher{again: make(chan struct{}, 1)}
		c.users++
		go c.keepLooking(t, t.watch)
	case len(t.watch.again) == 0:
		t.watch.again <- struct{}{}
	}
}

func (c *thread) keepLooking(t *turn, w *watcher) {
	defer c.release()
	for pace := (Backoff{Longest: waitingPause}); ; {
		began := time.Now()
		err := c.look(c.life, false)

		c.mu.Lock()
		if w.failure == nil {
			w.failingSince = began
		}
		w.failure = err
		close(t.looked)
		t.looked = make(chan struct{})
		pause := lookEvery
		if !t.requestOpen() {
			pause = pace.next()
		}
		// With the request gone and nobody waiting, the next call looks for itself.
		idle := !t.requestOpen() && t.waiters == 0 && len(w.again) == 0
		if idle {
			t.watch = nil
		}
		c.mu.Unlock()
		if idle {
			return
		}

		select {
		case <-time.After(pause):
		case <-w.again:
		case <-t.finished:
			return
		case <-c.life.Done():
			return
		}
	}
}

// await returns when the turn is no longer running, when ctx ends, or when waiting
// is of no more use. It returns the latest failure to read the log, if any.
// The caller has counted itself among the turn's waiters.
func (c *thread) await(ctx context.Context, t *turn) error {
	began := time.Now()
	for {
		c.mu.Lock()
		var failure error
		looked := t.looked
		if t.watch != nil {
			failure = t.watch.failure
		}
		giveUp := t.state == Running && t.watch != nil && c.hopelessLocked(t, began)
		c.mu.Unlock()
		if giveUp {
			return failure
		}
		select {
		case <-looked:
		case <-t.finished:
			return nil
		case <-ctx.Done():
			return failure
		}
	}
}

func (c *thread) hopelessLocked(t *turn, waitBegan time.Time) bool {
	w := t.watch
	switch {
	case t.requestOpen() && (t.arrived() || w.failure != nil):
		return false
	case w.failure != nil && Lasting(w.failure):
		return true
	case c.limited():
		return false
	}
	down := w.failure != nil && c.node.LastDown().After(t.sentAt) && time.Since(w.failingSince) >= downLimit
	return down || time.Since(waitBegan) >= LongWait
}
