// The race detector multiplies a program's memory.
//go:build !race

package cmd

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/sandbox"
)

// peakWithLargeReplies asks for 40 replies of 2 MB at once, and returns the bridge's peak memory in KiB.
func peakWithLargeReplies(t *testing.T, env ...string) (peak int) {
	const replies, size = 40, 2_000_000
	node := sandbox.New(sandbox.Options{})
	server := must(sandbox.Serve(node, 0))(t)
	defer server.Close()
	command := bridgeProcess(t, server.URL, append(env, "CLARKCANT_TOKEN="+node.Token())...)
	stdin, stdout := must(command.StdinPipe())(t), must(command.StdoutPipe())(t)
	h.Equal(t, "start", command.Start(), nil)
	defer func() { stdin.Close(); _ = command.Wait() }()

	for id := range replies {
		_, _ = io.WriteString(stdin, h.Call(id, "ask_clark", "text", fmt.Sprint("slow 1s big ", size), "conversationId", node.Seed("", 0))+"\n")
	}
	lines := bufio.NewReader(stdout)
	for range replies {
		if line := must(lines.ReadBytes('\n'))(t); len(line) < 2*size {
			t.Fatalf("not a reply: %.500s", line)
		}
	}
	_, highest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid)))(t)), "VmHWM:")
	must(fmt.Sscan(highest, &peak))(t)
	return peak
}

func TestLargeRepliesDoNotPileUp(t *testing.T) {
	relay, assisted := peakWithLargeReplies(t), peakWithLargeReplies(t, "CLARKCANT_ANSWER_WITHIN=1h")
	if t.Logf("relay %d KiB, assist %d KiB", relay, assisted); max(relay, assisted) > 150_000_000>>10 {
		t.Error("the peak is over 150 MB")
	}
}
