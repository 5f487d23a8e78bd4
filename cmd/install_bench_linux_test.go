package cmd

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// BenchmarkSetup times install, doctor and uninstall as whole processes of the
// built program, on large client files:
//
//	go test ./cmd -run '^$' -bench Setup -benchtime 5x
func BenchmarkSetup(b *testing.B) {
	program, node := buildProgram(b), startWatchedNode(b)
	for _, client := range []struct {
		name, file, head, item, tail string
		kilobytes                    []int
	}{
		{
			"claude-code", ".claude.json", "{\n  \"projects\": {\n",
			"    \"/src/project-%d\": {\n      \"allowedTools\": [],\n      \"history\": [{\"display\": \"run the tests\", \"pasted\": {}}],\n      \"lastCost\": 0.25\n    },\n",
			"    \"/src\": {}\n  }\n}\n", []int{1000, 10_000},
		},
		{"codex", ".codex/config.toml", "model = \"m\"\n", "\n[projects.\"/src/project-%d\"]\ntrust_level = \"trusted\"\n", "", []int{25, 250}},
	} {
		for _, kilobytes := range client.kilobytes {
			b.Run(fmt.Sprintf("%s/%dKB", client.name, kilobytes), func(b *testing.B) {
				var text strings.Builder
				for i := 0; text.Len() < kilobytes*1000; i++ {
					fmt.Fprintf(&text, client.item, i)
				}
				home := b.TempDir()
				path := filepath.Join(home, client.file)
				mustSucceed(b, os.MkdirAll(filepath.Dir(path), 0o700))
				mustSucceed(b, os.WriteFile(path, []byte(client.head+text.String()+client.tail), 0o600))

				spent, peak := map[string]time.Duration{}, map[string]float64{}
				for b.Loop() {
					for _, args := range [][]string{{"install", client.name, "--url", node.URL}, {"doctor"}, {"uninstall", client.name}} {
						process := exec.CommandContext(b.Context(), program, args...)
						process.Env, process.Dir = node.variables(home), home
						start := time.Now()
						megabytes := peakUntilExit(b, process)
						spent[args[0]] += time.Since(start)
						peak[args[0]] = max(peak[args[0]], megabytes)
					}
				}
				b.ReportMetric(0, "ns/op")
				for command, total := range spent {
					b.ReportMetric(total.Seconds()*1000/float64(b.N), command+"-ms")
					b.ReportMetric(peak[command], command+"-peak-MB")
				}
			})
		}
	}
}

// peakUntilExit runs a process that writes too little to be held up by its pipe.
func peakUntilExit(b *testing.B, process *exec.Cmd) (megabytes float64) {
	mustSucceed(b, process.Start())
	ended := make(chan error)
	go func() { ended <- process.Wait() }()
	for {
		select {
		case err := <-ended:
			mustSucceed(b, err)
			return megabytes
		case <-time.After(2 * time.Millisecond):
			megabytes = max(megabytes, peakSoFar(b, process))
		}
	}
}
