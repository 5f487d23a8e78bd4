package cmd

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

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
		"HOME=" + home, "USERPROFILE=" + home, "XDG_CONFIG_HOME=" + home, "XDG_STATE_HOME=" + home,
	}
}

func (n *watchedNode) close() {
	n.sandbox.Close()
	n.CloseClientConnections()
	n.Close()
}

// TestShellScripts runs testdata/shell. A script named older_* gets an older node.
func TestShellScripts(t *testing.T) {
	withNode := func(run func(*testscript.TestScript, *watchedNode, []string)) func(*testscript.TestScript, bool, []string) {
		return func(ts *testscript.TestScript, _ bool, args []string) { run(ts, ts.Value("node").(*watchedNode), args) }
	}
	number := func(ts *testscript.TestScript, text string) int {
		n, err := strconv.Atoi(text)
		ts.Check(err)
		return n
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/shell",
		Setup: func(env *testscript.Env) error {
			node := newWatchedNode(sandbox.Options{Older: strings.Contains(env.WorkDir, "script-older_")})
			env.Defer(node.close)
			env.Values["node"] = node
			example, err := filepath.Abs("../examples/conversation.sh")
			env.Vars = append(append(env.Vars, "EXAMPLE="+example), node.variables(env.WorkDir)...)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": scriptCommands["exits"],
			// seed TITLE COUNT adds a conversation and sets $ID.
			"seed": withNode(func(ts *testscript.TestScript, node *watchedNode, args []string) {
				ts.Setenv("ID", node.sandbox.Seed(args[0], number(ts, args[1])))
			}),
			// requests prints what the node has received since the last time.
			"requests": withNode(func(ts *testscript.TestScript, node *watchedNode, _ []string) {
				fmt.Fprint(ts.Stdout(), node.takeRequests())
			}),
			// respond PATH STATUS TYPE FILE replaces the node's answer.
			"respond": withNode(func(ts *testscript.TestScript, node *watchedNode, args []string) {
				status, body := number(ts, args[1]), ts.ReadFile(args[3])
				node.can(args[0], func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Content-Type", args[2])
					w.WriteHeader(status)
					fmt.Fprint(w, body)
				})
			}),
			// unescape FILE TEXT writes a file from Go string escapes, and repeats it if given a count.
			"unescape": func(ts *testscript.TestScript, _ bool, args []string) {
				text, err := strconv.Unquote(`"` + args[1] + `"`)
				ts.Check(err)
				if len(args) > 2 {
					text = strings.Repeat(text, number(ts, args[2]))
				}
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
			},
			"node-off": withNode(func(_ *testscript.TestScript, node *watchedNode, _ []string) { node.close() }),
		},
	})
}
