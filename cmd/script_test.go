package cmd

import (
	"errors"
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
// CLARKCANT_URL and CLARKCANT_TOKEN. DEAD_URL is a local address where nothing listens.
func TestScripts(t *testing.T) {
	examples, err := filepath.Abs("../examples")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			node := sandbox.New(sandbox.Options{})
			server, err := sandbox.Serve(node, 0)
			if err != nil {
				return err
			}
			env.Defer(server.Close)
			env.Values[nodeKey{}] = node
			home := filepath.Join(env.WorkDir, "home")
			env.Vars = append(env.Vars, "HOME="+home, "CLARKCANT_URL="+server.URL, "CLARKCANT_TOKEN="+node.Token(),
				"DEAD_URL=unix://"+filepath.Join(os.TempDir(), "clarkcant-no-such-socket"), "EXAMPLES="+examples)
			return os.MkdirAll(home, 0o700)
		},
		Cmds: scriptCommands,
	})
}

// nodeKey finds a script's *sandbox.Node among its values.
type nodeKey struct{}

// scriptCommands can be added to from other test files.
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
}
