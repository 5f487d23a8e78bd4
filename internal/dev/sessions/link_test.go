package sessions

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/wire/rpc"
)

// What the network can do to a request.
const (
	delivered = ""
	closed    = "closes the connection"
	gateway   = "answers 504"
	silent    = "goes silent"
	dropped   = "drops the request"
	limited   = "answers 429"
)

// link is the network between one client's bridge and the node.
type link struct {
	*h.Node
	world  *world
	client *client
	// onlyMCP makes it a gateway that passes on no other route.
	onlyMCP bool

	// The record's lock guards these.
	dice
	looked map[string]time.Duration
	// outages are the times when a read could not get through.
	outages []*span
}

const never = time.Duration(math.MaxInt64)

type span struct{ from, to time.Duration }

// beginOutage returns the function that ends it.
func (l *link) beginOutage() (end func()) {
	outage := &span{l.world.now(), never}
	l.world.locked(func() { l.outages = append(l.outages, outage) })
	return func() { l.world.locked(func() { outage.to = l.world.now() }) }
}

// drop closes a tunnel's port for a while. The node works on.
func (l *link) drop(downtime time.Duration) {
	l.world.note("", "%s's tunnel is down for %s", l.client.name, downtime.Round(time.Millisecond))
	defer l.beginOutage()()
	l.world.alone(l.Down)
	time.Sleep(downtime)
	l.Up()
}

// hangs reports whether a request is open on a silent connection, for a message that the log shows no reply to.
func (l *link) hangs(conversation string) (hangs bool) {
	l.world.locked(func() {
		hangs = slices.ContainsFunc(l.world.posts, func(p *post) bool {
			return p.client == l.client && p.conversation == conversation && p.closed == never && (p.message.end() == nil || p.message.steeredUnseen())
		})
	})
	return hangs
}

// clear reports whether every read between two times got through.
func (l *link) clear(from, to time.Duration) bool {
	return !slices.ContainsFunc(l.outages, func(o *span) bool { return o.from <= to && o.to >= from })
}

// readPost says what a request asks for, whether by /mcp or by a REST route.
func (l *link) readPost(path string, body []byte) *post {
	var request struct {
		Text   string
		Params struct {
			Name      string
			Arguments struct{ ConversationID, Text string }
		}
	}
	_ = json.Unmarshal(body, &request) // What is not a message or a tool call leaves it empty.
	p := &post{client: l.client, at: l.world.now(), closed: never}
	if route, ok := strings.CutPrefix(path, "/conversations/"); ok {
		p.conversation, route, _ = strings.Cut(route, "/")
		p.tool = map[string]string{"messages/stream": askTool, "timeline": readTool, "stop": stopTool}[route]
		p.text, p.streamed = request.Text, p.tool == askTool
	} else {
		p.tool, p.conversation, p.text = request.Params.Name, request.Params.Arguments.ConversationID, request.Params.Arguments.Text
	}
	return p
}

func (l *link) serve(w http.ResponseWriter, r *http.Request, m rpc.Message) {
	if l.onlyMCP && r.URL.Path != "/mcp" {
		http.Error(w, "<html>404 Not Found</html>", http.StatusNotFound)
		return
	}
	body, _ := io.ReadAll(r.Body)
	p := l.readPost(r.URL.Path, body)
	defer l.world.locked(func() { p.closed, p.failed = l.world.now(), p.failed || r.Context().Err() != nil })
	latency, fault, failsAfter := l.plan(p)
	if fault != delivered && p.tool == readTool {
		defer l.beginOutage()()
	}
	if !h.Pause(r, latency) {
		return
	}
	if fault == dropped {
		l.world.note(p.conversation, "%s's network drops %v", l.client.name, p)
		panic(http.ErrAbortHandler)
	}

	if fault == limited {
		l.world.note(p.conversation, "%s's network answers 429 on %v", l.client.name, p)
		defer l.beginOutage()()
		w.Header().Set("Retry-After", "3")
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}

	// The node goes on with a request whose connection has closed.
	answer := newAnswer()
	inner := httptest.NewRequestWithContext(context.Background(), r.Method, r.URL.RequestURI(), bytes.NewReader(body))
	inner.Header = r.Header
	l.deliver(r.Context(), p, func() { l.world.node.ServeHTTP(answer, inner); close(answer.done) })
	l.provoke(p)
	if fault == delivered {
		answer.forward(w, r, nil, true)
		return
	}
	answer.forward(w, r, time.After(failsAfter), p.streamed && fault != gateway)
	l.world.note(p.conversation, "%s's network %s on %v %s", l.client.name, fault, p, m.Method)
	switch fault {
	case closed:
		panic(http.ErrAbortHandler)
	case gateway:
		http.Error(w, "<html>504 Gateway Time-out</html>", http.StatusGatewayTimeout)
	case silent:
		<-r.Context().Done()
	}
}

// answer takes what the node writes, without ever making it wait.
type answer struct {
	mu      sync.Mutex
	header  http.Header
	status  int
	unsent  []byte
	flushed chan struct{}
	done    chan struct{}
}

func newAnswer() *answer {
	return &answer{header: http.Header{}, status: http.StatusOK, flushed: make(chan struct{}, 1), done: make(chan struct{})}
}

func (a *answer) Header() http.Header    { return a.header }
func (a *answer) WriteHeader(status int) { a.status = status }

func (a *answer) Write(data []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.unsent = append(a.unsent, data...)
	return len(data), nil
}

func (a *answer) Flush() {
	select {
	case a.flushed <- struct{}{}:
	default:
	}
}

// forward returns when the node has finished, the connection closes or failure comes.
// With pass, it sends on what the node writes until then.
func (a *answer) forward(w http.ResponseWriter, r *http.Request, failure <-chan time.Time, pass bool) {
	for begun, finished := false, false; !finished; begun = true {
		select {
		case <-a.flushed:
		case <-a.done:
			finished = true
		case <-failure:
			return
		case <-r.Context().Done():
			return
		}
		time.Sleep(time.Nanosecond) // lets the node write all that it has at this instant
		a.mu.Lock()
		data := a.unsent
		a.unsent = nil
		a.mu.Unlock()
		if !pass || failure != nil && bytes.Contains(data, []byte("event: done")) {
			continue
		}
		if !begun {
			w.Header().Set("Content-Type", a.header.Get("Content-Type"))
			w.Header().Set("Date", a.header.Get("Date"))
			w.WriteHeader(a.status)
		}
		_, _ = w.Write(data)
		_ = http.NewResponseController(w).Flush()
	}
}

// plan records a post and decides its fate.
func (l *link) plan(p *post) (latency time.Duration, fault string, failsAfter time.Duration) {
	l.world.locked(func() {
		latency, p.looked = l.upTo(maxLatency), l.looked[p.conversation]
		if p.tool != readTool && p.tool != inboxTool && p.tool != "" {
			// A post that a rate limit turned back ran nothing, and the next try takes its place.
			l.world.posts = slices.DeleteFunc(l.world.posts, func(earlier *post) bool {
				return earlier.turnedBack && earlier.client == p.client && earlier.text == p.text && p.at-earlier.at < 5*time.Second
			})
			l.world.posts = append(l.world.posts, p)
		}
		starts := p.tool == askTool || p.tool == answerTool
		if l.world.playing && l.world.faulty && (starts && l.oneIn(3) || p.tool == readTool && l.oneIn(150)) {
			fault, failsAfter = pick(l.dice, closed, closed, gateway, gateway, silent, silent, dropped, limited), l.aWhile()
			p.failed = true
			p.turnedBack = fault == limited
		}
	})
	return latency, fault, failsAfter
}

// provoke sometimes has the person write just after a stop or a message arrives,
// since chance alone would seldom hit those few milliseconds.
func (l *link) provoke(p *post) {
	var delay time.Duration
	l.world.locked(func() {
		if l.world.playing && p.arrived && (p.tool == stopTool && l.oneIn(2) || p.tool == askTool && l.oneIn(12)) {
			delay = l.upTo(maxLatency)
		}
	})
	if delay > 0 {
		time.AfterFunc(delay, func() { l.world.alone(func() { l.world.personSays(p.conversation, "slow 20s mine") }) })
	}
}

// deliver hands a post to the node, and credits it with what the node does at once.
func (l *link) deliver(connection context.Context, p *post, serve func()) {
	l.world.alone(func() {
		if connection.Err() != nil {
			return
		}
		l.world.locked(func() {
			if p.arrived, l.world.arriving = true, p; p.tool == readTool {
				l.looked[p.conversation] = l.world.now()
			}
		})
		if p.tool != readTool && p.tool != "" && p.conversation != "" {
			l.world.note(p.conversation, "the node gets %s's %v", l.client.name, p)
		}
		go serve()
	})
}
