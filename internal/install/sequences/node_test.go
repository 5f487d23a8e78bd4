package sequences

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
	"testing"

	"clarkcant/internal/sandbox"
)

// secretPattern matches every token and header of these tests, and the name of the node that it is for.
var secretPattern = regexp.MustCompile(`secret-(\w)-\w+`)

// node is a practice node whose token can be renewed, and which notes what it receives.
type node struct {
	name    string
	server  *httptest.Server
	sandbox *sandbox.Node
	// gatewayKey is the X-Key header that its gateway wants, or "" if it has none.
	gatewayKey string

	mu       sync.Mutex
	renewals int
	requests int
	strays   []string
}

// startNodes starts a plain node, one behind a gateway, and one with a private authority.
func startNodes(t *testing.T) []*node {
	nodes := []*node{{name: "A"}, {name: "B", gatewayKey: "secret-B-key"}, {name: "C"}}
	for _, n := range nodes {
		n.sandbox = sandbox.New(sandbox.Options{})
		n.server = httptest.NewUnstartedServer(n)
		n.server.Config.ErrorLog = log.New(io.Discard, "", 0)
		t.Cleanup(n.server.Close)
		t.Cleanup(n.sandbox.Close)
	}
	nodes[0].server.Start()
	nodes[1].server.Start()
	nodes[2].server.StartTLS()
	return nodes
}

func (n *node) String() string {
	if n == nil {
		return "no node"
	}
	return "node " + n.name
}

func (n *node) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n.record(r)
	if n.gatewayKey != "" && r.Header.Get("X-Key") != n.gatewayKey {
		http.Error(w, "Sign in first.", http.StatusForbidden)
		return
	}
	if r.Header.Get("Authorization") == "Bearer "+n.token() {
		r.Header.Set("Authorization", "Bearer "+n.sandbox.Token())
	}
	n.sandbox.ServeHTTP(w, r)
}

func (n *node) record(r *http.Request) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.requests++
	for _, match := range secretPattern.FindAllStringSubmatch(fmt.Sprint(r.Header), -1) {
		if match[1] != n.name {
			n.strays = append(n.strays, match[0])
		}
	}
}

// received returns the number of requests so far, and the other nodes' secrets that came with them.
func (n *node) received() (requests int, strays []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.requests, n.strays
}

func (n *node) token() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return fmt.Sprintf("secret-%s-token%d", n.name, n.renewals)
}

func (n *node) renewToken() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.renewals++
}

func (n *node) usesTLS() bool { return n.server.TLS != nil }

// teamHeader is a header that the node does not need.
func (n *node) teamHeader() string { return "X-Team: secret-" + n.name + "-team" }
