//go:build soak && linux

package cmd

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/wire/rpc"
)

// usage returns a process's resident megabytes, their peak, and its open descriptors.
func (p *piped) usage(t *testing.T) (now, peak, descriptors int) {
	status := string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid)))(t))
	for name, to := range map[string]*int{"VmRSS:": &now, "VmHWM:": &peak} {
		_, rest, _ := strings.Cut(status, name)
		*to = must(strconv.Atoi(strings.Fields(rest)[0]))(t) * 1024 / 1e6
	}
	return now, peak, len(must(os.ReadDir(fmt.Sprintf("/proc/%d/fd", p.Process.Pid)))(t))
}

// restartable is a server that can drop every connection and come back on its port.
type restartable struct {
	t       *testing.T
	address string
	server  *http.Server
}

func serveRestartably(t *testing.T, node http.Handler) *restartable {
	r := &restartable{t: t, address: "127.0.0.1:0"}
	r.boot(node)
	t.Cleanup(func() { r.server.Close() })
	return r
}

func (r *restartable) boot(node http.Handler) {
	listener := must(net.Listen("tcp", r.address))(r.t)
	r.address, r.server = listener.Addr().String(), &http.Server{Handler: node}
	go r.server.Serve(listener) //nolint:errcheck // Close ends it
}

func (r *restartable) restart(whileDown func()) {
	r.server.Close()
	whileDown()
	time.Sleep(20 * time.Millisecond)
	r.boot(r.server.Handler)
}

func TestSoakMillionCalls(t *testing.T) {
	const calls, restarts = 1_000_000, 100
	delivered := make([]atomic.Int32, calls)
	node := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if m, err := rpc.Parse(body); err == nil {
			id, _ := strconv.Atoi(string(m.ID))
			delivered[id].Add(1)
			h.Answer(w, rpc.Success(m.ID, m.Raw))
		}
	})
	server := serveRestartably(t, node)
	p := startPiped(t, bridgeProcess(t, "http://"+server.address, "CLARKCANT_TOKEN=soak"))
	go func() {
		in := bufio.NewWriter(p.in)
		for id := range calls {
			fmt.Fprintln(in, h.Call(id, "ask_clark", "text", "hello", "conversationId", strconv.Itoa(id%1000)))
		}
		in.Flush()
	}()

	answered, codes := make([]bool, calls), map[int]int{}
	var memory, descriptors []int
	for count := range calls {
		if count%(calls/restarts) == calls/restarts/2 {
			now, _, open := p.usage(t)
			memory, descriptors = append(memory, now), append(descriptors, open)
			server.restart(func() {})
		}
		line := h.Line{Message: must(rpc.Parse(must(p.reader.ReadSlice('\n'))(t)))(t)}
		id := must(strconv.Atoi(string(line.ID)))(t)
		if times := delivered[id].Load(); answered[id] || (line.Code() == 0 && times == 0) || (line.Code() == rpc.NotSent && times > 0) {
			t.Fatalf("answered before: %v, delivered %d times: %s", answered[id], times, line.Raw)
		}
		answered[id] = true
		codes[line.Code()]++
	}
	for id := range delivered {
		if delivered[id].Load() > 1 {
			t.Errorf("call %d was delivered twice", id)
		}
	}
	t.Logf("answers by code: %v", codes)
	p.checkFlat(t, memory, descriptors)
}

// checkFlat checks that the samples did not grow over a run, and that the bridge has nothing more to say.
func (p *piped) checkFlat(t *testing.T, memory, descriptors []int) {
	time.Sleep(time.Second)
	_, peak, idle := p.usage(t)
	early, late := slices.Max(memory[:len(memory)/4]), slices.Max(memory[len(memory)*3/4:])
	t.Logf("MB in the first and last quarter: %d, %d; peak %d; descriptors: at most %d, %d once idle",
		early, late, peak, slices.Max(descriptors), idle)
	if late > early*5/4 || slices.Max(descriptors) > 256+16 || idle > 16 {
		t.Error("memory or descriptors grew")
	}
	p.in.Close()
	h.Equal(t, "further output", string(must(io.ReadAll(p.reader))(t)), "")
}

func TestSoakLimitsUnderAMemoryCap(t *testing.T) {
	block := strings.Repeat("x", 1<<20)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m, _ := rpc.Parse(body)
		if m.Method == rpc.Ping {
			h.Answer(w, rpc.Success(m.ID, []byte("{}")))
			return
		}
		w.Header().Set("Content-Type", m.Method)
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, block)
		}
	}))
	defer server.Close()
	for name, c := range map[string]struct{ head, repeated, tail, want string }{
		"a 1 GiB line":            {`{"id":1,"p":"`, block, `"}`, "16 MiB"},
		"a 1 GiB line, id last":   {`{"p":"`, block, `","id":1}`, "16 MiB"},
		"1 GiB over many lines":   {"{\"id\":1,\"p\":[\n", ` "` + block + "\",\n", " 0]\n}", "16 MiB"},
		"1 GiB of brackets":       {`{"id":1,"p":`, strings.Repeat("[", 1<<20), "", "16 MiB"},
		"an endless answer":       {h.Request(1, "application/json"), "", "", "64 MiB"},
		"an endless stream event": {h.Request(1, "text/event-stream"), "", "", "64 MiB"},
	} {
		command := bridgeProcess(t, server.URL, "CLARKCANT_TOKEN=soak-token")
		command.Args = []string{"sh", "-c", `ulimit -d 250000 && exec "$0" mcp`, command.Path}
		command.Path = "/bin/sh"
		p := startPiped(t, command)
		began := time.Now()
		go func() {
			fmt.Fprint(p.in, c.head)
			for range 1024 {
				fmt.Fprint(p.in, c.repeated)
			}
			fmt.Fprint(p.in, c.tail, "\n", h.Request(2, "ping"), "\n")
		}()
		var answers string
		var refusedAfter time.Duration
		for range 2 {
			line := must(p.reader.ReadString('\n'))(t)
			if answers += line; strings.Contains(line, c.want) {
				refusedAfter = time.Since(began)
			}
		}
		h.Contains(t, answers, `"id":1,"error"`, c.want, `"id":2,"result"`)
		_, peak, _ := p.usage(t)
		t.Logf("%s: refused after %v, peak %d MB", name, refusedAfter.Round(time.Millisecond), peak)
		p.in.Close()
		h.Equal(t, "exit status", p.status(), 1)
	}
}

// Node.js's own HTTP client gives up after 300 s without a response.
func TestSoakSilentReply(t *testing.T) {
	t.Parallel()
	node := sandbox.New(sandbox.Options{})
	server := must(sandbox.Serve(node, 0))(t)
	defer server.Close()
	p := startPiped(t, bridgeProcess(t, server.URL, "CLARKCANT_TOKEN="+node.Token()))
	h.Contains(t, p.exchange(h.Call(1, "ask_clark", "text", "slow 310s hello")), "You said")
	p.in.Close()
	h.Equal(t, "exit status", p.status(), 0)
}
