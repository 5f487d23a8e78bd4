package cmd

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

func TestListsOnATerminal(t *testing.T) {
	node := startWatchedNode(t)
	fromApp, titled := node.sandbox.Seed("Conversation", 3), node.sandbox.Seed("Release notes", 1)
	mustSucceed(t, shellProcess(t, node, "clarkcant", "ask", "-c", titled, "question").Run())
	mustSucceed(t, shellProcess(t, node, "clarkcant", "api", "POST", "background-sessions", `{"conversationId":"`+titled+`","text":"slow 1h"}`).Run())
	const when = `(today|yesterday) \d\d:\d\d`
	for line, want := range map[string]string{
		"conversations":  `^ID +UPDATED +TITLE\n` + titled + `  ` + when + ` +Release notes\n` + fromApp + `  ` + when + ` +message 1\n$`,
		"inbox":          `(?s:.*)  notice_welcome .*\n    ` + when + `(?s:.*)\[question\] Which colour\?\n    ` + when + ` in ` + titled + `\n.*\n    to answer: clarkcant answer question_1 <answer>\n$`,
		"work":           `^ID +STATE +KIND +STARTED +TITLE\n\w+  running  background  ` + when + `  slow 1h\n$`,
		"search message": `^message 1\n` + fromApp + `  ` + when + `\n  \[message\] 2\n  clarkcant read ` + fromApp + ` --message msg_2\n$`,
	} {
		process := shellProcess(t, node, "clarkcant", strings.Fields(line)...)
		process.Env = append(process.Env, "NO_COLOR=1")
		shown, _ := io.ReadAll(onTerminal(t, process)) // a closed terminal ends with EIO
		mustSucceed(t, process.Wait())
		if text := strings.ReplaceAll(string(shown), "\r\n", "\n"); !regexp.MustCompile(want).MatchString(text) {
			t.Errorf("%s showed\n%s\nwant %s", line, text, want)
		}
	}
}

func TestWatchOutlivesAnOutage(t *testing.T) {
	node := startWatchedNode(t)
	show := func(notice string) {
		node.can("/inbox", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, "{\"notices\":[{\n\"noticeId\":%q}]}", notice)
		})
	}
	show("before")
	process := shellProcess(t, node, "clarkcant", "inbox", "--watch", "--json")
	stdout, _ := process.StdoutPipe()
	stderr, _ := process.StderrPipe()
	mustSucceed(t, process.Start())
	lines, notes := bufio.NewReader(stdout), bufio.NewReader(stderr)
	awaitText(t, lines, `{"notice":{"noticeId":"before"}}`+"\n")
	node.can("/inbox", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	awaitText(t, notes, "still trying")
	show("after")
	awaitText(t, notes, "the node is back")
	awaitText(t, lines, `{"notice":{"noticeId":"after"}}`+"\n")
	interrupt(t, process, syscall.SIGINT)
}

func TestAReaderThatLeavesIsNoError(t *testing.T) {
	node := startWatchedNode(t)
	for _, args := range [][]string{{"inbox", "--watch"}, {"read", node.sandbox.Seed("", 20_000)}} {
		process := shellProcess(t, node, "clarkcant", args...)
		var said strings.Builder
		process.Stderr = &said
		stdout, _ := process.StdoutPipe()
		mustSucceed(t, process.Start())
		awaitText(t, bufio.NewReader(stdout), "\n")
		stdout.Close()
		if err := process.Wait(); err != nil || said.Len() > 0 {
			t.Errorf("%q: %v: %s", args, err, &said)
		}
	}
}

func TestTimeoutEndsAWriteToAFullPipe(t *testing.T) {
	t.Parallel()
	node := startWatchedNode(t)
	node.can("/file", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		_, _ = w.Write(make([]byte, 4<<20))
	})
	process := shellProcess(t, node, "clarkcant", "api", "GET", "file", "--timeout", "1s")
	_, _ = process.StdoutPipe() // never read
	if err := process.Run(); process.ProcessState.ExitCode() != exitTimeout {
		t.Error(err)
	}
}
