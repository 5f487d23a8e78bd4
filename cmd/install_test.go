package cmd

import (
	"encoding/base64"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/rogpeppe/go-internal/testscript"

	"clarkcant/internal/sandbox"
)

func init() {
	// own-node starts a node that install does not take for a sandbox, and points the variables at it.
	// The sandbox stays, as SANDBOX_URL and SANDBOX_TOKEN.
	scriptCommands["own-node"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		node := newWatchedNode(sandbox.Options{Token: "own-node-secret"})
		ts.Defer(node.close)
		ts.Setenv("SANDBOX_URL", ts.Getenv("CLARKCANT_URL"))
		ts.Setenv("SANDBOX_TOKEN", ts.Getenv("CLARKCANT_TOKEN"))
		ts.Setenv("CLARKCANT_URL", node.URL)
		ts.Setenv("CLARKCANT_TOKEN", node.sandbox.Token())
	}
	// private-network serves the node over https at TLS_URL, writes its authority to ca.pem, and starts
	// a proxy at PROXY_HOST. That wants me:proxy-secret, and leads every name to the node.
	scriptCommands["private-network"] = withNode(func(ts *testscript.TestScript, node *watchedNode, _ []string) {
		secure := httptest.NewUnstartedServer(node)
		secure.Config.ErrorLog = log.New(io.Discard, "", 0)
		secure.StartTLS()
		ts.Defer(secure.Close)
		proxy := httptest.NewServer(tunnelTo(secure.Listener.Addr().String(), "me:proxy-secret"))
		ts.Defer(proxy.Close)
		ts.Setenv("TLS_URL", secure.URL)
		ts.Setenv("PROXY_HOST", proxy.Listener.Addr().String())
		ts.Check(os.WriteFile(ts.MkAbs("ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600))
	})
}

func tunnelTo(address, login string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte(login)) {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		node, err := net.Dial("tcp", address)
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		defer node.Close()
		client, _, _ := http.NewResponseController(w).Hijack()
		defer client.Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(client, node) }()
		_, _ = io.Copy(node, client)
	}
}
