package transport

import (
	"slices"
	"sync"
	"time"
)

// directIdleLimit is far below the 5 s after which Node.js closes an idle connection,
// since a POST that meets that close is lost. Bursts reuse connections, and
// calls at a person's pace dial afresh.
const directIdleLimit = 250 * time.Millisecond

// pool holds idle direct connections, oldest first. The cap on calls in flight bounds it.
type pool struct {
	mu      sync.Mutex
	idle    []*conn
	sweeper *time.Timer // non-nil while a sweep is due
	closed  bool
}

// take returns a connection that is safe to write on, or nil.
func (p *pool) take() *conn {
	for {
		p.mu.Lock()
		last := len(p.idle) - 1
		if last < 0 {
			p.mu.Unlock()
			return nil
		}
		conn := p.idle[last]
		p.idle = slices.Delete(p.idle, last, last+1)
		p.mu.Unlock()

		if !conn.expired() && conn.reader.Buffered() == 0 && conn.stillOpen() {
			return conn
		}
		conn.close()
	}
}

func (c *conn) expired() bool { return time.Since(c.idleSince) >= directIdleLimit }

func (p *pool) put(conn *conn) {
	conn.idleSince = time.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		conn.close()
		return
	}
	p.idle = append(p.idle, conn)
	if p.sweeper == nil {
		p.sweeper = time.AfterFunc(directIdleLimit, p.sweep)
	}
}

// sweep closes what has expired. It stops with the last connection, so an idle bridge never wakes.
func (p *pool) sweep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = slices.DeleteFunc(p.idle, func(conn *conn) bool {
		gone := p.closed || conn.expired()
		if gone {
			conn.close()
		}
		return gone
	})
	if p.sweeper != nil {
		p.sweeper.Stop()
		p.sweeper = nil
	}
	if len(p.idle) > 0 {
		p.sweeper = time.AfterFunc(directIdleLimit, p.sweep)
	}
}

func (p *pool) close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.sweep()
}
