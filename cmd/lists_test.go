package cmd

import (
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"clarkcant/internal/sandbox"
)

func init() {
	// silent PATH makes the node accept a request for it and never answer.
	scriptCommands["silent"] = withNode(func(_ *testscript.TestScript, node *watchedNode, args []string) { node.silence(args[0]) })
	// field NAME sets the variable to the first word of the last command's stdout.
	scriptCommands["field"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Setenv(args[0], strings.Fields(ts.ReadFile("stdout"))[0])
	}
}

func (n *watchedNode) silence(path string) {
	n.can(path, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
}

// The commands run side by side, so that the ten seconds pass only once.
func TestCommandsGiveUpOnASilentNode(t *testing.T) {
	t.Parallel()
	node := newWatchedNode(sandbox.Options{})
	defer node.close()
	for _, path := range []string{"/health", "/mcp", "/conversations", "/inbox", "/work", "/search/sessions", "/stop", "/node"} {
		node.silence(path)
	}
	var commands sync.WaitGroup
	for line, want := range map[string]int{
		"status": 3, "tools": 3, "call node_status": 3, "conversations": 3, "inbox": 3,
		"work": 3, "search x": 3, "api GET node": 3, "new": 1, "stop": 1,
	} {
		process := exec.CommandContext(t.Context(), "clarkcant", strings.Fields(line)...)
		process.Env = append(node.variables(t.TempDir()), "GORACE="+os.Getenv("GORACE"))
		commands.Go(func() {
			said, _ := process.CombinedOutput()
			if status := process.ProcessState.ExitCode(); status != want || !strings.Contains(string(said), "silent for 10s\n") {
				t.Errorf("%s: status %d, want %d: %s", line, status, want, said)
			}
		})
	}
	commands.Wait()
}
