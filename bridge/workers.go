package bridge

import "slices"

// maxIdle is how many goroutines stay for later messages.
const maxIdle = 64

// workers run flights on goroutines that are kept, because growing a new
// goroutine's stack is a tenth of a call's cost. The session's lock guards it.
type workers struct {
	idle      []chan *flight
	dismissed bool
}

func (w *workers) assign(f *flight) {
	if last := len(w.idle) - 1; last >= 0 {
		w.idle[last] <- f
		w.idle = slices.Delete(w.idle, last, last+1)
		return
	}
	go func() {
		for next := make(chan *flight, 1); f != nil; f = <-next {
			f.run()
			f.session.finish(f, next)
		}
	}()
}

// takeBack keeps for later the goroutine that reads from next.
func (w *workers) takeBack(next chan *flight) {
	if w.dismissed || len(w.idle) >= maxIdle {
		close(next)
	} else {
		w.idle = append(w.idle, next)
	}
}

func (w *workers) dismiss() {
	for _, next := range w.idle {
		close(next)
	}
	w.idle, w.dismissed = nil, true
}
