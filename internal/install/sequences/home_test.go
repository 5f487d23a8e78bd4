package sequences

import (
	"cmp"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"clarkcant/internal/dev/harness"

	"github.com/pelletier/go-toml/v2"
)

var clientFiles = map[string]string{"cursor": ".cursor/mcp.json", "codex": ".codex/config.toml", "kiro": ".kiro/settings/mcp.json"}

// pastedClient stands for the client that holds the last entry that install printed.
const pastedClient = "pasted"

// home is one person's machine.
type home struct {
	*testing.T
	random *rand.Rand
	dir    string
	// configHome and stateHome are this system's usual folders.
	configHome, stateHome string
	nodes                 []*node

	// configured is the node in config.toml, and exported the one in the shell's variables, if any.
	configured, exported *node
	variables            []string
	pasted               string
	entries              map[entryID]entry
	history              []string
}

func newHome(t *testing.T, seed uint64) *home {
	h := &home{T: t, random: rand.New(rand.NewPCG(seed, 24)), dir: t.TempDir(), nodes: startNodes(t)}
	switch runtime.GOOS {
	case "windows":
		h.configHome = h.path("AppData/Local")
		h.stateHome = h.configHome
	case "darwin":
		h.configHome = h.path("Library/Application Support")
		h.stateHome = h.configHome
	default:
		h.configHome = h.path(".config")
		h.stateHome = h.path(".local/state")
	}
	for _, file := range clientFiles {
		h.must(os.MkdirAll(filepath.Dir(h.path(file)), 0o700))
	}
	for _, n := range h.nodes {
		h.write(h.tokenFile(n), n.token())
		if n.usesTLS() {
			h.write(h.authority(), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: n.server.Certificate().Raw})))
		}
	}
	return h
}

func (h *home) path(name string) string  { return filepath.Join(h.dir, name) }
func (h *home) authority() string        { return h.path("ca.pem") }
func (h *home) tokenFile(n *node) string { return h.path(n.name + ".token") }

func (h *home) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *home) write(path, text string) {
	h.Helper()
	harness.WriteFile(h.T, path, text)
}

// read returns "" for a file that is missing.
func (h *home) read(path string) string {
	h.Helper()
	data, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		h.must(err)
	}
	return string(data)
}

// files returns what each file holds, except the lock.
func (h *home) files() map[string]string {
	files := map[string]string{}
	h.must(filepath.WalkDir(h.dir, func(path string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() && file.Name() != "install.lock" {
			files[path] = h.read(path)
		}
		return err
	}))
	return files
}

// storedNames lists the named nodes in an order that the servers' ports do not change.
func (h *home) storedNames() []string {
	var names []string
	files, _ := os.ReadDir(filepath.Join(h.stateHome, "clarkcant", "named-nodes"))
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), ".toml"); ok {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(h.withoutPorts(a), h.withoutPorts(b)) })
	return names
}

// withoutPorts puts each node's name in place of its port.
func (h *home) withoutPorts(text string) string {
	for _, n := range h.nodes {
		_, port, _ := net.SplitHostPort(n.server.Listener.Addr().String())
		text = strings.ReplaceAll(text, port, n.name)
	}
	return text
}

// outcome is how a run of the program ended.
type outcome struct {
	failed         bool
	stdout, stderr string
}

func (h *home) run(program string, args, variables []string, stdin string) outcome {
	command := exec.CommandContext(h.Context(), program, args...)
	command.Dir = h.dir
	command.Env = append([]string{
		"HOME=" + h.dir, "USERPROFILE=" + h.dir, "APPDATA=" + h.dir, "LOCALAPPDATA=" + h.dir,
		"XDG_CONFIG_HOME=" + h.configHome, "XDG_STATE_HOME=" + h.stateHome, "GORACE=atexit_sleep_ms=0",
	}, variables...)
	var stdout, stderr strings.Builder
	command.Stdin = strings.NewReader(stdin)
	command.Stdout = &stdout
	command.Stderr = &stderr
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		h.Error(err)
	}
	return outcome{failed: err != nil, stdout: stdout.String(), stderr: stderr.String()}
}

type entryID struct{ client, name string }

// entry is what a client's file says, and what came of starting it.
type entry struct {
	Command string
	Args    []string
	Env     map[string]string

	// reaches is the node that it sent a request to, if any, and tools is nil unless that worked.
	reaches *node
	tools   []string
}

func (e entry) works() bool { return e.tools != nil }

// node returns the value of its --node, or "".
func (e entry) node() string {
	if i := slices.Index(e.Args, "--node"); i >= 0 {
		return e.Args[i+1]
	}
	return ""
}

// tryEntries starts every entry, as its client would.
func (h *home) tryEntries() map[entryID]entry {
	texts := map[string]string{pastedClient: h.pasted}
	for client, file := range clientFiles {
		texts[client] = h.read(h.path(file))
	}
	entries := map[entryID]entry{}
	for client, text := range texts {
		if secret := secretPattern.FindString(text); secret != "" {
			h.Errorf("the file of %s holds %s", client, secret)
		}
		var file struct {
			Servers map[string]entry `json:"mcpServers" toml:"mcp_servers"`
		}
		if client == "codex" {
			h.must(toml.Unmarshal([]byte(text), &file))
		} else {
			h.must(json.Unmarshal([]byte(cmp.Or(text, "{}")), &file))
		}
		for name, e := range file.Servers {
			entries[entryID{client, name}] = h.try(e)
		}
	}
	return entries
}

func (h *home) try(e entry) entry {
	var variables []string
	for name, value := range e.Env {
		variables = append(variables, name+"="+value)
	}
	before := map[*node]int{}
	for _, n := range h.nodes {
		before[n], _ = n.received()
	}
	out := h.run(e.Command, e.Args, variables, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`+"\n")
	for _, n := range h.nodes {
		if requests, _ := n.received(); requests > before[n] {
			e.reaches = n
		}
	}
	var answer struct {
		Result struct{ Tools []struct{ Name string } }
	}
	_ = json.Unmarshal([]byte(out.stdout), &answer) // an entry that cannot start writes nothing
	for _, tool := range answer.Result.Tools {
		e.tools = append(e.tools, tool.Name)
	}
	return e
}
