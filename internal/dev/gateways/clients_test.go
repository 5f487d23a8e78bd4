//go:build gateways && unix

package gateways

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
)

var program string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "gateways")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	program = filepath.Join(dir, "clarkcant")
	if output, err := exec.Command("go", "build", "-o", program, "clarkcant/cmd/clarkcant").CombinedOutput(); err != nil {
		panic(string(output))
	}
	m.Run()
}

func (s *site) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(s.Context(), 4*time.Minute)
	s.Cleanup(cancel)
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = s.dir
	command.Env = append(s.scratchHome(), "CLARKCANT_URL="+s.url, "CLARKCANT_TOKEN="+s.node.Token(), "CLARKCANT_CA_FILE="+filepath.Join(s.dir, "cert.pem"))
	return command
}

// shell runs a command, checks its exit status, and returns all that it printed.
func (s *site) shell(status int, args ...string) string {
	s.Helper()
	command := s.command(args...)
	output, _ := command.CombinedOutput()
	if got := command.ProcessState.ExitCode(); got != status {
		s.Errorf("%q: exit status %d, want %d:\n%.2000s", args, got, status, output)
	}
	return string(output)
}

// bridge is a running `clarkcant mcp`.
type bridge struct {
	in     io.Writer
	out    *bufio.Reader
	lastID int
}

func (s *site) startBridge(flags ...string) *bridge {
	command := s.command(append([]string{"mcp"}, flags...)...)
	command.Stderr = s.Output()
	b := &bridge{in: must(command.StdinPipe())(s.T), out: bufio.NewReader(must(command.StdoutPipe())(s.T))}
	if err := command.Start(); err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = command.Wait() }) // the test's context has ended it
	fmt.Fprintln(b.in, `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)
	h.Contains(s.T, b.next(), `"serverInfo"`)
	return b
}

func (b *bridge) send(tool string, arguments ...string) {
	b.lastID++
	fmt.Fprintln(b.in, h.Call(b.lastID, tool, arguments...))
}

// next returns the next answer, passing over notifications.
func (b *bridge) next() string {
	for {
		if line, err := b.out.ReadString('\n'); err != nil || !strings.Contains(line, `"method":"notifications/`) {
			return line
		}
	}
}

func (b *bridge) call(tool string, arguments ...string) string {
	b.send(tool, arguments...)
	return b.next()
}

// asker sends a message in one of the three ways that there are, and returns what its user sees.
type asker func(conversation, text string) string

func (s *site) askers() map[string]asker {
	through := func(b *bridge) asker {
		return func(conversation, text string) string {
			if conversation == "" {
				return b.call("ask_clark", "text", text)
			}
			return b.call("ask_clark", "conversationId", conversation, "text", text)
		}
	}
	return map[string]asker{
		"relay":  through(s.startBridge("--assist=off")),
		"assist": through(s.startBridge("--assist=on")),
		"shell": func(conversation, text string) string {
			if conversation == "" {
				return s.shell(0, "ask", text)
			}
			return s.shell(0, "ask", "-c", conversation, text)
		},
	}
}

// storedOnce checks that the node has exactly one message with this text, in all its conversations.
func (s *site) storedOnce(text string) {
	s.Helper()
	times := 0
	for _, conversation := range s.node.ConversationIDs() {
		for _, message := range s.node.Messages(conversation) {
			if message.Role == "user" && message.Text() == text {
				times++
			}
		}
	}
	h.Equal(s.T, "times that the node got "+text, times, 1)
}
