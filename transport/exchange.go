package transport

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"clarkcant/internal/wire/rpc"
)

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

	traffic *traffic // nil if nobody watches
	token   string   // what the latest attempt carried
}

// roundTrip sends x. It goes again only after an answer that proves that nothing
// ran: a 401, once, if the token has changed; and a rate limit's, after a wait.
func (c *Client) roundTrip(ctx context.Context, x *exchange) (*http.Response, error) {
	x.traffic = trafficOf(ctx)
	var limit rateLimit
	tokenRenewed := false
	for {
		response, err := c.sendOnce(ctx, x)
		if err != nil {
			return nil, err
		}
		c.noteClock(response)
		if err := c.decompress(response, x.reads); err != nil {
			return nil, err
		}
		if response.StatusCode == http.StatusUnauthorized && !tokenRenewed && c.hasNewToken(x.token) {
			tokenRenewed = true
			response.Body.Close()
			continue
		}
		wait, again := limit.waitAfter(response, x.reads)
		if !again {
			return response, nil
		}
		response.Body.Close()
		reportTurnedAway(ctx, wait)
		pause(ctx, x.maySend, wait)
		if err := checkResend(ctx); err != nil {
			return nil, err
		}
	}
}

func (c *Client) hasNewToken(refused string) bool {
	token, err := c.Token(refused)
	return err == nil && token != refused
}

// sendOnce sends x once, waiting for the node if it is down, and reads the response's head.
func (c *Client) sendOnce(ctx context.Context, x *exchange) (response *http.Response, err error) {
	for {
		if err := cancelCause(ctx, x.maySend); err != nil {
			return nil, err
		}
		if c.isDirect() {
			response, err = c.sendDirect(ctx, x)
		} else {
			response, err = c.sendRemote(ctx, x)
		}
		failed, isDial := errors.AsType[*dialError](err)
		if !isDial {
			return response, err
		}
		if err := cancelCause(ctx, x.maySend); err != nil {
			return nil, err
		}
		left := c.outage.record(failed, c.InputEnded())
		mayWait := c.InputClosed != nil && failed.fix == ""
		if !mayWait || left <= 0 {
			return nil, c.unreachable(failed)
		}
		wait := min(left, c.redialEvery())
		reportTurnedAway(ctx, wait)
		pause(ctx, x.maySend, wait)
	}
}

// beforeWrite is the last step before x goes onto a connection, and the last chance
// to withdraw it. The caller calls written once the request is out, or has failed.
func (c *Client) beforeWrite(ctx context.Context, x *exchange) (written func(), _ error) {
	written = func() {}
	if x.creates {
		written = c.creations.enter(ctx, x.maySend)
	}
	if err := cancelCause(ctx, x.maySend); err != nil {
		written()
		return nil, err
	}
	x.traffic.begin()
	return written, nil
}

func (x *exchange) noteSent() {
	if x.listener != nil {
		x.listener.Sent()
	}
}

// cancelCause returns why a message must no longer be sent, or nil.
func cancelCause(ctx, maySend context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if maySend.Err() != nil {
		return context.Cause(maySend)
	}
	return nil
}

// pause waits for d, or until the message must no longer be sent.
func pause(ctx, maySend context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	case <-maySend.Done():
	}
}
