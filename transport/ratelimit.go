package transport

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

// The pause after a rate limit that names none doubles between these.
const (
	firstBackOff = 200 * time.Millisecond
	lastBackOff  = 1600 * time.Millisecond
)

// waitForUnavailable is the budget after a bare 503, which may as well mean that the node is off.
const waitForUnavailable = 2 * time.Second

// rateLimit is one request's record of being turned away.
type rateLimit struct {
	began   time.Time
	backOff time.Duration
}

// waitAfter says whether response is a rate limit that is worth waiting out, and for how long.
//
// A 429 ran nothing. nginx's limit answers 503 by default, but so does a gateway
// whose request to the node broke off, so only a read goes again after that.
func (r *rateLimit) waitAfter(response *http.Response, reads bool) (_ time.Duration, again bool) {
	status := response.StatusCode
	mayGoAgain := status == http.StatusTooManyRequests || (status == http.StatusServiceUnavailable && reads)
	if !mayGoAgain {
		return 0, false
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusal))
	response.Body = readCloser{bytes.NewReader(body), response.Body}
	if !fromGateway(response, parseRefusal(body)) {
		return 0, false
	}

	if r.began.IsZero() {
		r.began = time.Now()
	}
	r.backOff = min(max(2*r.backOff, firstBackOff), lastBackOff)
	asked, named := retryAfter(response.Header)
	// The random part keeps calls that were turned away together from returning together.
	wait := max(asked, r.backOff) + rand.N(r.backOff/4)
	budget := waitWhileOpen
	if status == http.StatusServiceUnavailable && !named {
		budget = waitForUnavailable
	}
	left := budget - time.Since(r.began)
	return min(wait, left), left > 0 && asked <= left
}

// retryAfter reads the header as seconds, or as a date by the server's own clock.
func retryAfter(header http.Header) (_ time.Duration, named bool) {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	at, err := http.ParseTime(value)
	if err != nil {
		return 0, false
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(at.Sub(now), 0), true
}

type turnedAwayKey struct{}

// WithTurnedAway makes requests under the returned context report each time that a
// rate limit or a failed dial has turned them away, with how long they wait before they go again.
func WithTurnedAway(ctx context.Context, report func(wait time.Duration)) context.Context {
	return context.WithValue(ctx, turnedAwayKey{}, report)
}

func reportTurnedAway(ctx context.Context, wait time.Duration) {
	if report, ok := ctx.Value(turnedAwayKey{}).(func(time.Duration)); ok {
		report(wait)
	}
}

type resendCheckKey struct{}

// WithResendCheck makes requests under the returned context call check after they have waited out a
// rate limit. If it fails, the request is not sent again, and that is its error.
func WithResendCheck(ctx context.Context, check func() error) context.Context {
	return context.WithValue(ctx, resendCheckKey{}, check)
}

func checkResend(ctx context.Context) error {
	if check, ok := ctx.Value(resendCheckKey{}).(func() error); ok {
		return check()
	}
	return nil
}
