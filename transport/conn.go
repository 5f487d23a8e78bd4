package transport

import (
	"bufio"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"time"
)

const maxResponseHead = 1 << 20

// conn is one HTTP/1.1 connection, used by one exchange at a time.
type conn struct {
	socket  net.Conn // beneath any TLS
	limited io.LimitedReader
	reader  *bufio.Reader
	writer  *bufio.Writer
	// quiet reports whether the peer has neither closed the connection nor sent anything.
	quiet func() bool
	// proxy is set when requests go to an HTTP proxy as they are, not through a tunnel.
	proxy *url.URL

	writeErr  error
	idleSince time.Time
}

func newConn(socket, stream net.Conn) *conn {
	c := &conn{socket: socket, limited: io.LimitedReader{R: stream}, writer: bufio.NewWriter(stream), quiet: quietCheck(socket)}
	c.reader = bufio.NewReader(&c.limited)
	return c
}

func (c *conn) close() { c.socket.Close() }

// write leaves a failure for readHead: a server that refuses early still has a response to read.
func (c *conn) write(request *http.Request) {
	if c.proxy != nil {
		request = forProxy(request, c.proxy)
	}
	if c.writeErr = request.Write(c.writer); c.writeErr == nil {
		c.writeErr = c.writer.Flush()
	}
	if c.writeErr != nil {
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

// drainLimit is how long a body that nobody needs may take to end.
const drainLimit = 100 * time.Millisecond

// body is a response's body. Closing it gives the connection back if it can be used again.
type body struct {
	source  io.Reader
	conn    *conn
	pool    *pool
	unwatch func() bool
	last    bool // the server will close the connection
	ended   bool
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.source.Read(p)
	b.ended = err == io.EOF
	return n, err
}

func (b *body) Close() error {
	conn := b.conn
	if conn == nil {
		return nil
	}
	b.conn = nil
	switch {
	case !b.unwatch() || b.last || conn.writeErr != nil:
		conn.close()
	case b.ended || b.source == http.NoBody:
		b.pool.put(conn)
	default:
		go b.drain(conn)
	}
	return nil
}

// drain saves the connection of an event stream that ends just after its answer.
func (b *body) drain(conn *conn) {
	_ = conn.socket.SetReadDeadline(time.Now().Add(drainLimit))
	if _, err := io.CopyN(io.Discard, b.source, 4<<10); !errors.Is(err, io.EOF) {
		conn.close()
		return
	}
	_ = conn.socket.SetReadDeadline(time.Time{})
	b.pool.put(conn)
}
