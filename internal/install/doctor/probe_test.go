package doctor

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"clarkcant/discovery"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

func connect(s *discovery.Settings) *transport.Client {
	return &transport.Client{URL: s.Address.URL, Local: true, Token: s.Token.Get}
}

func probe(t *testing.T, handler http.HandlerFunc, token *discovery.Token) error {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	address, err := discovery.ParseAddress(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	prober := Prober{Connect: connect}
	return prober.Probe(t.Context(), &discovery.Settings{Address: address, Token: token})
}

func TestAnIdentityTokenGoesOnlyToANode(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "identity.json"), []byte(`{"localToken": "secret"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	var sent atomic.Bool
	err := probe(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			sent.Store(true)
		}
		_, _ = w.Write([]byte("<html>"))
	}, discovery.IdentityToken(dir))
	if sent.Load() || !rpc.IsFault(err, rpc.Unusable) {
		t.Errorf("token sent: %v; error: %v", sent.Load(), err)
	}
}

func TestProxyThatPassesOnlyMCP(t *testing.T) {
	node := sandbox.New(sandbox.Options{})
	defer node.Close()
	proxy := http.NewServeMux()
	proxy.Handle("/mcp", node)
	if err := probe(t, proxy.ServeHTTP, discovery.FixedToken(node.Token(), "the test")); err != nil {
		t.Error(err)
	}
}
