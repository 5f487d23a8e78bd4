package cmd

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"

	"clarkcant/internal/sandbox"
)

// watchedNode is a sandbox that records its requests, and whose answers can be replaced.
type watchedNode struct {
	*httptest.Server
	sandbox *sandbox.Node

	mu       sync.Mutex
	requests []string
	canned   map[string]http.HandlerFunc // by path
}

func newWatchedNode(options sandbox.Options) *watchedNode {
	node := &watchedNode{sandbox: sandbox.New(options), canned: map[string]http.HandlerFunc{}}
	node.Server = httptest.NewServer(node)
	return node
}

func (n *watchedNode) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	n.mu.Lock()
	n.requests = append(n.requests, strings.TrimSpace(fmt.Sprintf("%s %s %v %s", r.Method, r.RequestURI, r.Header.Values("X-Clarkcant-Surface"), body)))
	handler := n.canned[r.URL.Path]
	n.mu.Unlock()
	if handler == nil {
		handler = n.sandbox.ServeHTTP
	}
	handler(w, r)
}

func (n *watchedNode) can(path string, handler http.HandlerFunc) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.canned[path] = handler
}

// takeRequests returns a line for each request since it was last called.
func (n *watchedNode) takeRequests() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	lines := strings.Join(append(n.requests, ""), "\n")
	n.requests = nil
	return lines
}

// variables lead clarkcant to this node, and away from the user's own settings.
func (n *watchedNode) variables(home string) []string {
	return []string{
		"CLARKCANT_URL=" + n.URL, "CLARKCANT_TOKEN=" + n.sandbox.Token(), "TZ=UTC",
		"HOME=" + home, "USERPROFILE=" + home, "APPDATA=" + home, "LOCALAPPDATA=" + home,
		// On Windows, only these two move our own folders.
		"XDG_CONFIG_HOME=" + filepath.Join(home, ".config"), "XDG_STATE_HOME=" + filepath.Join(home, ".local", "state"),
	}
}

func (n *watchedNode) close() {
	n.sandbox.Close()
	n.CloseClientConnections()
	n.Close()
}
