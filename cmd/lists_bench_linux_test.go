package cmd

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

// BenchmarkShellLists times the commands that list things, at a usual size and far past the node's own limits:
//
//	go test ./cmd -run '^$' -bench ShellLists
func BenchmarkShellLists(b *testing.B) {
	program, node := buildProgram(b), startWatchedNode(b)
	measure := func(name string, args ...string) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				process := shellProcess(b, node, program, args...)
				process.Stdout = io.Discard
				mustSucceed(b, process.Run())
				node.takeRequests()
			}
		})
	}
	measureOnTerminal := func(name string, args ...string) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				process := shellProcess(b, node, program, args...)
				_, _ = io.Copy(io.Discard, onTerminal(b, process)) // a closed terminal ends with EIO
				mustSucceed(b, process.Wait())
				node.takeRequests()
			}
		})
	}
	serve := func(path, key, item string, count int) {
		items := make([]string, count)
		for i := range items {
			items[i] = fmt.Sprintf(item, i, "2030-01-31T09:00:00.000Z", strings.Repeat("a few [more] words ", 6))
		}
		body := fmt.Sprintf(`{%q:[%s]}`, key, strings.Join(items, ","))
		node.can(path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
	}

	measure("version", "version")
	for _, count := range []int{10, 1000, 10_000} {
		serve("/work", "work", `{"workId":"work_%d","state":"running","kind":"task","startedAt":%q,"title":%q}`, count)
		serve("/search/sessions", "results", `{"provenance":{"conversationId":"conv_%d","createdAt":%q},"snippet":%q}`, count)
		serve("/inbox", "notices", `{"noticeId":"notice_%d","severity":"info","createdAt":%q,"title":%q}`, count)
		measure(fmt.Sprint("work/", count), "work")
		measureOnTerminal(fmt.Sprint("work-table/", count), "work")
		measure(fmt.Sprint("search/", count), "search", "more")
		measure(fmt.Sprint("inbox/", count), "inbox")
		b.Run(fmt.Sprint("watch-first-look/", count), func(b *testing.B) {
			for b.Loop() {
				process := shellProcess(b, node, program, "inbox", "--watch", "--json")
				stdout, _ := process.StdoutPipe()
				mustSucceed(b, process.Start())
				for lines, left := bufio.NewScanner(stdout), count; left > 0 && lines.Scan(); {
					left--
				}
				stdout.Close()
				mustSucceed(b, process.Wait())
			}
		})
	}

	var ids []string
	for i := range 50 {
		ids = append(ids, fmt.Sprint("id_", i))
		for _, path := range []string{"/work/%s/cancel", "/inbox/notices/%s/actions/dismiss"} {
			node.can(fmt.Sprintf(path, ids[i]), func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"outcome":"done"}`) })
		}
		node.sandbox.Seed("Conversation", 1000)
		if len(ids) == 1 || len(ids) == 50 {
			measure(fmt.Sprint("work-stop/", len(ids)), append([]string{"work", "stop"}, ids...)...)
			measure(fmt.Sprint("dismiss/", len(ids)), append([]string{"inbox", "dismiss"}, ids...)...)
			measureOnTerminal(fmt.Sprint("conversations-labelled/", len(ids)), "conversations")
		}
	}
}
