//go:build realclients && linux

package realclients

import (
	"os"
	"path/filepath"
	"testing"
)

func TestZed(t *testing.T) {
	r := newTrial(t, greeting)
	r.write(".config/zed/settings.json", "// Offline.\n{\n  \"auto_update\": false,\n  \"session\": {\"trust_all_worktrees\": true},\n}\n")
	r.install("zed")
	r.start("ZED_ALLOW_ROOT=true", "ZED_ALLOW_EMULATED_GPU=1", "xvfb-run", "--auto-servernum", filepath.Join(programs, "zed/lib/zed/zed-editor"), r.project)
	r.waitFor(&r.toNode, `"tools/list"`)
	r.want(r.toNode.String(), `"Zed"`)
}

// TestVSCode follows install's next step in code-server, which is VS Code in a browser.
func TestVSCode(t *testing.T) {
	r := newTrial(t, greeting)
	r.install("vscode")
	const address = "127.0.0.1:8080" // in a network namespace of our own
	r.waitFor(r.start("PATH="+filepath.Join(programs, "code/bin")+":"+os.Getenv("PATH"), "code-server", "--auth", "none", "--bind-addr", address,
		"--disable-workspace-trust", "--disable-telemetry", "--disable-update-check", "--user-data-dir", filepath.Join(r.home, ".config/Code"), r.project), "HTTP server listening")
	script, err := filepath.Abs("testdata/start-server.cjs")
	r.must(err)
	browser := r.start("NODE_PATH="+filepath.Join(programs, "npm/node_modules"), "node", script, "http://"+address)
	r.waitFor(browser, "started")
	r.waitFor(&r.toNode, `"tools/list"`)
}
