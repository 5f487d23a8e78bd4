// Package transport makes HTTP exchanges with the node: Client for any route,
// and MCP on top of it for JSON-RPC messages.
//
// It keeps its own HTTP/1.1 connections and lets net/http only write requests
// and parse responses. So nothing is resent or redirected behind its back, and
// it knows for certain when a message was not sent.
package transport

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"clarkcant/internal/rpc"
)

// Client talks to one node. It is safe for concurrent use once its fields are set.
type Client struct {
	// URL is the base that routes are appended to.
	URL *url.URL
	// Socket, if set, is a Unix socket to dial in place of the URL's host.
	Socket string
	// Local promises that the node is on this machine. No proxy is used then.
	Local bool
	TLS   *tls.Config
	// Header is added to every request. Its values are treated as secrets.
	Header    http.Header
	UserAgent string

	// Token yields the bearer token. It is told the one that the node has just refused, if any.
	Token func(refused string) (string, error)
	// TokenOrigin says in errors where the token came from.
	TokenOrigin string

	// InputClosed is closed when no more messages will come, which shortens the
	// wait for a node that is down. If it is nil, nothing waits.
	InputClosed <-chan struct{}

	// Dial opens connections. Nil means the real network.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Proxy picks the proxy for a node that is not Local. Nil means the usual variables.
	Proxy func(*http.Request) (*url.URL, error)

	pool       pool
	outage     outage
	creations  spacer
	credential atomic.Pointer[credential]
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
}

// Do makes one exchange. The caller closes the response's body, which streams.
// Any status is a response; an error is a *rpc.Fault or ctx's cause.
func (c *Client) Do(ctx context.Context, r Request) (*http.Response, error) {
	header := r.Header.Clone()
	if header == nil {
		header = http.Header{}
	}
	if r.Body != nil && header.Get("Content-Type") == "" {
		header.Set("Content-Type", "application/json")
	}
	return c.roundTrip(ctx, &exchange{
		method: r.Method, target: c.target(r.Path), header: &headerSet{own: header}, body: r.Body,
		public: r.Public, reads: methodReads(r.Method), maySend: ctx,
	})
}

// Close closes the idle connections, and any in use as they finish.
func (c *Client) Close() { c.pool.close() }

func methodReads(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}

// target uses Opaque so that net/url does not respell a path that was already checked.
func (c *Client) target(route string) *url.URL {
	path, query, _ := strings.Cut(route, "?")
	return &url.URL{Scheme: c.URL.Scheme, Host: c.URL.Host, Opaque: c.URL.EscapedPath() + path, RawQuery: query}
}

// exchange is one request and the rules for sending it.
type exchange struct {
	method string
	target *url.URL
	header *headerSet
	body   []byte

	public   bool
	reads    bool // it changes nothing on the node
	creates  bool // it creates a conversation
	maySend  context.Context
	listener rpc.Listener // may be nil
}

// roundTrip sends x. After a 401, which ran nothing, it goes once more if the token has changed.
func (c *Client) roundTrip(ctx context.Context, x *exchange) (*http.Response, error) {
	response, used, err := c.attempt(ctx, x)
	if err != nil || response.StatusCode != http.StatusUnauthorized {
		return response, err
	}
	if token, err := c.Token(used); err != nil || token == used {
		return response, nil //nolint:nilerr // the 401 is the outcome
	}
	response.Body.Close()
	response, _, err = c.attempt(ctx, x)
	return response, err
}

func (c *Client) attempt(ctx context.Context, x *exchange) (_ *http.Response, token string, _ error) {
	if err := calledBack(ctx, x.maySend); err != nil {
		return nil, "", err
	}
	// A local node writes its token just before it listens, so a missing one is
	// only final once the node is up. A remote one is not even dialled.
	if !c.Local && !x.public {
		if _, err := c.Token(""); err != nil {
			return nil, "", c.noToken(err)
		}
	}
	conn, err := c.connect(ctx, x.maySend)
	if err != nil {
		return nil, "", err
	}
	if token, err = c.Token(""); err != nil && !x.public {
		c.pool.put(conn)
		return nil, "", c.noToken(err)
	}
	response, err := c.send(ctx, conn, x, c.newRequest(x, token))
	return response, token, err
}

func (c *Client) newRequest(x *exchange, token string) *http.Request {
	request := &http.Request{
		Method: x.method, URL: x.target, Host: c.Header.Get("Host"),
		Header: x.header.with(c.credentialFor(token)),
	}
	if len(x.body) > 0 {
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(x.body)), int64(len(x.body))
	}
	return request
}

// send writes request on conn, unless it was called back meanwhile, and reads the response's head.
func (c *Client) send(ctx context.Context, conn *conn, x *exchange, request *http.Request) (*http.Response, error) {
	written := func() {}
	if x.creates {
		written = c.creations.enter(ctx, x.maySend)
	}
	if err := calledBack(ctx, x.maySend); err != nil {
		written()
		c.pool.put(conn)
		return nil, err
	}
	unwatch := context.AfterFunc(ctx, conn.close)
	conn.write(request)
	written()
	if x.listener != nil {
		x.listener.Sent()
	}

	response, err := conn.readHead(request)
	if err != nil {
		unwatch()
		conn.close()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, c.lost(err, x.reads)
	}
	response.Body = &body{source: response.Body, conn: conn, pool: &c.pool, unwatch: unwatch, last: response.Close}
	return response, nil
}

// calledBack returns why a message must no longer be sent, or nil.
func calledBack(ctx, maySend context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if maySend.Err() != nil {
		return context.Cause(maySend)
	}
	return nil
}
