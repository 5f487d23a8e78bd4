package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync"
	"time"
)

// trip is one call of RoundTrip, which follows no redirect. It uses one connection
// at most: where net/http would try a second, sendRemote decides.
type trip struct {
	client   *Client
	exchange *exchange
	cancel   context.CancelCauseFunc
	body     io.Closer

	// RoundTrip's own goroutine sets these, when it has a connection.
	written func() // nil until the request is let onto a connection
	held    error  // why the request was kept off one
}

func (t *trip) run(ctx context.Context, request *http.Request) (*http.Response, error) {
	c, x, began := t.client, t.exchange, time.Now()
	requestCtx, cancel := context.WithCancelCause(ctx)
	t.cancel = cancel
	dialCtx, stop := c.limitDial(ctx, x.maySend)
	defer stop()
	endDial := context.AfterFunc(dialCtx, t.close)
	defer endDial()
	sent := sync.OnceFunc(func() { t.written(); x.noteSent() })

	response, err := c.transport().RoundTrip(request.WithContext(httptrace.WithClientTrace(requestCtx, &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) {
			switch {
			case t.written != nil:
				t.hold(info, errUnprocessed)
			case !endDial():
				t.hold(info, newDialError(dialCtx, errSilent, began))
			case c.remote.idleTooLong(info):
				t.hold(info, errIdleTooLong)
			default:
				stop()
				t.admit(ctx, info)
			}
		},
		WroteRequest: func(httptrace.WroteRequestInfo) {
			if requestCtx.Err() == nil {
				sent()
			}
		},
	})))
	if err == nil {
		sent() // an answer can come before the hook does
		c.remote.noteKeepAlive(response.Header)
		c.remote.lacksCertificate.Store(false)
		t.body, response.Body = response.Body, newBody(response.Body, t, x.traffic)
		return response, nil
	}

	t.close()
	if t.written != nil {
		t.written()
	}
	switch {
	case t.held != nil:
		return nil, t.held
	case t.written == nil:
		return nil, newDialError(dialCtx, err, began)
	case refusedCertificate(err), neverEstablished(err):
		return nil, newDialError(ctx, err, began)
	case unprocessed(err):
		return nil, errUnprocessed
	}
	sent()
	return nil, c.lost(ctx, err, x.reads)
}

// admit lets the request onto the connection, unless it has been withdrawn.
func (t *trip) admit(ctx context.Context, info httptrace.GotConnInfo) {
	t.client.outage.end()
	if written, err := t.client.beforeWrite(ctx, t.exchange); err != nil {
		t.hold(info, err)
	} else {
		t.written = sync.OnceFunc(written)
	}
}

// hold keeps the request off the connection. HTTP/2 looks at the context before
// it writes. HTTP/1 does not, but its connection is this request's alone.
func (t *trip) hold(info httptrace.GotConnInfo, why error) {
	t.held = why
	t.close()
	if secured, ok := info.Conn.(*tls.Conn); !ok || secured.ConnectionState().NegotiatedProtocol != "h2" {
		info.Conn.Close()
	}
}

func (t *trip) close() { t.cancel(nil) }

func (t *trip) release(bool) {
	t.body.Close()
	t.close()
}

// errUnprocessed says that a request may go again. With no GetBody and no Idempotency-Key,
// net/http tries a second connection only for a read, or when it wrote nothing on the first.
var errUnprocessed = errors.New("it keeps turning the request away")

// unprocessed recognises the two ways in which an HTTP/2 server promises that it did not act
// on a request, as one that is reloading does, and net/http's wish for a second connection.
// They come only as text. If that changes, they count as "may have run", which is safe.
func unprocessed(err error) bool {
	text := err.Error()
	if strings.HasPrefix(text, "http2: Transport: cannot retry err [") {
		return strings.Contains(text, "graceful shutdown GOAWAY") || strings.Contains(text, "REFUSED_STREAM")
	}
	return text == "net/http: cannot rewind body after connection loss"
}

// neverEstablished recognises an HTTP/2 connection that closed before its first request was written.
func neverEstablished(err error) bool {
	return err.Error() == "http2: client conn could not be established"
}
