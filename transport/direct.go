package transport

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"math"
	"net"
	"net/http"
	"strconv"
	"time"
)

// sendDirect makes one exchange on a connection of our own. It crosses no
// goroutine, and so costs less than net/http's Transport does.
func (c *Client) sendDirect(ctx context.Context, x *exchange) (*http.Response, error) {
	conn, err := c.connect(ctx, x.maySend)
	if err != nil {
		return nil, err
	}
	// A node writes its token just before it listens, so a missing one is final only now.
	head, err := c.headFor(x)
	if err != nil {
		c.pool.put(conn)
		return nil, err
	}
	written, err := c.beforeWrite(ctx, x)
	if err != nil {
		c.pool.put(conn)
		return nil, err
	}
	conn.unwatch = context.AfterFunc(ctx, conn.close)
	conn.write(head, x)
	written()
	x.noteSent()

	response, err := conn.readHead(head.request)
	if err != nil {
		conn.release(false)
		return nil, c.lost(ctx, err, x.reads)
	}
	c.outage.noteAnswer(response)
	conn.lastUse = conn.lastUse || response.Close
	response.Body = newBody(response.Body, conn, x.traffic)
	return response, nil
}

// connect returns an idle connection or a new one.
func (c *Client) connect(ctx, maySend context.Context) (*conn, error) {
	if conn := c.pool.take(); conn != nil {
		return conn, nil
	}
	if err := c.outage.recentSilence(); err != nil {
		return nil, err
	}
	began := time.Now()
	ctx, stop := c.limitDial(ctx, maySend)
	defer stop()
	socket, err := c.dial(ctx, "tcp", hostPort(c.URL))
	if err != nil {
		if nothingListens(err) {
			c.outage.noteRefused()
		}
		return nil, newDialError(ctx, err, began)
	}
	c.outage.end()
	return newConn(socket, &c.pool), nil
}

const maxResponseHead = 1 << 20

// conn is one HTTP/1.1 connection, used by one exchange at a time.
type conn struct {
	socket  net.Conn
	pool    *pool
	limited io.LimitedReader
	reader  *bufio.Reader
	writer  *bufio.Writer
	// stillOpen reports whether the peer has neither closed the connection nor sent anything.
	stillOpen func() bool

	unwatch   func() bool // stops the exchange's context from closing the connection
	lastUse   bool        // it can carry no further request
	idleSince time.Time
}

func newConn(socket net.Conn, pool *pool) *conn {
	c := &conn{socket: socket, pool: pool, limited: io.LimitedReader{R: socket}, writer: bufio.NewWriter(socket), stillOpen: openCheck(socket)}
	c.reader = bufio.NewReader(&c.limited)
	return c
}

func (c *conn) close() { c.socket.Close() }

func (c *conn) release(whole bool) {
	if c.unwatch() && whole && !c.lastUse {
		c.pool.put(c)
	} else {
		c.close()
	}
}

// write leaves a failure for readHead: a server that refuses early still has a response to read.
func (c *conn) write(head *head, x *exchange) {
	start := append(c.writer.AvailableBuffer(), head.written...)
	if len(x.body) > 0 || !x.reads {
		start = append(start, "Content-Length: "...)
		start = strconv.AppendInt(start, int64(len(x.body)), 10)
		start = append(start, "\r\n"...)
	}
	// The writer keeps its first error for Flush.
	_, _ = c.writer.Write(append(start, "\r\n"...))
	if x.traffic == nil {
		_, _ = c.writer.Write(x.body)
	} else {
		_, _ = io.Copy(c.writer, x.traffic.watchUpload(bytes.NewReader(x.body)))
	}
	if c.writer.Flush() != nil {
		c.lastUse = true
		_ = c.socket.SetReadDeadline(time.Now().Add(drainLimit))
	}
}

// readHead reads up to the body of the final response.
func (c *conn) readHead(request *http.Request) (*http.Response, error) {
	c.limited.N = maxResponseHead
	for {
		response, err := http.ReadResponse(c.reader, request)
		if err != nil || response.StatusCode >= http.StatusOK {
			c.limited.N = math.MaxInt64
			return response, err
		}
	}
}
