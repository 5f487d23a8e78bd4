package transport

import (
	"cmp"
	"context"
	"time"
)

// stallLimit is how long a silent answer keeps its room. Two silent connections
// would otherwise hold up every other large answer for good.
const stallLimit = 5 * time.Second

// awaitRoom blocks until a large answer may be read into memory.
func (r *answerReader) awaitRoom(ctx context.Context) error {
	if r.hasRoom {
		return nil
	}
	select {
	case r.room <- struct{}{}:
		r.hasRoom = true
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (r *answerReader) leaveRoom() {
	if r.hasRoom {
		r.hasRoom = false
		<-r.room
	}
}

// roomReader reads the response's body, and lends out the answer's room while that is silent.
type roomReader struct {
	*answerReader
	ctx context.Context
}

func (r roomReader) Read(p []byte) (int, error) {
	if !r.hasRoom {
		return r.response.Body.Read(p)
	}
	room := r.room
	stalled := time.AfterFunc(stallLimit, func() { <-room })
	n, err := r.response.Body.Read(p)
	if !stalled.Stop() {
		r.hasRoom = false
		err = cmp.Or(r.awaitRoom(r.ctx), err)
	}
	return n, err
}
