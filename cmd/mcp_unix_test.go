//go:build unix

package cmd

import (
	"bufio"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/sandbox"
)

// piped is a running bridge, and the client's ends of its pipes.
type piped struct {
	*exec.Cmd
	in     io.WriteCloser
	out    io.ReadCloser
	reader *bufio.Reader
}

func startPiped(t *testing.T, command *exec.Cmd) *piped {
	p := &piped{Cmd: command, in: must(command.StdinPipe())(t), out: must(command.StdoutPipe())(t)}
	p.reader = bufio.NewReader(p.out)
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *piped) exchange(line string) string {
	fmt.Fprintln(p.in, line)
	answer, _ := p.reader.ReadString('\n')
	return answer
}

func (p *piped) status() int {
	_ = p.Wait()
	return p.ProcessState.ExitCode()
}

func TestLeavesAtOnceWithACallOpen(t *testing.T) {
	node := sandbox.New(sandbox.Options{})
	server := must(sandbox.Serve(node, 0))(t)
	defer server.Close()
	for status, end := range map[int]func(*piped) error{
		130: func(p *piped) error { return p.Process.Signal(syscall.SIGINT) },
		143: func(p *piped) error { return p.Process.Signal(syscall.SIGTERM) },
		1:   func(p *piped) error { return p.out.Close() },
	} {
		p := startPiped(t, bridgeProcess(t, server.URL, "CLARKCANT_TOKEN="+node.Token()))
		fmt.Fprintln(p.in, h.Call(1, "ask_clark", "text", "slow 1h hello"))
		h.Contains(t, p.exchange(h.Request(2, "ping")), `"id":2,"result"`)
		h.Equal(t, "ending it", end(p), nil)
		h.Equal(t, "exit status", p.status(), status)
	}
}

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

func TestHTTPSWithAPrefixAndHeaders(t *testing.T) {
	node := sandbox.New(sandbox.Options{})
	defer node.Close()
	server := httptest.NewTLSServer(http.StripPrefix("/clark", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Gate") != "open-sesame" {
			http.Error(w, fmt.Sprint("refused ", r.Header), http.StatusForbidden)
			return
		}
		node.ServeHTTP(w, r)
	})))
	defer server.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	h.Equal(t, "writing", os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600), nil)

	for gate, want := range map[string]string{"open-sesame": `"result":{}`, "wrong-word": "Bearer [redacted]"} {
		command := bridgeProcess(t, server.URL+"/clark/mcp", "CLARKCANT_TOKEN="+node.Token(), "CLARKCANT_CA_FILE="+authority, "CLARKCANT_VERBOSE=1")
		command.Args = append(command.Args, "--header", "X-Gate: "+gate)
		command.Stdin = strings.NewReader(h.Request(1, "ping") + "\n" + `{"jsonrpc":"2.0","method":"notifications/x"}`)
		output, _ := command.CombinedOutput()
		h.Contains(t, output, want)
		h.Equal(t, "shows a secret", strings.Contains(string(output), gate) || strings.Contains(string(output), node.Token()), false)
	}
}
