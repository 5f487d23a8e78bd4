package transport

import (
	"context"
	"io"
	"sync/atomic"
)

type trafficKey struct{}

// WithTraffic makes requests under the returned context report that they are moving.
//
// report gets how many bytes of the request's body have been sent: 0 just before
// the request is written, the running total as its body goes out, and the same
// total after each read of the response. It may be called from another goroutine.
func WithTraffic(ctx context.Context, report func(sent int64)) context.Context {
	if outer, ok := ctx.Value(trafficKey{}).(func(int64)); ok {
		inner := report
		report = func(sent int64) {
			inner(sent)
			outer(sent)
		}
	}
	return context.WithValue(ctx, trafficKey{}, report)
}

// traffic counts for one exchange. A nil one does nothing.
type traffic struct {
	report func(sent int64)
	sent   atomic.Int64
}

func trafficOf(ctx context.Context) *traffic {
	if report, ok := ctx.Value(trafficKey{}).(func(int64)); ok {
		return &traffic{report: report}
	}
	return nil
}

func (t *traffic) begin() {
	if t != nil {
		t.sent.Store(0)
		t.report(0)
	}
}

func (t *traffic) add(sent int) {
	if t != nil {
		t.report(t.sent.Add(int64(sent)))
	}
}

func (t *traffic) watchUpload(body io.Reader) io.Reader {
	if t == nil {
		return body
	}
	return upload{body, t}
}

type upload struct {
	body    io.Reader
	traffic *traffic
}

const uploadPiece = 64 << 10

func (u upload) Read(p []byte) (int, error) {
	n, err := u.body.Read(p[:min(len(p), uploadPiece)])
	u.traffic.add(n)
	return n, err
}
