package harness

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"clarkcant/bridge"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

// Line is one line that the bridge wrote.
type Line struct {
	rpc.Message
	At time.Duration // since the session began
}

// Code returns an error answer's code, or 0.
func (l Line) Code() int {
	code, _ := strconv.Atoi(string(rawjson.ObjectOf(l.Error).Get("code")))
	return code
}

// Session is the client's end of a running bridge.
type Session struct {
	t     testing.TB
	stdin *io.PipeWriter
	lines chan Line
	ended chan error

	mu  sync.Mutex
	log strings.Builder
}

// Layer adds to a bridge before it runs, and says how to close that.
type Layer func(b *bridge.Bridge, client *transport.Client) (close func())

// Start runs b, completed with client and any layers, until its input is closed or the test ends.
func Start(t testing.TB, b bridge.Bridge, client *transport.Client, layers ...Layer) *Session {
	in, stdin := io.Pipe()
	stdout, out := io.Pipe()
	s := &Session{t: t, stdin: stdin, lines: make(chan Line, 1<<14), ended: make(chan error, 1)}
	inputClosed := make(chan struct{})
	client.InputClosed = inputClosed
	node := transport.NewMCP(client, tools.TraitsOf)
	b.Handler = node
	b.Log = s.note
	b.EndOfInput = func() { close(inputClosed) }
	b.Unreachable = client.Unreachable
	closers := []func(){}
	for _, layer := range layers {
		closers = append(closers, layer(&b, client))
	}

	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(func() { cancel(); stdin.Close() })
	go func() {
		err := b.Run(ctx, in, out)
		for _, closeLayer := range closers {
			closeLayer()
		}
		node.Close(ctx)
		client.Close()
		s.ended <- err
		out.Close()
	}()
	go s.collect(stdout)
	return s
}

func (s *Session) collect(stdout io.Reader) {
	defer close(s.lines)
	began := time.Now()
	for reader := bufio.NewReader(stdout); ; {
		text, err := reader.ReadBytes('\n')
		if err != nil {
			return
		}
		message, err := rpc.Parse(text)
		if err != nil || (text[0] != '[' && message.Problem() != "") {
			s.t.Errorf("stdout has a line that is not JSON-RPC: %.200q", text)
		}
		s.lines <- Line{message, time.Since(began)}
	}
}

func (s *Session) note(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log.WriteString(line + "\n")
}

// Log returns what the bridge has logged.
func (s *Session) Log() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

// Write writes text exactly.
func (s *Session) Write(text string) { _, _ = io.WriteString(s.stdin, text) }

// Send writes lines in one go.
func (s *Session) Send(lines ...string) { s.Write(strings.Join(lines, "\n") + "\n") }

// Next returns the next line, and fails the test if none comes.
func (s *Session) Next() Line {
	s.t.Helper()
	line, ok := s.NextWithin(24 * time.Hour)
	if !ok {
		s.t.Fatalf("no further line came; the log:\n%s", s.Log())
	}
	return line
}

// NextWithin returns the next line, if one comes in time.
func (s *Session) NextWithin(patience time.Duration) (Line, bool) {
	select {
	case line, ok := <-s.lines:
		return line, ok
	case <-time.After(patience):
		return Line{}, false
	}
}

// Finish closes the input, and returns the lines not yet taken and Run's error.
func (s *Session) Finish() ([]Line, error) {
	s.stdin.Close()
	var rest []Line
	for line := range s.lines {
		rest = append(rest, line)
	}
	return rest, <-s.ended
}

// Request composes a request without parameters.
func Request(id int, method string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q}`, id, method)
}

// Call composes a tool call from pairs of argument names and string values.
func Call(id int, tool string, pairs ...string) string {
	var arguments rawjson.Object
	for i := 0; i < len(pairs); i += 2 {
		arguments = arguments.With(pairs[i], rawjson.Quote(pairs[i+1]))
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, arguments.JSON())
}

// Cancel composes a notifications/cancelled.
func Cancel(id int, reason string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d,"reason":%q}}`, id, reason)
}

// Contains fails the test unless text holds every part.
func Contains[Text ~string | ~[]byte](t testing.TB, text Text, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(string(text), part) {
			t.Errorf("missing %q in:\n%.2000s", part, string(text))
		}
	}
}

// Equal fails the test unless got is want.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %.2000s\nwant %.2000s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

// Fake runs a subtest on the fake clock, which also fails it if a goroutine is left.
func Fake(t *testing.T, name string, test func(t *testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}
