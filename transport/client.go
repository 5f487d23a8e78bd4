// Package transport makes HTTP exchanges with the node: Client for any route,
// and MCP on top of it for JSON-RPC messages.
//
// Plain http to this machine goes over connections of our own (direct.go), and
// everything else through net/http's Transport (remote.go). Neither follows a
// redirect or resends what may have run, and both know when nothing was sent.
package transport

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
)

// Client talks to one node. It is safe for concurrent use once its fields are set.
type Client struct {
	// URL is the base that routes are appended to.
	URL *url.URL
	// Socket, if set, is a Unix socket to dial in place of the URL's host.
	Socket string
	// Local promises that the node is on this machine. No proxy is used then.
	Local bool
	// NodeIsLocal promises that the port is the node's own and not a tunnel's, as when the
	// token came from this machine's identity.json. Only then does a refusal show that the node is off.
	NodeIsLocal bool
	TLS         *tls.Config
	// Header is added to every request. Its values are treated as secrets.
	Header    http.Header
	UserAgent string

	// Token yields the bearer token. It is told the one that the node has just refused, if any.
	Token func(refused string) (string, error)
	// TokenOrigin says in errors where the token came from.
	TokenOrigin string
	// TokenFix, if set, replaces the usual advice for a missing or refused token.
	TokenFix string

	// InputClosed is closed when no more messages will come, which shortens the
	// wait for a node that is down. If it is nil, nothing waits for one.
	InputClosed <-chan struct{}

	// Dial opens connections. Nil means the real network.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Proxy picks the proxy for a node that is not Local. Nil means the usual variables.
	Proxy func(*http.Request) (*url.URL, error)

	pool       pool
	remote     remote
	outage     outage
	creations  throttle
	credential atomic.Pointer[credential]
	clock      atomic.Pointer[clockReading]
}

// Request is one request to a REST route.
type Request struct {
	Method string
	// Path is the route, escaped, with any query. It is sent exactly as given.
	Path   string
	Header http.Header
	Body   []byte
	// Public sends the request even when there is no token.
	Public bool
	// Reads promises that the request changes nothing, although its method could.
	Reads bool
	// MaySend, if set, withdraws the request when it ends, unless the node may have it. Its cause is then the error.
	MaySend context.Context
}

// Do makes one exchange. The caller closes the response's body, which streams.
// Any status is a response; an error is a *rpc.Fault, or the cause of ctx or MaySend.
func (c *Client) Do(ctx context.Context, r Request) (*http.Response, error) {
	header := r.Header.Clone()
	if header == nil {
		header = http.Header{}
	}
	if r.Body != nil && header.Get("Content-Type") == "" {
		header.Set("Content-Type", "application/json")
	}
	x := &exchange{
		method: r.Method, target: c.target(r.Path), header: &headerSet{own: header}, body: r.Body,
		public: r.Public, reads: r.Reads || methodReads(r.Method), maySend: cmp.Or(r.MaySend, ctx),
	}
	response, err := c.roundTrip(ctx, x)
	if err == nil && x.reads {
		response.Request = response.Request.WithContext(context.WithValue(ctx, readsKey{}, true))
	}
	return response, err
}

// Close closes the idle connections.
func (c *Client) Close() {
	if c.isDirect() {
		c.pool.close()
	} else {
		c.transport().CloseIdleConnections()
	}
}

// isDirect reports whether requests are plain http that stays on this machine.
func (c *Client) isDirect() bool { return c.URL.Scheme == "http" && c.onThisMachine() }

func (c *Client) onThisMachine() bool { return c.Local || c.Socket != "" }

// readsKey tells Refusal that a response's request changed nothing.
type readsKey struct{}

func methodReads(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}

// target uses Opaque so that net/url does not respell a path that was already checked.
func (c *Client) target(route string) *url.URL {
	path, query, _ := strings.Cut(route, "?")
	return &url.URL{Scheme: c.URL.Scheme, Host: c.URL.Host, Opaque: c.URL.EscapedPath() + path, RawQuery: query}
}
