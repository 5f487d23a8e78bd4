package cmd

import (
	"bufio"
	"encoding/base64"
	"io"
	"os"
	"os/exec"
	"path/filepath"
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

func newChat(t *testing.T) *chatTerminal {
	t.Parallel()
	c := &chatTerminal{t: t, node: startWatchedNode(t)}
	c.id = c.node.sandbox.Seed("", 0)
	return c
}

func (c *chatTerminal) start(variables ...string) {
	c.process = shellProcess(c.t, c.node, "clarkcant", "chat", c.id)
	c.process.Env = append(append(c.process.Env, "NO_COLOR=1"), variables...)
	c.terminal = startOnTerminal(c.t, c.process)
	c.shown = bufio.NewReader(c.terminal)
}

func startChat(t *testing.T) *chatTerminal {
	c := newChat(t)
	c.start()
	c.press("", ready)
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
	c.press("", "to resume: clarkcant chat "+c.id)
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
	// ready is an empty prompt, with the cursor after it.
	ready, readyToAnswer = "\r> \x1b[3G", "\ranswer> \x1b[9G"
	replied              = "scripted."
	// Lines that arrive together are one paste, unless a key such as keyRight is between them.
	keyUp, keyRight = "\x1b[A", "\x1b[C"
)

func TestChatRecallsTheConversationsMessages(t *testing.T) {
	c := newChat(t)
	mustSucceed(t, shellProcess(t, c.node, "clarkcant", "ask", "-c", c.id, "xin chào").Run())
	c.start()
	c.press("", ready)
	c.press("\x03", "Ctrl-D leaves", ready)
	c.press(keyUp+"\x1b[13;2ubạn\r", replied, ready)
	c.press("/exit\r")
	c.end(0, "xin chào", "xin chào\nbạn")
}

func TestChatTakesAPasteAsOneMessage(t *testing.T) {
	c := startChat(t)
	long := strings.Repeat("a line\tof a log ~\r", 500)
	go func() { _, _ = io.WriteString(c.terminal, "see \x1b[200~"+long+"\x1b[201~end\r") }()
	c.press("", "> see [text 1: 500 lines]end\r\n", replied, ready)
	c.press("\x04")
	c.end(0, "see "+strings.ReplaceAll(long, "\r", "\n")+"end")
}

func TestChatStopsAReplyAndStays(t *testing.T) {
	c := startChat(t)
	c.press("slow 1h\r", "Working on")
	c.press("typed ahead\x03", "stopped the reply", "typed ahead")
	if running := c.node.sandbox.Running(c.id); running != "" {
		t.Errorf("%q is still running", running)
	}
	c.press("\r", replied, ready)
	c.press("slow 2h\r", "Working on")
	mustSucceed(t, c.process.Process.Signal(syscall.SIGTERM))
	c.press("", "stopped the reply")
	c.end(143, "slow 1h", "typed ahead", "slow 2h")
}

func TestChatStopsAReplyWithEscAndOnAnyLayout(t *testing.T) {
	c := startChat(t)
	var said []string
	for _, key := range []string{"\x1b", "\x1b[27u", "\x1b[27;5;1089~", "\x1b[1089::99;5u"} {
		c.press("slow 1h\r", "Working on")
		c.press("\a"+key, "stopped the reply", ready) // Ctrl-G does nothing meanwhile
		said = append(said, "slow 1h")
	}
	c.press("a\x1b[27;5;1086~b\r", replied, ready)
	c.press("\x1b[27;5;1074~")
	c.end(0, append(said, "a\nb")...)
}

func TestChatOpensTheDraftInAnEditor(t *testing.T) {
	c := newChat(t)
	editor := filepath.Join(t.TempDir(), "my editor")
	const script = `printf 'editing %s: ' "$(cat "$1")"; read -r more; [ "$more" != fail ] && echo "$more" >> "$1"`
	mustSucceed(t, os.WriteFile(editor, []byte(script), 0o600))
	c.start(`EDITOR=sh "`+editor+`"`, "PATH="+os.Getenv("PATH"))
	c.press("", ready)
	c.press("one\a", "editing one: ")
	c.press("fail\r", "> one", "the draft is unchanged")
	c.press("\a", "editing one: ")
	c.press("+two\r", "> one+two")
	c.press("\r", replied, ready)
	c.press("\x04")
	c.end(0, "one+two")
}

func TestChatCopiesTheReplyThroughTheTerminal(t *testing.T) {
	c := startChat(t)
	const reply = "**ế** `a`\n\t2*3"
	c.node.sandbox.HostSays(c.id, reply)
	c.press("/copy\r", "\x1b]52;c;"+base64.StdEncoding.EncodeToString([]byte(reply))+"\a", ready)
	c.press("\x04")
	c.end(0)
}

func TestChatGoesBackToAConversationThatIsPicked(t *testing.T) {
	c := startChat(t)
	const picking = "\rnumber> \x1b[9G"
	c.id = c.node.sandbox.Seed("Release notes", 0)
	c.press("/resume\r", "Release notes", picking)
	c.press("\r", ready)
	c.press("/resume\r", picking)
	c.press("2\r", "is not on the list", picking)
	c.press("1\r", `continuing "Release notes"`, ready)
	c.node.sandbox.HostSays(c.id, "a result")
	c.press("", "a result", ready)
	c.press("/work\r", "nothing is running\r\n", ready)
	c.press("1\r", replied, ready)
	c.press("\x04")
	c.end(0, "1")
}

func TestChatAnswersInPlaceAndPrintsAboveThePrompt(t *testing.T) {
	c := startChat(t)
	c.press("question\r", "3. Sky blue", readyToAnswer)
	c.press("7\r", "unknown option", readyToAnswer)
	c.press("2\r", replied, ready)
	c.press("half a ", "> half a")
	c.node.sandbox.HostSays(c.id, "a result \x1b[2J")
	c.press("", "a result \\u001b[2J", "> half a")
	c.press("line\r", replied, ready)
	c.press("\x04")
	c.end(0, "question", "My answer: Green", "half a line")
}

func TestChatHoldsBackWhatWasTypedAheadOfAQuestion(t *testing.T) {
	c := startChat(t)
	c.press("question confirm\r"+keyRight+"ok\r"+keyRight+"\r"+keyRight+"ye", `"ok" was not sent`, "> ye")
	c.press("s\r", `"yes" was not sent`, readyToAnswer)
	c.press("no\r", replied, ready)
	c.press("\x04")
	c.end(0, "question confirm", "My answer: no")
}

func TestChatHoldsBackADraftThatAQuestionInterrupts(t *testing.T) {
	c := startChat(t)
	c.press("ok", "> ok")
	c.node.sandbox.PersonSays(c.id, "question confirm")
	c.press("", "Shall I go ahead?", "\r> ok")
	c.press("\r", `"ok" was not sent`, readyToAnswer)
	c.press(keyUp+"\r", replied, ready)
	c.press("\x04")
	c.end(0, "question confirm", "My answer: yes")
}

func TestChatOnADumbTerminalHoldsBackToo(t *testing.T) {
	c := newChat(t)
	c.start("TERM=dumb")
	c.press("question confirm\ny\nok\nye", `"y" was not sent`, `"ok" was not sent`)
	c.press("s\n", `"yes" was not sent`)
	c.press("no\n", replied)
	c.press("\x04")
	c.end(0, "question confirm", "My answer: no")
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

func TestInstallIgnoresAYesTypedAhead(t *testing.T) {
	c, home := newChat(t), t.TempDir()
	mustSucceed(t, os.Mkdir(filepath.Join(home, ".gemini"), 0o700))
	program, err := exec.LookPath("clarkcant")
	mustSucceed(t, err)
	// The shell takes the first line, so the second is waiting when install starts.
	c.process = shellProcess(t, c.node, "sh", "-c", `read line; exec "$0" install`, program)
	c.process.Env = append(c.process.Env, c.node.variables(home)...)
	c.terminal = startOnTerminal(t, c.process)
	c.shown = bufio.NewReader(c.terminal)
	c.press("\ny\n", "[y/N] ")
	c.press("n\n", "nothing was changed")
	mustSucceed(t, c.process.Wait())
}
