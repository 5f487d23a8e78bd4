package transport

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// remoteIdleLimit is below what gateways allow, and spares calls at a person's pace two round trips each.
	remoteIdleLimit = 30 * time.Second
	// A silent HTTP/2 connection is pinged, and given up if the ping gets no answer.
	pingAfter, pingTimeout = 20 * time.Second, 25 * time.Second
	// streamBuffer is how much of an HTTP/2 answer arrives while it waits for room in memory.
	streamBuffer = 1 << 20
	// maxIdleRemote covers the bridge's calls in flight, so that a second burst need not dial.
	maxIdleRemote = 256
)

// remote is what requests through net/http share.
type remote struct {
	once      sync.Once
	transport *http.Transport
	// idleLimit, if not zero, is a time.Duration taken from the server's Keep-Alive header.
	idleLimit atomic.Int64
	// lacksCertificate is set from a handshake that asks for a client certificate that we lack, until the next response.
	lacksCertificate atomic.Bool
}

func (c *Client) transport() *http.Transport {
	c.remote.once.Do(func() {
		config := &tls.Config{}
		if c.TLS != nil {
			config = c.TLS.Clone()
		}
		config.ClientSessionCache = tls.NewLRUClientSessionCache(2) // the node's and a proxy's
		if len(config.Certificates) == 0 && config.GetClientCertificate == nil {
			config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
				c.remote.lacksCertificate.Store(true)
				return &tls.Certificate{}, nil
			}
		}
		c.remote.transport = &http.Transport{
			DialContext: c.dialRemote, TLSClientConfig: config, TLSHandshakeTimeout: waitWhileOpen,
			Proxy: c.proxyFor, OnProxyConnectResponse: checkTunnel,
			IdleConnTimeout: remoteIdleLimit, MaxIdleConnsPerHost: maxIdleRemote, MaxResponseHeaderBytes: maxResponseHead,
			ForceAttemptHTTP2: true,
			HTTP2:             &http.HTTP2Config{SendPingTimeout: pingAfter, PingTimeout: pingTimeout, MaxReceiveBufferPerStream: streamBuffer},
		}
	})
	return c.remote.transport
}

var errIdleTooLong = errors.New("the connection has been idle for too long")

// maxUnprocessed is how often one request may be turned away by an HTTP/2 connection that is closing.
const maxUnprocessed = 5

// sendRemote makes one exchange through net/http.
func (c *Client) sendRemote(ctx context.Context, x *exchange) (*http.Response, error) {
	head, err := c.headFor(x)
	if err != nil {
		return nil, err
	}
	if err := c.outage.recentSilence(); err != nil {
		return nil, err
	}
	for turnedAway := 0; ; {
		t := &trip{client: c, exchange: x}
		response, err := t.run(ctx, c.remoteRequest(x, head))
		switch {
		case errors.Is(err, errIdleTooLong):
		case !errors.Is(err, errUnprocessed):
			return response, err
		case turnedAway == maxUnprocessed:
			return nil, &dialError{cause: err, began: time.Now()}
		default:
			turnedAway++
		}
	}
}

func (c *Client) remoteRequest(x *exchange, head *head) *http.Request {
	request := *head.request
	// A change gets a body even if it is empty. Without one, net/http resends it after some HTTP/2 resets.
	if len(x.body) > 0 || !x.reads {
		request.Body, request.ContentLength = io.NopCloser(x.traffic.watchUpload(bytes.NewReader(x.body))), int64(len(x.body))
	}
	if c.proxyReadsRequests() {
		whole := *request.URL
		whole.Opaque = "//" + whole.Host + whole.Opaque
		request.URL = &whole
	}
	return &request
}

// trip is one call of RoundTrip, which follows no redirect. With no GetBody and no
// Idempotency-Key, it cannot resend a request that changes something.
type trip struct {
	client   *Client
	exchange *exchange
	cancel   context.CancelCauseFunc
	body     io.Closer

	// RoundTrip's own goroutine sets these, when it has a connection.
	connected bool
	held      error // why the request was kept off that connection
	written   func()
}

func (t *trip) run(ctx context.Context, request *http.Request) (*http.Response, error) {
	c, x, began := t.client, t.exchange, time.Now()
	requestCtx, cancel := context.WithCancelCause(ctx)
	t.cancel = cancel
	dialCtx, stop := c.limitDial(ctx, x.maySend)
	defer stop()
	endDial := context.AfterFunc(dialCtx, t.close)
	wrote := sync.OnceFunc(func() { t.written(); x.noteSent() })

	response, err := c.transport().RoundTrip(request.WithContext(httptrace.WithClientTrace(requestCtx, &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) {
			if !t.connected && !endDial() {
				t.hold(info, newDialError(dialCtx, errSilent, began))
			} else if err := t.admit(ctx, info); err != nil {
				t.hold(info, err)
			}
			stop()
		},
		WroteRequest: func(httptrace.WroteRequestInfo) {
			if requestCtx.Err() == nil {
				wrote()
			}
		},
	})))
	endDial()
	if t.written != nil && t.held == nil {
		wrote() // the answer, or a failure, can come before the hook
	}
	if err == nil {
		c.remote.noteKeepAlive(response.Header)
		c.remote.lacksCertificate.Store(false)
		t.body, response.Body = response.Body, newBody(response.Body, t, x.traffic)
		return response, nil
	}

	t.close()
	switch {
	case t.held != nil:
		return nil, t.held
	case !t.connected:
		return nil, newDialError(dialCtx, err, began)
	case refusedCertificate(err), neverEstablished(err):
		return nil, newDialError(ctx, err, began)
	case unprocessed(err):
		return nil, errUnprocessed
	}
	return nil, c.lost(ctx, err, x.reads)
}

// admit decides whether the request may go onto the connection that net/http has picked.
func (t *trip) admit(ctx context.Context, info httptrace.GotConnInfo) error {
	c := t.client
	if limit := time.Duration(c.remote.idleLimit.Load()); limit > 0 && info.WasIdle && info.IdleTime >= limit && !t.connected {
		return errIdleTooLong
	}
	if t.connected {
		// net/http found the first connection unusable, and has written nothing that changes the node.
		return cancelCause(ctx, t.exchange.maySend)
	}
	t.connected = true
	c.outage.end()
	written, err := c.beforeWrite(ctx, t.exchange)
	if err == nil {
		t.written = sync.OnceFunc(written)
	}
	return err
}

// hold keeps the request off the connection. HTTP/2 looks at the context before
// it writes. HTTP/1 does not, but its connection is this request's alone.
func (t *trip) hold(info httptrace.GotConnInfo, why error) {
	t.held = why
	t.close()
	if t.written != nil {
		t.written()
	}
	if secured, ok := info.Conn.(*tls.Conn); !ok || secured.ConnectionState().NegotiatedProtocol != "h2" {
		info.Conn.Close()
	}
}

func (t *trip) close() { t.cancel(nil) }

func (t *trip) release(bool) {
	t.body.Close()
	t.close()
}

var errUnprocessed = errors.New("it keeps turning the request away")

// unprocessed recognises the two ways in which an HTTP/2 server promises that it did
// not act on a request, as one that is reloading does. net/http gives them only
// as text. If that changes, they count as "may have run", which is safe.
func unprocessed(err error) bool {
	text := err.Error()
	return strings.HasPrefix(text, "http2: Transport: cannot retry err [") &&
		(strings.Contains(text, "graceful shutdown GOAWAY") || strings.Contains(text, "REFUSED_STREAM"))
}

// neverEstablished recognises an HTTP/2 connection that closed before its first request was written.
func neverEstablished(err error) bool {
	return err.Error() == "http2: client conn could not be established"
}

// noteKeepAlive takes half of the time that the server says it keeps an idle
// connection, since a request that meets the close is lost.
func (r *remote) noteKeepAlive(header http.Header) {
	for parameter := range strings.SplitSeq(first(header["Keep-Alive"]), ",") {
		name, value, _ := strings.Cut(parameter, "=")
		seconds, err := strconv.ParseUint(strings.TrimSpace(value), 10, 31)
		if err == nil && strings.EqualFold(strings.TrimSpace(name), "timeout") {
			r.idleLimit.Store(int64(max(time.Duration(seconds)*time.Second/2, time.Nanosecond)))
		}
	}
}
