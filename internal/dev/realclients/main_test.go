//go:build realclients && linux

package realclients

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const (
	// dirVariable names a folder that keeps the downloads from one run to the next.
	dirVariable = "REAL_CLIENTS_DIR"
	// offlineVariable marks the run inside the network namespace.
	offlineVariable = "REAL_CLIENTS_OFFLINE"
)

// programs holds the clients and our binary.
var programs = os.Getenv(dirVariable)

// TestMain downloads the clients, and then runs the tests with no network but loopback.
func TestMain(m *testing.M) {
	var err error
	if os.Getenv(offlineVariable) == "" {
		err = downloadAndRunOffline()
	} else if interfaces, _ := net.Interfaces(); len(interfaces) != 1 {
		err = fmt.Errorf("there is more network than loopback: %v", interfaces)
	} else {
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func downloadAndRunOffline() (err error) {
	if programs == "" {
		if programs, err = os.MkdirTemp("", "real-clients"); err != nil {
			return err
		}
		defer os.RemoveAll(programs)
	}
	if err := errors.Join(os.Setenv(dirVariable, programs), os.Setenv("PATH", searchPath())); err != nil {
		return err
	}
	conda := []string{"micromamba", "create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"}
	for _, download := range []struct {
		folder  string
		command []string
	}{
		{"node22", append(conda, "nodejs=22")},
		{"zed", append(conda, "zed")},
		{"code", append(conda, "code-server")},
		{"npm", []string{
			"npm", "install", "--no-audit", "--no-fund", "@anthropic-ai/claude-code", "@google/gemini-cli", "@openai/codex",
			"@github/copilot", "opencode-ai", "cline", "@continuedev/cli", "playwright-core",
		}},
	} {
		folder := filepath.Join(programs, download.folder)
		if _, missing := os.Stat(folder); missing == nil {
			continue
		}
		if err := show(append(download.command, "--prefix", folder)...); err != nil {
			return errors.Join(err, os.RemoveAll(folder))
		}
	}
	if err := show("go", "build", "-o", filepath.Join(programs, "bin", "clarkcant"), "clarkcant/cmd/clarkcant"); err != nil {
		return err
	}
	bundle := []string{"-binary", filepath.Join(programs, "bin", "clarkcant"), "-os", "linux", "-version", "0.0.0", "-out", filepath.Join(programs, "clarkcant.mcpb")}
	if err := show(append([]string{"go", "run", "clarkcant/internal/dev/mcpb"}, bundle...)...); err != nil {
		return err
	}
	// Its own process namespace ends whatever a client leaves running.
	unshare := []string{"env", offlineVariable + "=1", "unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"}
	return show(append(append(unshare, "sh", "-c", `ip link set lo up && "$@"`, "sh"), os.Args...)...)
}

func searchPath() string {
	path := os.Getenv("PATH")
	// npm makes no link for cline, whose name two of its packages claim.
	for _, dir := range []string{"npm/node_modules/cline/bin", "npm/node_modules/.bin", "node22/bin", "bin"} {
		path = filepath.Join(programs, dir) + ":" + path
	}
	return path
}

func show(words ...string) error {
	command := exec.Command(words[0], words[1:]...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	return command.Run()
}
