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
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/pflag"

	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/setup"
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

// An entry may hold any flag that mcp takes, so install must know each.
func TestInstallKnowsEveryFlagOfMCP(t *testing.T) {
	mcp, _, err := (&app{}).rootCommand().Find([]string{"mcp"})
	if err != nil {
		t.Fatal(err)
	}
	cursor, _ := clients.Find("cursor")
	target := setup.Target{Client: cursor, Path: filepath.Join(t.TempDir(), "mcp.json")}
	mcp.Flags().AddFlagSet(mcp.InheritedFlags())
	mcp.Flags().VisitAll(func(flag *pflag.Flag) {
		entry := `{"mcpServers": {"clarkcant": {"command": "node", "args": ["main.ts", "mcp", "--` + flag.Name + `=1"]}}}`
		if err := os.WriteFile(target.Path, []byte(entry), 0o600); err != nil {
			t.Fatal(err)
		}
		// A script counts as ours only if all its arguments are understood.
		if contents, err := target.Read(); err != nil || contents.Entries[0].Form != setup.Script {
			t.Errorf("--%s is not understood: %v", flag.Name, err)
		}
	})
}
