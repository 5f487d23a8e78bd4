package large

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"
)

// ErrTooLarge says that an answer is over the size that its reader allows.
var ErrTooLarge = errors.New("the answer is too large")

// Reader reads one response's body under a Limit. Its user releases Slot, or moves it to the answer.
type Reader struct {
	Slot Slot

	ctx   context.Context
	limit Limit
	body  io.Reader
}

// Reader returns a Reader of body that has no slot yet. It waits for one only until ctx ends.
func (l Limit) Reader(ctx context.Context, body io.Reader) Reader {
	return Reader{ctx: ctx, limit: l, body: body}
}

// AwaitSlot blocks until a large answer may be read into memory.
func (r *Reader) AwaitSlot() (err error) {
	if !r.Slot.Held() {
		r.Slot, err = r.limit.take(r.ctx)
	}
	return err
}

// Read gives up the slot while the body is silent, and waits for one again afterwards.
func (r *Reader) Read(p []byte) (int, error) {
	if !r.Slot.Held() {
		return r.body.Read(p)
	}
	slot := r.Slot.Move()
	stalled := time.AfterFunc(stallLimit, slot.Release)
	n, err := r.body.Read(p)
	if stalled.Stop() {
		r.Slot = slot
		return n, err
	}
	return n, cmp.Or(r.AwaitSlot(), err)
}

// ReadAll reads the body into a recycled buffer that moves as seldom as it can.
// declared is the body's length, or -1 if that is not known.
func (r *Reader) ReadAll(declared int64, most int) ([]byte, error) {
	if declared > int64(most) {
		return nil, ErrTooLarge
	}
	body := newBuffer()
	for {
		n, err := r.Read(body[len(body):min(cap(body), most+1)])
		body = body[:len(body)+n]
		switch {
		case len(body) > most:
			return nil, ErrTooLarge
		case errors.Is(err, io.EOF):
			return body, nil
		case err != nil:
			return nil, err
		case len(body) < cap(body):
			continue
		}
		size := nextSize(len(body), declared, most)
		becomesLarge := len(body) <= Size && size > Size
		if becomesLarge {
			if err := r.AwaitSlot(); err != nil {
				return nil, err
			}
		}
		body = grow(body, size)
	}
}

// nextSize returns the size of the buffer that follows a full one.
func nextSize(full int, declared int64, most int) int {
	// spare is for the read that finds the end, and for what assist adds in place.
	const spare = 4 << 10
	switch {
	case declared >= 0:
		return int(declared) + spare
	case 4*full >= most:
		return most + 1 // The extra byte shows that the answer is over the limit.
	}
	return 4 * full
}
