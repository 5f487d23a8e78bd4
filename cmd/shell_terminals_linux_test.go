package cmd

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
)

// window is a shell in a terminal of its own.
type window struct {
	t        *testing.T
	keyboard *os.File
	display  *bufio.Reader
}

func openWindow(t *testing.T, node *watchedNode, home string) window {
	shell := shellProcess(t, node, "sh")
	shell.Env = append(shell.Env, append(node.variables(home), "PATH="+os.Getenv("PATH"), "TERM=dumb")...)
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	terminal := startOnTerminal(t, shell)
	t.Cleanup(func() { _ = shell.Wait() }) // the end of the test has killed it
	return window{t, terminal, bufio.NewReader(terminal)}
}

// run types a command, and checks its exit status and that it shows want.
func (w window) run(command string, status int, want string) {
	w.t.Helper()
	_, err := io.WriteString(w.keyboard, command+`; printf '\nstatus %d\n' $?`+"\n")
	mustSucceed(w.t, err)
	var shown, line string
	for !strings.HasPrefix(line, "status ") {
		line, err = w.display.ReadString('\n')
		mustSucceed(w.t, err)
		shown += line
	}
	_, output, _ := strings.Cut(shown, "$?")
	if strings.TrimSpace(line) != fmt.Sprint("status ", status) || !strings.Contains(output, want) {
		w.t.Fatalf("want status %d and %q from %s", status, want, shown)
	}
}

func TestEachTerminalAnswersItsOwnQuestion(t *testing.T) {
	node, home := startWatchedNode(t), t.TempDir()
	cron := func(args ...string) string {
		job := shellProcess(t, node, "clarkcant", args...)
		job.Env = append(job.Env, node.variables(home)...)
		job.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		output, err := job.CombinedOutput()
		mustSucceed(t, err)
		return string(output)
	}
	first, second := openWindow(t, node, home), openWindow(t, node, home)
	first.run("clarkcant ask question confirm First </dev/null >/dev/null 2>&1", 0, "")
	second.run("clarkcant ask question confirm Second", 0, "to answer")
	cron("ask", "question confirm Nightly")

	openWindow(t, node, home).run("clarkcant answer last yes", 0, `answering "Second"`)
	first.run("clarkcant answer last yes", 0, `answering "First"`)
	if output := cron("answer", "last", "no"); !strings.Contains(output, `answering "Nightly"`) {
		t.Error(output)
	}
	second.run("clarkcant ask --continue hello", 0, `continuing "question confirm Second"`)
}

func TestAnEmptyPipeAtATerminalSendsNothing(t *testing.T) {
	node := startWatchedNode(t)
	terminal := openWindow(t, node, t.TempDir())
	terminal.run("true | clarkcant ask Review this >/dev/null", 2, "pass -n")
	if requests := node.takeRequests(); requests != "" {
		t.Errorf("the node got:\n%s", requests)
	}
	terminal.run("true | clarkcant ask -n Review this", 0, "You said")
}
