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
	// streamBuffer is how much of an HTTP/2 answer arrives while it waits for a slot as a large answer.
	streamBuffer = 512 << 10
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
			DialContext: c.dialRemote, TLSClientConfig: config, TLSHandshakeTimeout: abandonedDialLimit,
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
	turnedAway := 0
	for {
		a := &attempt{client: c, exchange: x}
		response, err := a.run(ctx, c.remoteRequest(x, head))
		switch {
		case errors.Is(err, errIdleTooLong):
			continue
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
		request.Body = io.NopCloser(x.traffic.watchUpload(bytes.NewReader(x.body)))
		request.ContentLength = int64(len(x.body))
	}
	if c.proxyReadsRequests() {
		whole := *request.URL
		whole.Opaque = "//" + whole.Host + whole.Opaque
		request.URL = &whole
	}
	return &request
}

// noteKeepAlive takes half of the time that the server says it keeps an idle
// connection, since a request that meets the close is lost.
func (r *remote) noteKeepAlive(header http.Header) {
	for parameter := range strings.SplitSeq(first(header["Keep-Alive"]), ",") {
		name, value, _ := strings.Cut(parameter, "=")
		seconds, err := strconv.ParseUint(strings.TrimSpace(value), 10, 31)
		if err == nil && strings.EqualFold(strings.TrimSpace(name), "timeout") {
			half := time.Duration(seconds) * time.Second / 2
			r.idleLimit.Store(int64(max(half, time.Nanosecond))) // zero would mean no limit
		}
	}
}

func (r *remote) idleTooLong(info httptrace.GotConnInfo) bool {
	limit := time.Duration(r.idleLimit.Load())
	return limit > 0 && info.WasIdle && info.IdleTime >= limit
}
