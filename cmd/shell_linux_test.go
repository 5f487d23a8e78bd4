package cmd

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"clarkcant/internal/sandbox"
)

// shellProcess is clarkcant against node, without the user's environment.
func shellProcess(tb testing.TB, node *watchedNode, program string, args ...string) *exec.Cmd {
	// Killing the process ends a wait for text that never comes.
	ctx, cancel := context.WithTimeout(tb.Context(), 2*time.Minute)
	tb.Cleanup(cancel)
	process := exec.CommandContext(ctx, program, args...)
	process.Env = append(node.variables(tb.TempDir()), "GORACE="+os.Getenv("GORACE"))
	return process
}

func startWatchedNode(tb testing.TB) *watchedNode {
	node := newWatchedNode(sandbox.Options{})
	tb.Cleanup(node.close)
	return node
}

func interrupt(t *testing.T, process *exec.Cmd, signal syscall.Signal) {
	t.Helper()
	mustSucceed(t, process.Process.Signal(signal))
	if err := process.Wait(); process.ProcessState.ExitCode() != 128+int(signal) {
		t.Errorf("after %v: %v", signal, err)
	}
}

// onTerminal starts process with a new terminal for its three streams, and returns what it shows.
func onTerminal(t testing.TB, process *exec.Cmd) *bufio.Reader {
	return bufio.NewReader(startOnTerminal(t, process))
}

// startOnTerminal returns the terminal's other side: its display and its keyboard.
func startOnTerminal(t testing.TB, process *exec.Cmd) *os.File {
	display, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Skip("no pseudo-terminals here:", err)
	}
	t.Cleanup(func() { display.Close() })
	mustSucceed(t, unix.IoctlSetPointerInt(int(display.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(display.Fd()), unix.TIOCGPTN)
	mustSucceed(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	mustSucceed(t, err)
	defer terminal.Close()
	process.Stdin, process.Stdout, process.Stderr = terminal, terminal, terminal
	mustSucceed(t, process.Start())
	return display
}

func awaitText(t *testing.T, from *bufio.Reader, want string) {
	t.Helper()
	for seen := ""; !strings.HasSuffix(seen, want); {
		r, _, err := from.ReadRune()
		if err != nil {
			t.Fatalf("%q never came in %q: %v", want, seen, err)
		}
		seen += string(r)
	}
}

// stall makes path send its headers and no more. The channel reports each request.
func (n *watchedNode) stall(path string) <-chan struct{} {
	reached := make(chan struct{}, 1)
	n.can(path, func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		reached <- struct{}{}
		<-r.Context().Done()
	})
	return reached
}

func TestInterruptStopsAReplyThatHasBegun(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		node := startWatchedNode(t)
		id := node.sandbox.Seed("", 0)
		process := shellProcess(t, node, "clarkcant", "ask", "-c", id, "slow 1h")
		stdout, _ := process.StdoutPipe()
		mustSucceed(t, process.Start())
		awaitText(t, bufio.NewReader(stdout), "Working on it")
		interrupt(t, process, signal)
		if requests := node.takeRequests(); !strings.Contains(requests, "POST /conversations/"+id+"/stop ") {
			t.Errorf("%v stopped nothing:\n%s", signal, requests)
		}
	}
}

func TestInterruptLeavesSomeoneElsesTurn(t *testing.T) {
	node := startWatchedNode(t)
	id := node.sandbox.Seed("", 0)
	node.sandbox.PersonSays(id, "slow 1h")
	process := shellProcess(t, node, "clarkcant", "ask", "-c", id, "hello")
	shown := onTerminal(t, process)
	for len(node.sandbox.Messages(id)) < 2 {
		time.Sleep(time.Millisecond)
	}
	awaitText(t, shown, "Clark is working")
	interrupt(t, process, syscall.SIGINT)
	awaitText(t, shown, "\r\x1b[Kclarkcant: nothing was stopped")
	if requests := node.takeRequests(); strings.Contains(requests, "/stop") {
		t.Errorf("a stop was sent:\n%s", requests)
	}
}

func TestInterruptEndsAWaitForStdin(t *testing.T) {
	process := shellProcess(t, startWatchedNode(t), "clarkcant", "ask")
	awaitText(t, onTerminal(t, process), "Ctrl-D")
	interrupt(t, process, syscall.SIGINT)
}

func TestCompletionGivesUpOnASilentNode(t *testing.T) {
	t.Parallel()
	node := startWatchedNode(t)
	node.stall("/mcp")
	offered, err := shellProcess(t, node, "clarkcant", "__complete", "call", "ask").Output()
	if err != nil || !strings.HasPrefix(string(offered), "ask_clark") {
		t.Errorf("got %q, %v", offered, err)
	}
}

func TestTerminalGetsNoEscapeFromTheNode(t *testing.T) {
	const trick = "\x1b]0;x\a\u009b"
	node := startWatchedNode(t)
	id := node.sandbox.Seed(trick, 0)
	node.can("/file", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		fmt.Fprint(w, trick)
	})
	node.can("/node", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, trick, http.StatusConflict) })
	for _, args := range [][]string{
		{"ask", "-c", id, "question text " + trick}, {"conversations"}, {"conversations", "--json"}, {"inbox"},
		{"read", id}, {"read", id, "--json"}, {"call", "read_conversation", "conversationId=" + id},
		{"answer", id, trick}, {"api", "GET", "/file"}, {"status"},
	} {
		process := shellProcess(t, node, "clarkcant", args...)
		process.Env = append(process.Env, "NO_COLOR=1")
		shown, _ := io.ReadAll(onTerminal(t, process)) // a closed terminal ends with EIO
		_ = process.Wait()                             // status is meant to fail
		text := strings.ReplaceAll(string(shown), "\r\x1b[K", "")
		if strings.ContainsAny(text, "\x1b\a\u009b") || !strings.Contains(text, `\u001b]0;x\u0007\u009b`) {
			t.Errorf("%q showed %q", args, shown)
		}
	}
	process := shellProcess(t, node, "clarkcant", "read", id)
	awaitText(t, onTerminal(t, process), "\x1b[32myou:\x1b[0m")
	mustSucceed(t, process.Wait())
}

func TestInterruptStopsTheReplyToACall(t *testing.T) {
	node := startWatchedNode(t)
	id := node.sandbox.Seed("", 0)
	process := shellProcess(t, node, "clarkcant", "call", "ask_clark", "conversationId="+id, "text=slow 1h")
	mustSucceed(t, process.Start())
	for node.sandbox.Running(id) == "" {
		time.Sleep(time.Millisecond)
	}
	interrupt(t, process, syscall.SIGINT)
	if running := node.sandbox.Running(id); running != "" {
		t.Errorf("%q is still running", running)
	}
}

func mustSucceed(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
