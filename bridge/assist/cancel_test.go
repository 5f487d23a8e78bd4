package assist_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"clarkcant/bridge"
	"clarkcant/bridge/assist"
	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

const (
	codex = "codex-mcp-client"
	// codexReason is what Codex says for Esc, for its time-out and when it closes.
	codexReason = "MCP request cancelled by caller"
)

// withEntry runs a test as a client that takes forms, and whose entry passes that limit, or none for zero.
func withEntry(t *testing.T, name, clientName string, limit time.Duration, test func(t *testing.T, r *rig)) {
	h.Fake(t, name, func(t *testing.T) {
		r := newRig(t, sandbox.Options{})
		r.Session = h.Start(t, r.bridge, r.node.Client(), func(b *bridge.Bridge, link *transport.Client) func() {
			return assist.Attach(b, link, assist.Options{Limit: limit}).Close
		})
		r.Send(helloFrom(clientName))
		r.Next()
		test(t, r)
	})
}

func helloFrom(clientName string) string {
	return `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"capabilities":{"elicitation":{}},"clientInfo":{"name":"` + clientName + `"}}}`
}

// cancelAfter cancels the latest call after a while, and reports whether Clark was then stopped.
func (r *rig) cancelAfter(wait time.Duration, reason string) (stopped bool) {
	before := len(r.node.Posts("stop_reply"))
	time.Sleep(wait)
	r.Send(h.Cancel(r.lastID, reason))
	time.Sleep(time.Second)
	return len(r.node.Posts("stop_reply")) > before
}

// limitNow is how long a reply of an hour is waited for.
func (r *rig) limitNow() time.Duration {
	began := time.Now()
	r.ask("", "slow 1h how long")
	return time.Since(began).Truncate(100 * time.Millisecond)
}

func TestOnlyAPersonsCancellationStopsClark(t *testing.T) {
	const odd, round, hour = 7300 * time.Millisecond, 10 * time.Second, time.Hour
	for _, c := range []struct {
		client, reason string
		entry, after   time.Duration
		stops          bool
	}{
		{"claude-ai", "User requested cancellation", 0, round, true},
		{"claude-ai", "McpError: MCP error -32001: Request timed out", 0, odd, false},
		{"claude-ai", "TimeoutError: The operation was aborted due to timeout", 0, odd, false},
		{"claude-ai", "Connection closed", 0, odd, false},
		{"claude-code", "AbortError: user-cancel", 0, round, true},
		{"claude-code", "", 0, round, true},
		{"goose-cli", "operation cancelled", 0, round, true},
		{"goose-cli", "timed out", hour, odd, false},
		{"Visual Studio Code", "", 0, round, true},
		{"Zed", "", 0, round, false},
		{codex, codexReason, 0, odd, true},
		{codex, codexReason, 0, 20 * time.Millisecond, true},
		{codex, codexReason, 0, 7 * time.Second, true},
		{codex, codexReason, 0, 15 * time.Second, true},
		{codex, codexReason, 0, round + 100*time.Millisecond, false},
		{codex, codexReason, 0, time.Minute - 3*time.Millisecond, false},
		{codex, codexReason, hour, round, true},
		{codex, codexReason, hour, time.Minute, true},
	} {
		for _, through := range []string{"ask_clark", "wait_for_reply"} {
			withEntry(t, fmt.Sprint(through, c), c.client, c.entry, func(t *testing.T, r *rig) {
				conversation := r.practice.Seed("", 2)
				r.begin("ask_clark", "text", "slow 80s hi", "conversationId", conversation)
				if through == "wait_for_reply" {
					r.cancelAfter(time.Second, "window closed")
					r.begin(through, "conversationId", conversation)
				}
				h.Equal(t, "stopped", r.cancelAfter(c.after, c.reason), c.stops)
				time.Sleep(2 * time.Minute)
				got := r.wait(conversation).reading("Clark's reply")
				h.Equal(t, "incomplete", strings.Contains(got.text, "so it is incomplete"), c.stops)
			})
		}
	}

	// Codex's timer pauses while a form is open.
	const inForm = 1400 * time.Millisecond
	for afterForm, stops := range map[time.Duration]bool{time.Minute: false, time.Minute - inForm: true} {
		withEntry(t, fmt.Sprint(afterForm, " after a form"), codex, 0, func(t *testing.T, r *rig) {
			request := r.form("question text Which?")
			time.Sleep(inForm)
			r.respond(request, `"result":{"action":"accept","content":{"answer":"slow 1h teal"}}`)
			h.Equal(t, "stopped", r.cancelAfter(afterForm, codexReason), stops)
		})
	}
}

func TestWhatCancellationsTeachOfTheLimit(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		client, reason string
		entry          time.Duration
		after          []time.Duration
		limit          time.Duration
	}{
		"a time-out that says so":        {"claude-code", "Request timed out", 0, []time.Duration{20 * s}, 15 * s},
		"one below the entry's limit":    {"goose-cli", "timed out", 50 * time.Minute, []time.Duration{300 * s}, 225 * s},
		"one of five seconds":            {"claude-ai", "Request timed out", 0, []time.Duration{5*s - time.Millisecond}, 3700 * time.Millisecond},
		"ones too short to be a setting": {"claude-ai", "Request timed out", 0, []time.Duration{s, s, 3 * s}, 45 * s},
		"Codex, once":                    {codex, codexReason, 0, []time.Duration{60 * s}, 270 * s},
		"Codex, at different times":      {codex, codexReason, 0, []time.Duration{60 * s, 20 * s}, 270 * s},
		"Codex, twice at the same time":  {codex, codexReason, 0, []time.Duration{60 * s, 7 * s, 60*s + 20*time.Millisecond}, 45 * s},
		"Codex, twice on a whole second": {codex, codexReason, 0, []time.Duration{7 * s, 7 * s}, 270 * s},
		"Codex, with an entry's limit":   {codex, codexReason, 50 * time.Minute, []time.Duration{60 * s, 60 * s}, 50 * time.Minute},
		"Goose's Stop":                   {"goose-cli", "operation cancelled", 0, []time.Duration{60 * s, 60 * s}, 270 * s},
	} {
		withEntry(t, name, c.client, c.entry, func(t *testing.T, r *rig) {
			for i, after := range c.after {
				r.begin("ask_clark", "text", fmt.Sprint("slow 1h number ", i))
				r.cancelAfter(after, c.reason)
			}
			h.Equal(t, "limit", r.limitNow(), c.limit)
		})
	}

	withEntry(t, "a repeat after a time-out joins its turn", "claude-code", 0, func(t *testing.T, r *rig) {
		r.begin("ask_clark", "text", "slow 1h hi")
		r.cancelAfter(20*time.Second, "Request timed out")
		r.ask("", "slow 1h hi").is(working, false)
		h.Equal(t, "sent", len(r.node.Posts("ask_clark")), 1)
	})
}

func TestAClientThatIsClosingLeavesClarkWorking(t *testing.T) {
	for _, by := range []string{"a signal", "the end of input"} {
		h.Fake(t, by, func(t *testing.T) {
			r := newRig(t, sandbox.Options{})
			link, inputClosed := r.node.Client(), make(chan struct{})
			link.InputClosed = inputClosed
			defer link.Close()
			b := &bridge.Bridge{Handler: transport.NewMCP(link, tools.TraitsOf), Log: func(string) {}, EndOfInput: func() { close(inputClosed) }}
			defer assist.Attach(b, link, assist.Options{Limit: time.Hour}).Close()
			ctx, signal := context.WithCancel(t.Context())
			defer signal()
			in, stdin := io.Pipe()
			defer stdin.Close()
			go func() { _ = b.Run(ctx, in, io.Discard) }()

			fmt.Fprintln(stdin, helloFrom(codex))
			fmt.Fprintln(stdin, h.Call(1, "ask_clark", "text", "slow 80s hi"))
			time.Sleep(3300 * time.Millisecond)
			fmt.Fprintln(stdin, h.Cancel(1, codexReason))
			time.Sleep(100 * time.Millisecond)
			if by == "a signal" {
				signal()
			} else {
				stdin.Close()
			}
			time.Sleep(time.Minute)
			h.Equal(t, "asks", len(r.node.Posts("ask_clark")), 1)
			h.Equal(t, "stops", len(r.node.Posts("stop_reply")), 0)
		})
	}
}

// escAfter presses Esc in the latest call after a while, and waits until all is over.
func (r *rig) escAfter(wait time.Duration) {
	r.cancelAfter(wait, "user cancelled")
	time.Sleep(10 * time.Minute)
}

func TestEscSparesAMessageThatWaitsBehindOurs(t *testing.T) {
	withQueue(t, "sent by the stream", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.practice.PersonHangsUp(c, "left over")
		r.begin("ask_clark", "text", "slow 30s ours", "conversationId", c)
		time.AfterFunc(time.Second, func() { r.practice.PersonSays(c, "slow 20s behind") })
		r.escAfter(3 * time.Second)
		h.Equal(t, "replies", r.replies(c), "2 whole, 0 cut off")
	})
	withQueue(t, "and no advice hides that stop_reply would drop it", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.begin("ask_clark", "text", "slow 30s ours", "conversationId", c)
		time.AfterFunc(time.Second, func() { r.practice.PersonSays(c, "slow 20s behind") })
		r.cancelAfter(3*time.Second, "user cancelled")
		r.ask(c, "I meant this").is("", true, "not sent", "drops every message that waits", "only if the person wants")
	})
}

func TestEscHoldsWhateverHappensInBetween(t *testing.T) {
	withQueue(t, "the person's follow-up joins their own earlier turn", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.practice.PersonSays(c, "slow 20s first")
		r.begin("ask_clark", "text", "slow 5m ours", "conversationId", c)
		time.AfterFunc(time.Second, func() { r.practice.PersonSays(c, "and this") })
		r.escAfter(3 * time.Second)
		h.Equal(t, "replies", r.replies(c), "1 whole, 1 cut off")
		h.Equal(t, "the last is cut off", r.last(c).Stopped(), true)
	})
	withQueue(t, "the request breaks while the message is queued", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.practice.PersonSays(c, "slow 20s first")
		r.begin("ask_clark", "text", "slow 5m ours", "conversationId", c)
		time.AfterFunc(10*time.Second, r.node.Cut)
		r.escAfter(3 * time.Second)
		h.Equal(t, "replies", r.replies(c), "1 whole, 1 cut off")
		h.Equal(t, "the last is cut off", r.last(c).Stopped(), true)
	})
	for _, tool := range []string{"read_conversation", "stop_reply"} {
		onBoth(t, tool+" fails for a minute", func(t *testing.T, r *rig) {
			c := r.practice.Seed("", 0)
			r.begin("ask_clark", "text", "slow 5m ours", "conversationId", c)
			time.Sleep(time.Second)
			r.on(tool, func(w http.ResponseWriter, _ *http.Request, _ rpc.Message) { w.WriteHeader(http.StatusBadGateway) })
			time.AfterFunc(time.Minute, func() { r.intercept.Store(nil) })
			r.escAfter(2 * time.Second)
			h.Equal(t, "replies", r.replies(c), "0 whole, 1 cut off")
		})
	}
	withQueue(t, "a later message of ours has joined the turn", func(t *testing.T, r *rig) {
		time.AfterFunc(time.Second, r.node.Cut)
		c := r.ask("", "slow 5m ours").conversation()
		r.ask(c, "and this").is("steered", false)
		r.begin("wait_for_reply", "conversationId", c)
		r.escAfter(3 * time.Second)
		h.Equal(t, "replies", r.replies(c), "0 whole, 1 cut off")
	})
	withQueue(t, "a rate limit has turned the stream back", func(t *testing.T, r *rig) {
		c := r.practice.Seed("", 0)
		r.practice.PersonHangsUp(c, "left over")
		var limited atomic.Bool
		limitOnce := func(w http.ResponseWriter, request *http.Request, _ rpc.Message) bool {
			if !strings.HasSuffix(request.URL.Path, "/stream") || limited.Swap(true) {
				return false
			}
			w.Header().Set("Retry-After", "10")
			w.WriteHeader(http.StatusTooManyRequests)
			return true
		}
		r.intercept.Store(&limitOnce)
		r.begin("ask_clark", "text", "pay", "conversationId", c)
		r.escAfter(2 * time.Second)
		h.Equal(t, "turned back", limited.Load(), true)
		h.Equal(t, "said", r.said(c), "left over")
	})
}

func TestATimeOutNeverRaisesTheLimit(t *testing.T) {
	onBoth(t, "that comes long after the answer", func(t *testing.T, r *rig) {
		r.ask("", "slow 1h hi").is(working, false)
		r.cancelAfter(75*time.Second, "Request timed out")
		h.Equal(t, "limit", r.limitNow(), 45*time.Second)
	})
}

func TestARepeatWaitsForItsCancelledCall(t *testing.T) {
	onBoth(t, "so the same words just after Esc are a new message", func(t *testing.T, r *rig) {
		first := r.begin("ask_clark", "text", "slow 20s pay")
		time.Sleep(3 * time.Second)
		r.Send(h.Cancel(first, "user cancelled"))
		r.ask("", "slow 20s pay").is("model", false, "You said").lacks("only once")
	})
}
