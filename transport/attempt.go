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

// attempt is one call of RoundTrip, which follows no redirect. It uses one connection
// at most: where net/http would try a second, sendRemote decides.
type attempt struct {
	client   *Client
	exchange *exchange
	cancel   context.CancelCauseFunc
	body     io.Closer
	sent     sync.Once

	// RoundTrip's own goroutine sets these, when it has a connection.
	written  func() // nil until the request is let onto a connection
	heldBack error  // why the request was kept off one
}

func (a *attempt) run(ctx context.Context, request *http.Request) (*http.Response, error) {
	began := time.Now()
	requestCtx, cancel := context.WithCancelCause(ctx)
	a.cancel = cancel
	dialCtx, stopDialLimit := a.client.limitDial(ctx, a.exchange.maySend)
	defer stopDialLimit()
	// The dial's limit ends the request only until there is a connection.
	detachFromDial := context.AfterFunc(dialCtx, a.close)
	defer detachFromDial()

	trace := &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) {
			switch {
			case a.written != nil:
				a.holdBack(info, errUnprocessed) // this is a second connection
			case !detachFromDial():
				a.holdBack(info, newDialError(dialCtx, errSilent, began))
			case a.client.remote.idleTooLong(info):
				a.holdBack(info, errIdleTooLong)
			default:
				stopDialLimit()
				a.admit(ctx, info)
			}
		},
		WroteRequest: func(httptrace.WroteRequestInfo) {
			if requestCtx.Err() == nil {
				a.noteSent()
			}
		},
	}
	response, err := a.client.transport().RoundTrip(request.WithContext(httptrace.WithClientTrace(requestCtx, trace)))
	if err != nil {
		return nil, a.fail(ctx, dialCtx, err, began)
	}
	a.noteSent() // an answer can come before WroteRequest does
	a.client.remote.noteKeepAlive(response.Header)
	a.client.remote.lacksCertificate.Store(false)
	a.body = response.Body
	response.Body = newBody(response.Body, a, a.exchange.traffic)
	return response, nil
}

// fail ends the attempt, and returns an error that says whether the request may have been sent.
func (a *attempt) fail(ctx, dialCtx context.Context, err error, began time.Time) error {
	a.close()
	if a.written != nil {
		a.written()
	}
	switch {
	case a.heldBack != nil:
		return a.heldBack
	case a.written == nil:
		return newDialError(dialCtx, err, began)
	case refusedCertificate(err), neverEstablished(err):
		return newDialError(ctx, err, began)
	case unprocessed(err):
		return errUnprocessed
	}
	a.noteSent()
	return a.client.lost(ctx, err, a.exchange.reads)
}

func (a *attempt) noteSent() {
	a.sent.Do(func() {
		a.written()
		a.exchange.noteSent()
	})
}

// admit lets the request onto the connection, unless it has been withdrawn.
func (a *attempt) admit(ctx context.Context, info httptrace.GotConnInfo) {
	a.client.outage.end()
	written, err := a.client.beforeWrite(ctx, a.exchange)
	if err != nil {
		a.holdBack(info, err)
		return
	}
	a.written = sync.OnceFunc(written)
}

// holdBack keeps the request off the connection. HTTP/2 looks at the context before
// it writes. HTTP/1 does not, but its connection is this request's alone.
func (a *attempt) holdBack(info httptrace.GotConnInfo, why error) {
	a.heldBack = why
	a.close()
	if secured, ok := info.Conn.(*tls.Conn); !ok || secured.ConnectionState().NegotiatedProtocol != "h2" {
		info.Conn.Close()
	}
}

func (a *attempt) close() { a.cancel(nil) }

func (a *attempt) release(bool) {
	a.body.Close()
	a.close()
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
