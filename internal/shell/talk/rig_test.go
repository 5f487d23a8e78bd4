package talk

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/shell/compose"
	"clarkcant/internal/shell/ui"
	"clarkcant/internal/wire/rpc"
)

// output is a stream that a test reads while it is written.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(text)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// rig is a shell with a sandbox that has one empty conversation, on the fake clock.
type rig struct {
	*Shell
	t          *testing.T
	node       *sandbox.Node
	network    *h.Node
	id         string
	out, notes output
	// intercept, if set before the first request, may answer in the node's place.
	intercept func(http.ResponseWriter, *http.Request) bool

	mu       sync.Mutex
	turnConn net.Conn
}

// postingConn tells the rig when it carries a POST.
type postingConn struct {
	net.Conn
	rig *rig
}

func (c postingConn) Write(data []byte) (int, error) {
	if bytes.HasPrefix(data, []byte("POST ")) {
		c.rig.mu.Lock()
		c.rig.turnConn = c.Conn
		c.rig.mu.Unlock()
	}
	return c.Conn.Write(data)
}

func withRig(t *testing.T, name string, options sandbox.Options, test func(*testing.T, *rig)) {
	h.Fake(t, name, func(t *testing.T) {
		options.Token = h.Token
		r := &rig{t: t, node: sandbox.New(options)}
		r.network = h.NewNode(t, func(w http.ResponseWriter, request *http.Request, _ rpc.Message) {
			if r.intercept == nil || !r.intercept(w, request) {
				r.node.ServeHTTP(w, request)
			}
		})
		r.id = r.node.Seed("", 0)
		r.Shell = &Shell{
			Node: rest.Node{Client: r.network.Client()}, Out: ui.Screen{Out: &r.out}, Notes: ui.Screen{Out: &r.notes},
			Suggest: func(words ...string) string { return strings.Join(words, " ") },
		}
		dial := r.Node.Client.Dial
		r.Node.Client.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dial(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return postingConn{conn, r}, nil
		}
		t.Cleanup(r.node.Close)
		t.Cleanup(r.Node.Client.Close)
		test(t, r)
	})
}

func (r *rig) ask(text string, wait bool) error {
	return r.Ask(r.t.Context(), r.id, compose.Message{Text: text}, wait)
}

// cut drops the connection that last carried a POST, and leaves the node running.
func (r *rig) cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.turnConn != nil {
		r.turnConn.Close()
	}
}

// restart crashes the node, which is back after a while.
func (r *rig) restart(away time.Duration) {
	r.network.Down()
	r.node.Restart()
	time.AfterFunc(away, r.network.Up)
}

// said returns the user messages that are stored.
func (r *rig) said() string {
	var texts []string
	for _, message := range r.node.Messages(r.id) {
		if message.Role == timeline.User {
			texts = append(texts, message.Text())
		}
	}
	return strings.Join(texts, "|")
}

// once fails unless each part is in text exactly once, in this order.
func once(t *testing.T, text string, parts ...string) {
	t.Helper()
	var places []int
	for _, part := range parts {
		if places = append(places, strings.Index(text, part)); strings.Count(text, part) != 1 || !slices.IsSorted(places) {
			t.Fatalf("want %q once, after the parts before it, in:\n%s", part, text)
		}
	}
}

func fails(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got %v, want a failure with %q", err, part)
	}
}
