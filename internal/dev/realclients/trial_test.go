//go:build realclients && linux

package realclients

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"clarkcant/internal/dev/harness"
	"clarkcant/internal/sandbox"
)

// limit bounds each program and each wait.
const limit = 3 * time.Minute

// trial is a scratch home with a node and a scripted model of its own.
type trial struct {
	*testing.T
	home, project string
	url, token    string
	modelURL      string
	node          *sandbox.Node
	// toNode holds the bodies of the requests that had the token, and toModel those that the model got.
	toNode, toModel transcript
}

// transcript is text that several goroutines add to.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(text []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(text)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// newTrial's model asks Clark message, once.
func newTrial(t *testing.T, message string) *trial { return newScriptedTrial(t, ask(message)) }

func newScriptedTrial(t *testing.T, steps ...step) *trial {
	node := sandbox.New(sandbox.Options{})
	// Clients leave helpers that go on writing, which would fail the clean-up of t.TempDir.
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		t.Fatal(err)
	}
	r := &trial{T: t, home: home, project: filepath.Join(home, "project"), token: node.Token(), node: node}
	r.write("project/README", "")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		if request.Header.Get("Authorization") == "Bearer "+r.token {
			_, _ = r.toNode.Write(body)
		}
		request.Body = io.NopCloser(bytes.NewReader(body))
		node.ServeHTTP(w, request)
	}))
	model := httptest.NewServer(scriptedModel(steps, &r.toModel))
	t.Cleanup(func() { node.Close(); server.Close(); model.Close(); _ = os.RemoveAll(home) })
	r.url, r.modelURL = server.URL, model.URL
	return r
}

// command takes its variables from the words before the program, as a shell does.
func (r *trial) command(words ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(r.Context(), limit)
	r.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "env", words...)
	cmd.Dir, cmd.WaitDelay = r.project, 5*time.Second
	cmd.Env = []string{"HOME=" + r.home, "PATH=" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

func (r *trial) run(words ...string) string {
	r.Helper()
	out, err := r.command(words...).CombinedOutput()
	if err != nil {
		r.Fatalf("%q: %v\n%s", words, err, out)
	}
	return string(out)
}

// start leaves a program running until the test ends, and returns its output.
func (r *trial) start(words ...string) *transcript {
	r.Helper()
	cmd, output := r.command(words...), &transcript{}
	cmd.Stdout, cmd.Stderr = output, output
	r.must(cmd.Start())
	r.Cleanup(func() {
		if _ = cmd.Wait(); r.Failed() {
			r.Logf("%q wrote:\n%s", words, output)
		}
	})
	return output
}

func (r *trial) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *trial) write(name, text string) {
	path := filepath.Join(r.home, name)
	harness.WriteFile(r.T, path, text)
}

func (r *trial) install(client string) {
	r.run("clarkcant", "install", client, "--url", r.url, "--token", r.token)
}

func (r *trial) logVersion(program string) {
	r.Log(program, regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(r.run(program, "--version")))
}

func (r *trial) want(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Errorf("%q is not in:\n%s", part, text[max(len(text)-4000, 0):])
		}
	}
}

func (r *trial) waitFor(text fmt.Stringer, part string) {
	r.Helper()
	for end := time.Now().Add(limit); !strings.Contains(text.String(), part); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(end) {
			r.Fatalf("%q never came:\n%s", part, text)
		}
	}
}
