package cmd

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkShell times the shell commands as whole processes of the built program:
//
//	go test ./cmd -run '^$' -bench Shell
func BenchmarkShell(b *testing.B) {
	program, node := buildProgram(b), startWatchedNode(b)
	measure := func(name string, args ...string) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				process := shellProcess(b, node, program, args...)
				process.Stdout = io.Discard
				mustSucceed(b, process.Run())
				node.takeRequests()
			}
			// A short output fits the pipe, so the process is gone before it can be looked at.
			if args[0] == "read" && !strings.HasSuffix(name, "/100") {
				b.ReportMetric(peakMegabytes(b, shellProcess(b, node, program, args...)), "peak-MB")
			}
		})
	}

	for _, messages := range []int{100, 10_000, 100_000} {
		id := node.sandbox.Seed("", messages)
		measure(fmt.Sprint("read/", messages), "read", id)
		measure(fmt.Sprint("read-json/", messages), "read", id, "--json")
		measure(fmt.Sprint("read-markdown/", messages), "read", id, "--markdown")
	}
	for _, deltas := range []int{10, 10_000, 100_000} {
		stream := strings.Repeat("event: delta\ndata: {\"text\":\"a few more words \"}\n\n", deltas) + "event: done\ndata: {\"resolution\":\"model\"}\n\n"
		id := node.sandbox.Seed("", 0)
		node.can("/conversations/"+id+"/messages/stream", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, stream) })
		measure(fmt.Sprint("ask/", deltas), "ask", "-c", id, "hello")
	}
	for _, size := range []int{1 << 10, 250 << 10, 24 << 20} {
		content := strings.Repeat("one line of a log\n", size/18)
		if size > 1<<20 {
			content = "\x89PNG\r\n\x1a\n" + content
		}
		file := filepath.Join(b.TempDir(), "file")
		mustSucceed(b, os.WriteFile(file, []byte(content), 0o600))
		measure(fmt.Sprint("ask-file/", size), "ask", "-f", file, "hello")
	}
	measure("call", "call", "node_status")
	measure("complete-tool", "__complete", "call", "")
	measure("complete-conversation", "__complete", "read", "")
}

func buildProgram(b *testing.B) string {
	program := filepath.Join(b.TempDir(), "clarkcant")
	build := exec.Command("go", "build", "-o", program, "./clarkcant")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	mustSucceed(b, build.Run())
	return program
}

// peakMegabytes runs process and watches its memory while it writes.
func peakMegabytes(b *testing.B, process *exec.Cmd) (megabytes float64) {
	stdout, _ := process.StdoutPipe()
	mustSucceed(b, process.Start())
	for buffer := make([]byte, 64<<10); ; {
		megabytes = max(megabytes, peakSoFar(b, process))
		if _, err := stdout.Read(buffer); err != nil {
			break
		}
	}
	mustSucceed(b, process.Wait())
	return megabytes
}

// peakSoFar reads a running process's peak in megabytes from /proc, because
// the figure that wait returns includes the parent's memory.
func peakSoFar(b *testing.B, process *exec.Cmd) float64 {
	var kilobytes float64
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Process.Pid))
	if _, peak, found := strings.Cut(string(status), "VmHWM:"); found {
		_, err := fmt.Sscan(peak, &kilobytes)
		mustSucceed(b, err)
	}
	return kilobytes / 1024
}
