package transport

import (
	"context"
	"sync"
	"time"
)

// creationGap keeps creations apart: the node makes a conversation's id from
// the time in milliseconds, and fails the second of two that collide.
const creationGap = 4 * time.Millisecond

// throttle lets requests be written one at a time with a gap between them. It sits
// at the point of writing, since requests that waited for the node set off together.
type throttle struct {
	once sync.Once
	turn chan struct{}
}

// enter waits for a turn, or until either context ends. The caller calls leave once it has written.
func (t *throttle) enter(ctx, maySend context.Context) (leave func()) {
	t.once.Do(func() { t.turn = make(chan struct{}, 1) })
	select {
	case t.turn <- struct{}{}:
		return func() { time.AfterFunc(creationGap, func() { <-t.turn }) }
	case <-ctx.Done():
	case <-maySend.Done():
	}
	return func() {}
}
