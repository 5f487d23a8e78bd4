package bridge

import (
	"io"
	"sync"
	"sync/atomic"
)

// maxPending is how many bytes may wait for the write in progress, to go out in one write after it.
const maxPending = 64 << 10

// output writes whole lines to the client, in the order given.
type output struct {
	writer  io.Writer
	onError func(error)

	mu      sync.Mutex
	drained sync.Cond
	writing bool
	pending []byte
	spare   []byte
}

func (o *output) init(writer io.Writer, onError func(error)) {
	o.writer = writer
	o.onError = onError
	o.drained.L = &o.mu
}

// write queues line and returns true, or drops it if cancelled is set by the time that it
// could. cancelled may be nil. It blocks while the client is not reading, and does not keep line.
func (o *output) write(line []byte, cancelled *atomic.Bool) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.writing && len(o.pending)+len(line) >= maxPending {
		o.drained.Wait()
	}
	switch {
	case cancelled != nil && cancelled.Load():
		return false
	case o.writing:
		o.pending = append(append(o.pending, line...), '\n')
	case len(line) >= maxPending:
		// A long line is written without being copied, and its line end follows it.
		o.writing = true
		o.pending = append(o.pending, '\n')
		o.put(line)
		o.flush()
	default:
		o.writing = true
		o.pending = append(append(o.pending, line...), '\n')
		o.flush()
	}
	return true
}

// flush writes what is pending. What arrives meanwhile is left to another
// goroutine, so that no call is held up by writing for the others.
func (o *output) flush() {
	lines := o.pending
	o.pending = o.spare[:0]
	o.put(lines)
	o.spare = lines
	o.writing = len(o.pending) > 0
	o.drained.Broadcast()
	if o.writing {
		go func() {
			o.mu.Lock()
			defer o.mu.Unlock()
			o.flush()
		}()
	}
}

// put lets go of the lock while it writes.
func (o *output) put(data []byte) {
	o.mu.Unlock()
	defer o.mu.Lock()
	if _, err := o.writer.Write(data); err != nil {
		o.onError(err)
	}
}

// awaitWrite returns when the write in progress, if any, has ended.
func (o *output) awaitWrite() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.writing {
		o.drained.Wait()
	}
}

// wait returns when everything has been written.
func (o *output) wait() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.writing {
		o.drained.Wait()
	}
}
