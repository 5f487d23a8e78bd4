package bridge

import (
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

const (
	firstProgress = 2500 * time.Millisecond
	progressEvery = 5 * time.Second
)

// progress sends notifications that keep a client from timing out during one call. None may follow the
// call's answer or cancellation: Cursor drops the connection on an expired token.
type progress struct {
	out      *output
	token    jsontext.Value
	describe func() string
	timer    *time.Timer
	over     atomic.Bool

	mu       sync.Mutex
	count    int
	byServer bool
}

func startProgress(out *output, token jsontext.Value, describe func() string) *progress {
	p := &progress{out: out, token: token, describe: describe}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(firstProgress, p.notify)
	return p
}

func (p *progress) notify() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byServer || p.over.Load() {
		return
	}
	p.count++
	params := rawjson.Object{
		{Key: "progressToken", Value: p.token},
		{Key: "progress", Value: rawjson.Int(p.count)},
		{Key: "message", Value: rawjson.Quote(p.describe())},
	}
	p.out.write(rpc.Notification(rpc.Progress, params).Raw, &p.over)
	p.timer.Reset(progressEvery)
}

// relay passes on the server's own progress, which replaces ours. Values must
// rise, so one that is not above our last is left out.
func (p *progress) relay(notification *rpc.Message) {
	params := notification.AllParams()
	value, _ := strconv.ParseFloat(string(params.Get("progress")), 64)
	p.mu.Lock()
	defer p.mu.Unlock()
	rises := p.count == 0 || value > float64(p.count)
	if rises && rpc.SameID(params.Get("progressToken"), p.token) {
		p.byServer = true
		p.out.write(notification.Raw, &p.over)
	}
}

// stop never blocks, and does nothing on nil.
func (p *progress) stop() {
	if p != nil {
		p.over.Store(true)
		p.timer.Stop()
	}
}
