//go:build unix

package cmd

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/sandbox"
)

func TestFirstBootAndNewIdentityOnASocket(t *testing.T) {
	// A socket's path is limited to about a hundred bytes, which a test's own folder can exceed.
	folder := must(os.MkdirTemp("", "node"))(t)
	defer os.RemoveAll(folder)
	socket := filepath.Join(folder, "s")
	p := startPiped(t, bridgeProcess(t, "unix://"+socket, "CLARKCANT_DATA_DIR="+folder))
	for id := range 2 {
		fmt.Fprintln(p.in, h.Call(id, "ask_clark", "text", "hello"))
		node := sandbox.New(sandbox.Options{})
		h.Equal(t, "writing", os.WriteFile(filepath.Join(folder, "identity.json"), []byte(`{"localToken":"`+node.Token()+`"}`), 0o600), nil)
		server := &httptest.Server{Listener: must(net.Listen("unix", socket))(t), Config: &http.Server{Handler: node}}
		server.Start()
		h.Contains(t, must(p.reader.ReadString('\n'))(t), "You said")
		h.Equal(t, "conversations", len(node.ConversationIDs()), 1)
		server.Close()
		node.Close()
	}
	p.in.Close()
	h.Equal(t, "exit status", p.status(), 0)
}
