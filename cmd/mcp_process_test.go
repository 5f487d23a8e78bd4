package cmd

import (
	"bufio"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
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
	ends := map[int]func(*piped) error{1: func(p *piped) error { return p.out.Close() }}
	if runtime.GOOS != "windows" { // which cannot send a signal to one process
		ends[130] = func(p *piped) error { return p.Process.Signal(syscall.SIGINT) }
		ends[143] = func(p *piped) error { return p.Process.Signal(syscall.SIGTERM) }
	}
	for status, end := range ends {
		p := startPiped(t, bridgeProcess(t, server.URL, "CLARKCANT_TOKEN="+node.Token()))
		fmt.Fprintln(p.in, h.Call(1, "ask_clark", "text", "slow 1h hello"))
		h.Contains(t, p.exchange(h.Request(2, "ping")), `"id":2,"result"`)
		h.Equal(t, "ending it", end(p), nil)
		h.Equal(t, "exit status", p.status(), status)
	}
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
