// Package harness is for tests only: a node on an in-memory network and a client
// on pipes. Neither blocks in the kernel, so both run on testing/synctest's fake clock.
package harness

import (
	"bytes"
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

// Token is the token that Node.Client sends.
const Token = "0123456789abcdef-test-token"

// Post is a request that reached the node.
type Post struct {
	rpc.Message
	Header http.Header
	At     time.Duration // since the node was made
}

// Responder answers one POST. The request's body can still be read.
type Responder func(w http.ResponseWriter, r *http.Request, m rpc.Message)

// Node is an HTTP server that records what it gets, and can go down and come up.
type Node struct {
	// Tunnel makes later clients take the port for a tunnel's, whose closing says nothing about the node.
	Tunnel bool

	began   time.Time
	respond Responder

	mu       sync.Mutex
	posts    []Post
	listener *Listener // nil while down
	server   *http.Server
}

// NewNode starts a node, which stops with the test.
func NewNode(t testing.TB, respond Responder) *Node {
	n := &Node{began: time.Now(), respond: respond}
	n.Up()
	t.Cleanup(func() {
		n.Down()
		time.Sleep(time.Second) // the fake clock stops with the test, so timers run out first
	})
	return n
}

// Up makes the node accept connections.
func (n *Node) Up() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.listener == nil {
		n.listenLocked()
	}
}

func (n *Node) listenLocked() {
	n.listener = NewListener()
	n.server = &http.Server{Handler: n, ErrorLog: log.New(io.Discard, "", 0)}
	go n.server.Serve(n.listener) //nolint:errcheck // it ends when its listener is closed
}

// Down drops every connection and refuses new ones.
func (n *Node) Down() { n.dropConnections(func() { n.listener = nil }) }

// Refuse refuses new connections, and lets the requests in progress finish.
func (n *Node) Refuse() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.listener.Close()
	n.listener = nil
}

// Cut drops every connection, and refuses none.
func (n *Node) Cut() { n.dropConnections(n.listenLocked) }

func (n *Node) dropConnections(replaceListener func()) {
	n.mu.Lock()
	server, listener := n.server, n.listener
	replaceListener()
	n.mu.Unlock()
	if listener != nil {
		listener.Close()
		server.Close()
	}
}

func (n *Node) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	message, _ := rpc.Parse(body)
	n.mu.Lock()
	// A node that has gone down does not get round to a request later.
	alive := n.listener != nil && r.Context().Value(http.ServerContextKey) == n.server
	if alive {
		n.posts = append(n.posts, Post{message, r.Header, time.Since(n.began)})
	}
	n.mu.Unlock()
	if !alive {
		panic(http.ErrAbortHandler)
	}
	n.respond(w, r, message)
}

// Posts returns what has arrived, in order; with names, only those methods or tools.
func (n *Node) Posts(names ...string) []Post {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(n.posts), func(p Post) bool {
		return len(names) > 0 && !slices.Contains(names, p.Method) && !slices.Contains(names, p.Tool())
	})
}

// Client returns a transport that reaches only this node.
func (n *Node) Client() *transport.Client {
	return &transport.Client{
		URL: &url.URL{Scheme: "http", Host: "node.test"}, Local: true, NodeIsLocal: !n.Tunnel, Dial: n.dial, TokenOrigin: "the test",
		Token: func(string) (string, error) { return Token, nil },
	}
}

func (n *Node) dial(ctx context.Context, network, address string) (net.Conn, error) {
	n.mu.Lock()
	listener := n.listener
	n.mu.Unlock()
	if listener == nil {
		return nil, syscall.ECONNREFUSED
	}
	return listener.Dial(ctx, network, address)
}

// Echo answers a request with its own bytes as the result, and accepts anything
// else. It first waits for as long as a "wait" argument says, such as "5s".
func Echo(w http.ResponseWriter, r *http.Request, m rpc.Message) {
	wait, _ := time.ParseDuration(rawjson.String(rawjson.ObjectOf(m.AllParams().Get("arguments")).Get("wait")))
	switch {
	case !Pause(r, wait):
	case m.IsRequest():
		Answer(w, rpc.Success(m.ID, m.Raw))
	default:
		w.WriteHeader(http.StatusAccepted)
	}
}

// Answer writes a JSON body as the node does.
func Answer(w http.ResponseWriter, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(append(body, '\n'))
}

// Pause waits, and returns false if the connection closed first.
func Pause(r *http.Request, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-r.Context().Done():
		return false
	}
}
