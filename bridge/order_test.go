package bridge_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"clarkcant/bridge"
	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

func start(t *testing.T, b bridge.Bridge, respond h.Responder) (*h.Node, *h.Session) {
	node := h.NewNode(t, respond)
	return node, h.Start(t, b, node.Client())
}

func ask(id int, conversation, wait string) string {
	return h.Call(id, "ask_clark", "text", "hi", "conversationId", conversation, "wait", wait)
}

func on(id int, tool, conversation, wait string) string {
	return h.Call(id, tool, "conversationId", conversation, "wait", wait)
}

// arrivals lists "id@time" for what reached the node, sorted as text; a notification's id is "-".
func arrivals(node *h.Node) string {
	var seen []string
	for _, post := range node.Posts() {
		id := string(post.ID)
		if id == "" {
			id = "-"
		}
		seen = append(seen, fmt.Sprintf("%s@%v", id, post.At))
	}
	slices.Sort(seen)
	return strings.Join(seen, " ")
}

// outcomes lists each answer's id, with any error code, sorted as text.
func outcomes(lines []h.Line) string {
	var seen []string
	for _, line := range lines {
		items := []rpc.Message{line.Message}
		if line.Raw[0] == '[' {
			items = nil
			for _, item := range rawjson.Items(line.Raw, 1<<20) {
				message, _ := rpc.Parse(item)
				items = append(items, message)
			}
		}
		var ids []string
		for _, item := range items {
			ids = append(ids, strings.TrimSuffix(fmt.Sprintf("%s:%d", string(item.ID), h.Line{Message: item}.Code()), ":0"))
		}
		if line.Raw[0] == '[' {
			ids = []string{"[" + strings.Join(ids, ",") + "]"}
		}
		seen = append(seen, ids...)
	}
	slices.Sort(seen)
	return strings.Join(seen, " ")
}

func TestOrder(t *testing.T) {
	const (
		slowInitialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"arguments":{"wait":"1s"}}}`
		slowReady      = `{"jsonrpc":"2.0","method":"notifications/initialized","params":{"arguments":{"wait":"1s"}}}`
		response       = `{"jsonrpc":"2.0","id":9,"result":{}}`
	)
	// A line that is a duration is a pause.
	for _, c := range []struct {
		name              string
		sequential        bool
		lines             []string
		arrivals, answers string
	}{
		{name: "calls run side by side",
			lines: []string{ask(1, "a", "5s"), ask(2, "b", "5s"), h.Request(3, "ping")}, arrivals: "1@0s 2@0s 3@0s", answers: "1 2 3"},
		{name: "the handshake comes first, but not before a response or a cancellation",
			lines:    []string{slowInitialize, slowReady, h.Request(2, "ping"), response, h.Cancel(77, "")},
			arrivals: "-@0s -@1s 1@0s 2@2s 9@0s", answers: "1 2"},
		{name: "one conversation goes in order",
			lines:    []string{ask(1, "a", "5s"), on(2, "read_conversation", "a", "1s"), ask(3, "a", "0s")},
			arrivals: "1@0s 2@5s 3@6s", answers: "1 2 3"},
		{name: "an escaped conversation id is the same conversation",
			lines:    []string{ask(1, "a", "5s"), strings.Replace(ask(2, "a", "0s"), `"a"`, `"\u0061"`, 1)},
			arrivals: "1@0s 2@5s", answers: "1 2"},
		{name: "sequential holds stops too", sequential: true,
			lines:    []string{ask(1, "a", "5s"), on(2, "stop_reply", "a", "1s"), h.Request(3, "ping")},
			arrivals: "1@0s 2@5s 3@6s", answers: "1 2 3"},
		{name: "a stop withdraws what is unsent and leaves a head start",
			lines:    []string{ask(1, "a", "5s"), ask(2, "a", "0s"), on(3, "read_conversation", "a", "0s"), "30ms", on(4, "stop_reply", "a", "9s"), ask(5, "a", "0s"), ask(6, "b", "0s")},
			arrivals: "1@0s 3@5s 4@100ms 5@9.1s 6@30ms", answers: "1 2:-31001 3 4 5 6"},
		{name: "a late stop goes at once",
			lines: []string{ask(1, "a", "5s"), "1s", on(2, "stop_reply", "a", "0s")}, arrivals: "1@0s 2@1s", answers: "1 2"},
		{name: "stop_all_work covers every conversation",
			lines:    []string{ask(1, "a", "5s"), on(2, "answer_question", "a", "0s"), "10ms", h.Call(3, "stop_all_work", "wait", "1s"), ask(4, "b", "0s"), h.Call(5, "node_status")},
			arrivals: "1@0s 3@100ms 4@1.1s 5@10ms", answers: "1 2:-31001 3 4 5"},
		{name: "a stop withdraws a call that waits for the handshake",
			lines: []string{slowInitialize, ask(2, "a", "0s"), on(3, "stop_reply", "a", "0s")}, arrivals: "1@0s 3@1s", answers: "1 2:-31001 3"},
		{name: "a batch goes in order and comes back as one array",
			lines:    []string{"[" + ask(1, "a", "2s") + "," + slowReady + "," + on(2, "stop_reply", "a", "0s") + ",7]"},
			arrivals: "-@2s 1@0s 2@3s", answers: "[1,2,null:-32600]"},
		{name: "a batch of notifications prints nothing", lines: []string{"[" + slowReady + "]"}, arrivals: "-@0s"},
		{name: "a cancelled item is left out of its batch",
			lines:    []string{"[" + ask(1, "a", "2s") + "," + ask(2, "b", "0s") + "," + ask(3, "c", "0s") + "]", "1s", h.Cancel(2, "")},
			arrivals: "1@0s 3@2s", answers: "[1,3]"},
		{name: "a cancelled request that was sent is forwarded and frees its place",
			lines: []string{ask(1, "a", "1h"), ask(2, "a", "0s"), "1s", h.Cancel(1, "")}, arrivals: "-@1s 1@0s 2@1s", answers: "2"},
		{name: "nothing overtakes a turn that was cancelled just after it was sent",
			lines: []string{ask(1, "a", "1h"), ask(2, "a", "0s"), "10ms", h.Cancel(1, "")}, arrivals: "-@10ms 1@0s 2@100ms", answers: "2"},
		{name: "a cancelled request that was not sent never is, and order holds around it",
			lines: []string{ask(1, "a", "5s"), ask(2, "a", "0s"), ask(3, "a", "0s"), h.Cancel(2, "")}, arrivals: "1@0s 3@5s", answers: "1 3"},
		{name: "no limit is put on a reply", lines: []string{ask(1, "a", "20h")}, arrivals: "1@0s", answers: "1"},
		{name: "two requests with one id get an answer each", lines: []string{ask(1, "a", "1s"), ask(1, "b", "2s")}, arrivals: "1@0s 1@0s", answers: "1 1"},
	} {
		h.Fake(t, c.name, func(t *testing.T) {
			node, s := start(t, bridge.Bridge{Sequential: c.sequential}, h.Echo)
			for _, line := range c.lines {
				if pause, err := time.ParseDuration(line); err == nil {
					time.Sleep(pause)
				} else {
					s.Send(line)
				}
			}
			lines, err := s.Finish()
			h.Equal(t, "arrivals", arrivals(node), c.arrivals)
			h.Equal(t, "answers", outcomes(lines), c.answers)
			h.Equal(t, "is a fault", err != nil, strings.Contains(c.answers, "-32600"))
		})
	}
}

func TestCapacity(t *testing.T) {
	h.Fake(t, "256 at the node, with pings and stops besides", func(t *testing.T) {
		crowded := make(chan struct{}, 9)
		node, s := start(t, bridge.Bridge{Crowded: func() { crowded <- struct{}{} }}, h.Echo)
		for id := range 300 {
			s.Send(ask(id, fmt.Sprint(id), "10s"))
		}
		s.Send(h.Request(300, "ping"), on(301, "stop_reply", "other", "0s"))
		time.Sleep(time.Second)
		h.Equal(t, "asks", len(node.Posts("ask_clark")), 256)
		h.Equal(t, "told of the crowd", len(crowded), 1)
		h.Equal(t, "others", len(node.Posts("ping", "stop_reply")), 2)
		s.Send(h.Cancel(0, ""))
		time.Sleep(time.Second)
		h.Equal(t, "the next in line", string(node.Posts("ask_clark")[256].ID), "256")
		lines, _ := s.Finish()
		h.Equal(t, "answers", len(lines), 301)
	})

	for name, flood := range map[string]struct{ padding, taken int }{"messages": {1 << 10, 4096}, "bytes": {1 << 20, 32}} {
		h.Fake(t, "reading pauses for "+name, func(t *testing.T) {
			_, s := start(t, bridge.Bridge{}, func(w http.ResponseWriter, r *http.Request, m rpc.Message) { h.Pause(r, time.Hour) })
			written := make(chan struct{}, 2*flood.taken)
			go func() {
				for id := range cap(written) {
					s.Send(h.Call(id, "read_conversation", "conversationId", "a", "padding", strings.Repeat("x", flood.padding)))
					written <- struct{}{}
				}
			}()
			time.Sleep(time.Minute)
			if len(written) < flood.taken-1 || len(written) > flood.taken+8 {
				t.Errorf("%d were read, want about %d", len(written), flood.taken)
			}
			t.Cleanup(func() { time.Sleep(time.Second) })
		})
	}

	h.Fake(t, "creations start apart, also after an outage", func(t *testing.T) {
		node, s := start(t, bridge.Bridge{}, h.Echo)
		node.Down()
		s.Send(h.Call(1, "ask_clark", "text", "a", "wait", "1m"), h.Call(2, "create_conversation"), h.Call(3, "ask_clark", "text", "b"))
		time.Sleep(1010 * time.Millisecond) // between two dials
		node.Up()
		_, _ = s.Finish()
		posts := node.Posts()
		h.Equal(t, "gaps", fmt.Sprint(posts[1].At-posts[0].At, posts[2].At-posts[1].At), "4ms 4ms")
	})
}
