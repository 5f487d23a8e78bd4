package transport_test

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

// path is one way in which a request can travel.
type path struct {
	name, url, proto string
	local            bool
}

var (
	direct   = path{"direct", "http://example.com", "HTTP/1.1", true}
	plain    = path{"remote http", "http://example.com", "HTTP/1.1", false}
	secure   = path{"https", "https://example.com", "HTTP/1.1", false}
	http2    = path{"HTTP2", "https://example.com", "HTTP/2.0", false}
	allPaths = []path{direct, plain, secure, http2}
)

// serverTLS and clientTLS borrow httptest's certificate for example.com.
var serverTLS, clientTLS = func() (*tls.Config, *tls.Config) {
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	return &tls.Config{Certificates: lender.TLS.Certificates}, trusting(lender)
}()

// network joins one client to one server in memory, on the fake clock.
type network struct {
	t      *testing.T
	path   path
	client *transport.Client
	mcp    *transport.MCP
	tls    *tls.Config // the server's

	handler http.HandlerFunc
	// serve, if set, takes each connection in place of an HTTP server.
	serve func(net.Conn)
	// onDial runs before a connection is handed to the client.
	onDial func()

	down, silent    atomic.Bool
	dials, requests atomic.Int32
}

func onPaths(t *testing.T, paths []path, test func(*testing.T, *network)) {
	for _, p := range paths {
		h.Fake(t, p.name, func(t *testing.T) {
			base, _ := url.Parse(p.url)
			n := &network{t: t, path: p, tls: serverTLS.Clone(), handler: answer, onDial: func() {}}
			if p == http2 {
				n.tls.NextProtos = []string{"h2"}
			}
			n.client = &transport.Client{
				URL: base, Local: p.local, TLS: clientTLS, Dial: n.dial, Proxy: http.ProxyURL(nil), TokenOrigin: "the test",
				Token: func(string) (string, error) { return h.Token, nil },
			}
			n.mcp = transport.NewMCP(n.client, tools.TraitsOf)
			t.Cleanup(func() { time.Sleep(time.Minute) }) // the fake clock stops with the test, so timers run out first
			test(t, n)
		})
	}
}

func answer(w http.ResponseWriter, _ *http.Request) {
	h.Answer(w, rpc.Success([]byte("7"), []byte("{}")))
}

func (n *network) dial(context.Context, string, string) (net.Conn, error) {
	if n.down.Load() {
		return nil, syscall.ECONNREFUSED
	}
	n.dials.Add(1)
	ours, near := net.Pipe()
	far, theirs := net.Pipe()
	go n.carry(near, far)
	go n.carry(far, near)
	n.t.Cleanup(func() { ours.Close(); far.Close() })
	if n.path.url == secure.url {
		theirs = tls.Server(theirs, n.tls)
	}
	if n.serve != nil {
		go n.serve(theirs)
	} else {
		go (&http.Server{Handler: n, ErrorLog: quietLog}).Serve(&oneConnection{theirs}) //nolint:errcheck // it ends after one connection
	}
	n.onDial()
	return ours, nil
}

// carry buffers as a real network does, and loses everything while it is silent.
func (n *network) carry(from, to net.Conn) {
	packets := make(chan []byte, 1024)
	defer close(packets)
	go func() {
		defer to.Close()
		for packet := range packets {
			_, _ = to.Write(packet)
		}
	}()
	for buffer := make([]byte, 32<<10); ; {
		size, err := from.Read(buffer)
		if err != nil {
			return
		}
		if !n.silent.Load() {
			packets <- append([]byte(nil), buffer[:size]...)
		}
	}
}

func (n *network) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n.requests.Add(1)
	h.Equal(n.t, "protocol", r.Proto, n.path.proto)
	_, _ = io.Copy(io.Discard, r.Body)
	n.handler(w, r)
}

type oneConnection struct{ conn net.Conn }

func (l *oneConnection) Accept() (net.Conn, error) {
	conn := l.conn
	if l.conn = nil; conn == nil {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (*oneConnection) Close() error   { return nil }
func (*oneConnection) Addr() net.Addr { return &net.UnixAddr{} }

// outcome is what came of one call.
type outcome struct {
	err  error
	took time.Duration

	mu   sync.Mutex
	sent []time.Duration // when Sent was called
	from time.Time
}

func (o *outcome) Emit([]byte) {}

func (o *outcome) Sent() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.sent = append(o.sent, time.Since(o.from))
}

// code is 0 for an answer.
func (o *outcome) code() int64 {
	if o.err == nil {
		return 0
	}
	return rpc.AsFault(o.err).Code
}

func (n *network) call(line string) *outcome { return n.callWhile(context.Background(), line) }

func (n *network) callWhile(maySend context.Context, line string) *outcome {
	message, _ := rpc.Parse([]byte(line))
	o := &outcome{from: time.Now()}
	answer, err := n.mcp.Handle(n.t.Context(), &rpc.Call{Message: message, MaySend: maySend, Listener: o})
	answer.Close()
	o.err, o.took = err, time.Since(o.from)
	return o
}

// expect checks a call's code, and how many requests have reached the server in all.
func (n *network) expect(o *outcome, code int64, requests int32) {
	n.t.Helper()
	time.Sleep(time.Millisecond) // whatever is on its way arrives
	if o.code() != code || n.requests.Load() != requests {
		n.t.Errorf("got code %d after %d requests, want %d after %d: %v", o.code(), n.requests.Load(), code, requests, o.err)
	}
}
