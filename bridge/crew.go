package bridge

import "slices"

// maxIdle is how many goroutines stay for later messages.
const maxIdle = 64

// crew runs flights on goroutines that it keeps, because growing a new
// goroutine's stack is a tenth of a call's cost. The session's lock guards it.
type crew struct {
	idle      []chan *flight
	dismissed bool
}

func (c *crew) assign(f *flight) {
	if last := len(c.idle) - 1; last >= 0 {
		c.idle[last] <- f
		c.idle = slices.Delete(c.idle, last, last+1)
		return
	}
	go func() {
		for next := make(chan *flight, 1); f != nil; f = <-next {
			f.run()
			f.session.finish(f, next)
		}
	}()
}

// rest takes back the goroutine that reads from next.
func (c *crew) rest(next chan *flight) {
	if c.dismissed || len(c.idle) >= maxIdle {
		close(next)
	} else {
		c.idle = append(c.idle, next)
	}
}

func (c *crew) dismiss() {
	for _, next := range c.idle {
		close(next)
	}
	c.idle, c.dismissed = nil, true
}
