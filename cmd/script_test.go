package cmd

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"clarkcant/internal/sandbox"
)

// TestMain puts the real command on the PATH as "clarkcant", for scripts and for tests over pipes.
func TestMain(m *testing.M) {
	// The race detector otherwise waits a second as each command exits.
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	testscript.Main(m, map[string]func(){"clarkcant": func() { os.Exit(Main()) }})
}

// TestScripts gives each script a scratch home and a sandbox node of its own, named by
// CLARKCANT_URL and CLARKCANT_TOKEN; a script named older_* gets an older node.
// DEAD_URL is a local address where nothing listens.
func TestScripts(t *testing.T) {
	examples := must(filepath.Abs("../examples"))(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			node := newWatchedNode(sandbox.Options{Older: strings.Contains(env.WorkDir, "script-older_")})
			env.Defer(node.close)
			env.Values[nodeKey{}] = node
			home := filepath.Join(env.WorkDir, "home")
			env.Vars = append(env.Vars, node.variables(home)...)
			env.Vars = append(env.Vars, "DEAD_URL=unix://"+filepath.Join(os.TempDir(), "clarkcant-no-such-socket"), "EXAMPLES="+examples)
			return os.MkdirAll(home, 0o700)
		},
		Cmds: scriptCommands,
	})
}

type nodeKey struct{}

func withNode(run func(*testscript.TestScript, *watchedNode, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		run(ts, ts.Value(nodeKey{}).(*watchedNode), args)
	}
}

func number(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}

var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	// exits N command... runs the command and checks its exit status.
	"exits": func(ts *testscript.TestScript, _ bool, args []string) {
		status := 0
		if err := ts.Exec(args[1], args[2:]...); err != nil {
			exit, ok := errors.AsType[*exec.ExitError](err)
			if !ok {
				ts.Fatalf("%v", err)
			}
			status = exit.ExitCode()
		}
		if strconv.Itoa(status) != args[0] {
			ts.Fatalf("exit status %d, want %s", status, args[0])
		}
	},
	// capture NAME sets the variable to the last command's trimmed stdout.
	"capture": func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
	},
	// expand FILE replaces the variables in the file.
	"expand": func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
	},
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
}
