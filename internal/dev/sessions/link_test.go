package sessions

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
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
)

// link is the network between one client's bridge and the node.
type link struct {
	*h.Node
	world  *world
	client *client

	// The record's lock guards these.
	dice
	looked map[string]time.Duration
	// outages are the times when a read could not get through.
	outages []*span
}

type span struct{ from, to time.Duration }

// beginOutage returns the function that ends it.
func (l *link) beginOutage() (end func()) {
	outage := &span{l.world.now(), math.MaxInt64}
	l.world.locked(func() { l.outages = append(l.outages, outage) })
	return func() { l.world.locked(func() { outage.to = l.world.now() }) }
}

// clear reports whether every read between two times got through.
func (l *link) clear(from, to time.Duration) bool {
	return !slices.ContainsFunc(l.outages, func(o *span) bool { return o.from <= to && o.to >= from })
}

func (l *link) serve(w http.ResponseWriter, r *http.Request, m rpc.Message) {
	var request struct {
		Params struct {
			Name      string
			Arguments struct{ ConversationID, Text string }
		}
	}
	body, _ := io.ReadAll(r.Body)
	_ = json.Unmarshal(body, &request) // What is not a tool call leaves it empty.
	p := &post{client: l.client, tool: request.Params.Name, conversation: request.Params.Arguments.ConversationID, text: request.Params.Arguments.Text, at: l.world.now()}
	latency, fault, failsAfter := l.plan(p)
	if fault != delivered && p.tool == readTool {
		defer l.beginOutage()()
	}
	if !h.Pause(r, latency) {
		return
	}
	if fault == dropped {
		l.world.note(p.conversation, "%s's network drops %s %q", l.client.name, p.tool, p.text)
		panic(http.ErrAbortHandler)
	}

	// The node goes on with a request whose connection has closed.
	answer, done := httptest.NewRecorder(), make(chan struct{})
	inner := httptest.NewRequestWithContext(context.Background(), r.Method, "/mcp", strings.NewReader(string(body)))
	inner.Header = r.Header
	l.deliver(r.Context(), p, func() { l.world.node.ServeHTTP(answer, inner); close(done) })
	l.provoke(p)
	var failure <-chan time.Time
	if fault != delivered {
		failure = time.After(failsAfter)
	}
	select {
	case <-done:
	case <-failure:
	case <-r.Context().Done():
		return
	}
	if fault != delivered {
		l.world.note(p.conversation, "%s's network %s on %s %q", l.client.name, fault, cmp.Or(p.tool, m.Method), p.text)
	}
	switch fault {
	case closed:
		panic(http.ErrAbortHandler)
	case gateway:
		http.Error(w, "<html>504 Gateway Time-out</html>", http.StatusGatewayTimeout)
	case silent:
		<-r.Context().Done()
	default:
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(answer.Code)
		_, _ = w.Write(answer.Body.Bytes())
	}
}

// plan records a post and decides its fate.
func (l *link) plan(p *post) (latency time.Duration, fault string, failsAfter time.Duration) {
	l.world.locked(func() {
		latency, p.looked = l.upTo(maxLatency), l.looked[p.conversation]
		if p.tool != readTool {
			l.world.posts = append(l.world.posts, p)
		}
		starts := p.tool == askTool || p.tool == answerTool
		if l.world.playing && l.world.faulty && (starts && l.oneIn(3) || p.tool == readTool && l.oneIn(150)) {
			fault, failsAfter = pick(l.dice, closed, closed, gateway, gateway, silent, silent, dropped), l.aWhile()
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
		if p.tool != readTool && p.tool != "" {
			l.world.note(p.conversation, "the node gets %s's %s %q", l.client.name, p.tool, p.text)
		}
		go serve()
	})
}
