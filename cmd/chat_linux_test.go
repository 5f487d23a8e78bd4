package cmd

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"clarkcant/internal/node/timeline"
)

// chatTerminal is chat on a real pseudo-terminal.
type chatTerminal struct {
	t        *testing.T
	node     *watchedNode
	id       string
	process  *exec.Cmd
	terminal *os.File
	shown    *bufio.Reader
}

func startChat(t *testing.T) *chatTerminal {
	t.Parallel()
	c := &chatTerminal{t: t, node: startWatchedNode(t)}
	c.id = c.node.sandbox.Seed("", 0)
	c.process = shellProcess(t, c.node, "clarkcant", "chat", c.id)
	c.process.Env = append(c.process.Env, "NO_COLOR=1")
	c.terminal = startOnTerminal(t, c.process)
	c.shown = bufio.NewReader(c.terminal)
	awaitText(t, c.shown, "> ")
	return c
}

// press types keys, and waits for each text in turn.
func (c *chatTerminal) press(keys string, want ...string) {
	c.t.Helper()
	_, err := io.WriteString(c.terminal, keys)
	mustSucceed(c.t, err)
	for _, text := range want {
		awaitText(c.t, c.shown, text)
	}
}

// end checks the exit status, that the terminal is as it was, and all that was sent.
func (c *chatTerminal) end(status int, said ...string) {
	c.t.Helper()
	c.press("", "to resume: clarkcant chat "+c.id, "\x1b[?2004l")
	if err := c.process.Wait(); c.process.ProcessState.ExitCode() != status {
		c.t.Errorf("chat ended with %v", err)
	}
	modes, err := unix.IoctlGetTermios(int(c.terminal.Fd()), unix.TCGETS)
	if mustSucceed(c.t, err); modes.Lflag&unix.ECHO == 0 {
		c.t.Error("the terminal was left raw")
	}
	var stored []string
	for _, message := range c.node.sandbox.Messages(c.id) {
		if message.Role == timeline.User && !message.ByHost() {
			stored = append(stored, message.Text())
		}
	}
	if got, want := strings.Join(stored, "|"), strings.Join(said, "|"); got != want {
		c.t.Errorf("sent %q, want %q", got, want)
	}
}

const (
	keyLeft, keyUp, keyHome, keyF5 = "\x1b[D", "\x1b[A", "\x1b[1~", "\x1b[15~"
	replyEnd                       = "scripted.\r\n\r\n"
)

func TestChatEditsAndRecalls(t *testing.T) {
	c := startChat(t)
	c.press("chào 世界😀"+keyLeft+keyLeft+"\x7f"+keyF5+keyHome+"xin \r", replyEnd)
	c.press("thrown away\x03", "Ctrl-D leaves")
	c.press(keyUp+" vie\u0323\u0302t", "vie\u0323\u0302t")
	c.press("\x1b\rtwo\n", replyEnd)
	c.press("\x04")
	c.end(0, "xin chào 界😀", "xin chào 界😀 vie\u0323\u0302t\ntwo")
}

func TestChatTakesAPasteAsOneMessage(t *testing.T) {
	c := startChat(t)
	long := strings.Repeat("a line of a log ~\r", 500)
	go func() { _, _ = io.WriteString(c.terminal, "see \x1b[200~"+long+"\x1b[201~end\r") }()
	c.press("", replyEnd)
	c.press("not marked\r\tby the terminal\r", replyEnd)
	c.press("\x04")
	c.end(0, "see "+strings.ReplaceAll(long, "\r", "\n")+"end", "not marked\n\tby the terminal")
}

func TestChatStopsAReplyAndStays(t *testing.T) {
	c := startChat(t)
	c.press("slow 1h\r", "Working on it")
	c.press("typed ahead\x03", "stopped the reply", "typed ahead")
	if running := c.node.sandbox.Running(c.id); running != "" {
		t.Errorf("%q is still running", running)
	}
	c.press("\r", replyEnd)
	c.press("slow 2h\r", "Working on it")
	mustSucceed(t, c.process.Process.Signal(syscall.SIGTERM))
	c.press("", "stopped the reply")
	c.end(143, "slow 1h", "typed ahead", "slow 2h")
}

func TestChatAnswersInPlaceAndPrintsAboveThePrompt(t *testing.T) {
	c := startChat(t)
	c.press("question\r", "  3. Sky blue\r\n", "answer> ")
	c.press("7\r", "unknown option", "answer> ")
	c.press("2\r", replyEnd)
	c.press("half a ", "half a ")
	c.node.sandbox.HostSays(c.id, "a result \x1b[2J")
	c.press("", "\r\x1b[K", "clark: a result \\u001b[2J\r\n", "half a ")
	c.press("line\r", replyEnd)
	c.press("\x04")
	c.end(0, "question", "My answer: Green", "half a line")
}

func TestReadOnATerminalHasTimesAndNoBookkeeping(t *testing.T) {
	node := startWatchedNode(t)
	id := node.sandbox.Seed("", 0)
	mustSucceed(t, shellProcess(t, node, "clarkcant", "ask", "-c", id, "hello").Run())
	process := shellProcess(t, node, "clarkcant", "read", id)
	process.Env = append(process.Env, "NO_COLOR=1")
	shown, _ := io.ReadAll(onTerminal(t, process)) // a closed terminal ends with EIO
	mustSucceed(t, process.Wait())
	if !regexp.MustCompile(`^\w+day \d+ \w+ \d{4}\r\n\d\d:\d\d you: hello\r\n\r\n\d\d:\d\d clark: You said.*\n.*scripted.\r\n$`).Match(shown) {
		t.Errorf("got %q", shown)
	}
}

func TestAskSaysWhatItWaitsFor(t *testing.T) {
	t.Parallel()
	node := startWatchedNode(t)
	process := shellProcess(t, node, "clarkcant", "ask", "review")
	stdin, _ := process.StdinPipe()
	stderr, _ := process.StderrPipe()
	mustSucceed(t, process.Start())
	awaitText(t, bufio.NewReader(stderr), "on stdin\nIf nothing is to come, pass -n\n")
	_, _ = io.WriteString(stdin, "late")
	stdin.Close()
	if mustSucceed(t, process.Wait()); !strings.Contains(node.takeRequests(), `{"text":"review\n\nlate"}`) {
		t.Error("what came late was not sent")
	}

	// A terminal is not read when there are words, nor when -c was given them.
	for status, args := range map[int][]string{0: {"ask", "hello"}, 2: {"ask", "-c", "thanks"}} {
		process := shellProcess(t, node, "clarkcant", args...)
		shown, _ := io.ReadAll(onTerminal(t, process))
		if _ = process.Wait(); process.ProcessState.ExitCode() != status {
			t.Errorf("%q: %s", args, shown)
		}
	}
}

func TestChatTakesTabsInALongPaste(t *testing.T) {
	c := startChat(t)
	long := strings.Repeat("a line of code\r", 2500) + "x\ty\tz"
	go func() { _, _ = io.WriteString(c.terminal, "\x1b[200~"+long+"\x1b[201~\r") }()
	c.press("", "Attached: ", "\r\n\r\n")
	c.press("a\tb\r", replyEnd)
	c.press("\x12a\r", "> a b")
	c.press("\r", replyEnd)
	if sent := c.node.takeRequests(); strings.Count(sent, `{"text":"a\tb"}`) != 2 {
		t.Errorf("sent %.2000s", sent)
	}
	c.press("\x04", "to resume")
	mustSucceed(t, c.process.Wait())
}
