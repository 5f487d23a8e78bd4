//go:build realclients && linux

package setup_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"clarkcant/internal/sandbox"
)

// binVariable gives the test inside the network namespace its programs.
const binVariable = "REAL_CLIENTS_BIN"

// TestRealClients installs the three coding CLIs from npm. Then it runs itself
// again with no network but loopback, where each must accept the entry that
// install wrote and connect to a sandbox node. It needs Node.js 22, unshare and ip.
func TestRealClients(t *testing.T) {
	if bin := os.Getenv(binVariable); bin != "" {
		if interfaces, err := net.Interfaces(); err != nil || len(interfaces) != 1 {
			t.Fatalf("there is more network than loopback: %v, %v", interfaces, err)
		}
		t.Run("claude-code", func(t *testing.T) { claudeCode(newTrial(t, bin)) })
		t.Run("gemini", func(t *testing.T) { gemini(newTrial(t, bin)) })
		t.Run("codex", func(t *testing.T) { codex(newTrial(t, bin)) })
		return
	}
	prefix := t.TempDir()
	bin := filepath.Join(prefix, "node_modules", ".bin")
	run(t, exec.Command("npm", "install", "--prefix", prefix, "@anthropic-ai/claude-code", "@google/gemini-cli", "@openai/codex"))
	run(t, exec.Command("go", "build", "-o", bin, "clarkcant/cmd/clarkcant"))
	inner := exec.Command("unshare", "--map-root-user", "--net", "sh", "-c", `ip link set lo up && exec "$0" -test.run=TestRealClients -test.v`, os.Args[0])
	inner.Env = append(os.Environ(), binVariable+"="+bin)
	t.Log(run(t, inner))
}

func run(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd.Args[0], err, out)
	}
	return string(out)
}

// trial is a scratch home with a node of its own.
type trial struct {
	*testing.T
	bin, home, project, url, token string

	mu sync.Mutex
	// received holds the bodies of the requests that had the token.
	received strings.Builder
}

func newTrial(t *testing.T, bin string) *trial {
	node := sandbox.New(sandbox.Options{})
	r := &trial{T: t, bin: bin, home: t.TempDir(), project: t.TempDir(), token: node.Token()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		if request.Header.Get("Authorization") == "Bearer "+r.token {
			r.mu.Lock()
			r.received.Write(body)
			r.mu.Unlock()
		}
		request.Body = io.NopCloser(bytes.NewReader(body))
		node.ServeHTTP(w, request)
	}))
	t.Cleanup(func() { node.Close(); server.Close() })
	r.url = server.URL
	return r
}

func (r *trial) command(name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Minute)
	r.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, filepath.Join(r.bin, name), args...)
	cmd.Dir, cmd.WaitDelay = r.project, 5*time.Second
	cmd.Env = []string{"HOME=" + r.home, "PATH=" + os.Getenv("PATH"), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
	return cmd
}

func (r *trial) write(name, text string) {
	path := filepath.Join(r.home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		r.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		r.Fatal(err)
	}
}

func (r *trial) install(client, program string) {
	r.Logf("%s %s", program, run(r.T, r.command(program, "--version")))
	run(r.T, r.command("clarkcant", "install", client, "--url", r.url, "--token", r.token))
}

func (r *trial) want(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func (r *trial) wantReceived(parts ...string) {
	r.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.want(r.received.String(), parts...)
}

func claudeCode(r *trial) {
	r.write(".claude.json", fmt.Sprintf(`{"projects": {%q: {"hasTrustDialogAccepted": true}}}`, r.project))
	r.install("claude-code", "claude")
	r.want(run(r.T, r.command("claude", "mcp", "list")), "clarkcant", "Connected")
	r.wantReceived(`"claude-code"`, `"tools/list"`)
}

func gemini(r *trial) {
	r.write(".gemini/settings.json", "{\n  // Offline.\n  \"privacy\": {\"usageStatisticsEnabled\": false},\n  \"general\": {\"enableAutoUpdate\": false}\n}\n")
	r.write(".gemini/trustedFolders.json", fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, r.project))
	r.install("gemini", "gemini")
	r.want(run(r.T, r.command("gemini", "mcp", "list")), "clarkcant", "Connected")
	r.wantReceived(`"notifications/initialized"`, `"ping"`)
}

func codex(r *trial) {
	r.write(".codex/config.toml", `model_provider = "offline"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false }

[model_providers.offline]
name = "offline"
base_url = "`+r.url+`/no-model"
`)
	r.install("codex", "codex")
	r.want(run(r.T, r.command("codex", "mcp", "get", "clarkcant")), "tool_timeout_sec: 3600")

	server := r.command("codex", "app-server")
	stdin, _ := server.StdinPipe()
	stdout, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		r.Fatal(err)
	}
	defer func() { _ = server.Wait() }()
	defer stdin.Close()
	messages := json.NewDecoder(stdout)
	call := func(method, params string) json.RawMessage {
		fmt.Fprintf(stdin, `{"id": %q, "method": %q, "params": %s}`+"\n", method, method, params)
		for {
			var message struct{ ID, Result, Error json.RawMessage }
			if err := messages.Decode(&message); err != nil || message.Error != nil {
				r.Fatalf("%s: %v %s", method, err, message.Error)
			}
			if string(message.ID) == `"`+method+`"` {
				return message.Result
			}
		}
	}
	call("initialize", `{"clientInfo": {"name": "trial", "version": "1"}}`)
	fmt.Fprintln(stdin, `{"method": "initialized"}`)
	var started struct{ Thread struct{ ID string } }
	if err := json.Unmarshal(call("thread/start", `{}`), &started); err != nil {
		r.Fatal(err)
	}
	result := call("mcpServer/tool/call", fmt.Sprintf(`{"threadId": %q, "server": "clarkcant", "tool": "node_status", "arguments": {}}`, started.Thread.ID))
	r.want(string(result), "nodeId")
	r.wantReceived(`"codex-mcp-client"`, `"tools/list"`, `"node_status"`)
}
