package transport_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"clarkcant/bridge"
	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/wire/rpc"
)

var (
	write = h.Call(7, "ask_clark", "text", "hi", "conversationId", "a")
	read  = h.Call(7, "node_status")
)

// raw answers with these bytes and closes the connection.
func raw(response string) h.Responder {
	return func(w http.ResponseWriter, _ *http.Request, _ rpc.Message) {
		conn, _, _ := w.(http.Hijacker).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, response)
	}
}

func reply(status int, contentType, body string) h.Responder {
	return raw(fmt.Sprintf("HTTP/1.1 %d X\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n%s", status, contentType, len(body), body))
}

func exchange(t *testing.T, respond h.Responder, request string) (*h.Node, []h.Line, error) {
	node := h.NewNode(t, respond)
	client := node.Client()
	client.Header = http.Header{"X-Key": {"hush"}, "X-Team": {"conversation"}}
	s := h.Start(t, bridge.Bridge{}, client)
	s.Send(request)
	lines, err := s.Finish()
	return node, lines, err
}

func TestFaults(t *testing.T) {
	const json, stream = "application/json", "text/event-stream"
	for _, c := range []struct {
		name    string
		respond h.Responder
		code    int
		says    string
		reread  int // the code for a read, if it is tried again
	}{
		{"lost", raw(""), rpc.OutcomeUnknown, "read the conversation", rpc.OutcomeUnknown},
		{"not HTTP", raw("SSH-2.0\r\n\r\n"), rpc.OutcomeUnknown, "malformed", rpc.OutcomeUnknown},
		{"500", reply(500, json, `{"error":{"code":"INTERNAL_ERROR","message":"boom"}}`), rpc.OutcomeUnknown, `"data":{"status":500,"code":"INTERNAL_ERROR"}`, rpc.Refused},
		{"bare 502", reply(502, "", ""), rpc.OutcomeUnknown, "It may have run", rpc.Refused},
		{"500 as JSON-RPC", reply(500, json, `{"jsonrpc":"2.0","id":7,"error":{"code":-32603,"message":"boom"}}`), rpc.OutcomeUnknown, "boom", 0},
		{"401", reply(401, json, `{"code":"UNAUTHENTICATED","message":"no"}`), rpc.BadToken, "the node refused the token from the test", 0},
		{"403", reply(403, json, `{"code":"PERSON_ONLY","message":"not you"}`), rpc.Refused, "PERSON_ONLY: not you", 0},
		{"404 page", reply(404, "text/html", "<html>"), rpc.Refused, "Check that the url", 0},
		{"echoed secrets", reply(400, "text/plain", "got "+h.Token+" and hush"), rpc.Refused, "got [redacted] and [redacted]", 0},
		{"redirect", raw("HTTP/1.1 307 X\r\nLocation: https://other.test/mcp?key=1\r\nContent-Length: 0\r\n\r\n"), rpc.Refused, `redirects to \"https://other.test/mcp\"`, 0},
		{"202", reply(202, "", ""), rpc.Unusable, "HTTP 202", 0},
		{"empty", reply(200, json, "\n"), rpc.Unusable, "empty", 0},
		{"HTML", reply(200, "text/html", "<html>"), rpc.Unusable, "web page", 0},
		{"other JSON", reply(200, json, `{"ok":true}`), rpc.Unusable, "not JSON-RPC", 0},
		{"two answers", reply(200, json, `{"jsonrpc":"2.0","id":7,"result":1}{}`), rpc.Unusable, "not JSON", 0},
		{"a request", reply(200, json, h.Request(7, "ping")), rpc.Unusable, "not a JSON-RPC response", 0},
		{"another id", reply(200, json, `{"jsonrpc":"2.0","id":"7","result":{}}`), rpc.Unusable, "another request's id", 0},
		{"cut off", raw("HTTP/1.1 200 X\r\nContent-Length: 99\r\n\r\n{"), rpc.Unusable, "cut off", rpc.Unusable},
		{"stream without the answer", reply(200, stream, ": hi\n\ndata: {\"jsonrpc\":\"2.0\",\"id\":7,"), rpc.Unusable, "ended without", rpc.Unusable},
		{"declared too large", raw("HTTP/1.1 200 X\r\nContent-Length: 67108865\r\n\r\n"), rpc.Unusable, "64 MiB", 0},
	} {
		h.Fake(t, c.name, func(t *testing.T) {
			node, lines, err := exchange(t, c.respond, write)
			h.Equal(t, "answers", len(lines), 1)
			h.Equal(t, "id and code", fmt.Sprint(string(lines[0].ID), " ", lines[0].Code()), fmt.Sprint("7 ", c.code))
			h.Contains(t, lines[0].Raw, c.says)
			h.Equal(t, "fault", int(rpc.AsFault(err).Code), c.code)
			h.Equal(t, "times sent", len(node.Posts()), 1)

			node, lines, _ = exchange(t, c.respond, read)
			if c.reread != 0 {
				h.Equal(t, "a read's code", lines[0].Code(), c.reread)
			}
			h.Equal(t, "a read is sent again", len(node.Posts()) == 2, c.reread != 0)
		})
	}
}

func TestEndlessAnswerIsRefused(t *testing.T) {
	for _, contentType := range []string{"application/json", "text/event-stream"} {
		h.Fake(t, contentType, func(t *testing.T) {
			_, lines, _ := exchange(t, func(w http.ResponseWriter, _ *http.Request, _ rpc.Message) {
				w.Header().Set("Content-Type", contentType)
				block := []byte(strings.Repeat("x", 1<<20))
				for err := error(nil); err == nil; {
					_, err = w.Write(block)
				}
			}, write)
			h.Contains(t, lines[0].Raw, "-31005", "64 MiB")
		})
	}
}

func TestAnswers(t *testing.T) {
	for _, c := range []struct {
		name, id          string
		status            int
		contentType, body string
		want              string
	}{
		{"rounded id", "9007199254740993", 200, "", `{"id":9007199254740992, "jsonrpc":"2.0","result":{"id":1}}`, `{"id":9007199254740993, "jsonrpc":"2.0","result":{"id":1}}`},
		{"respelt number", "1.0", 200, "", `{"jsonrpc":"2.0","id":1,"result":1}`, `{"jsonrpc":"2.0","id":1.0,"result":1}`},
		{"respelt string", `"\u0061"`, 200, "", `{"jsonrpc":"2.0","id":"a","result":1}`, `{"jsonrpc":"2.0","id":"\u0061","result":1}`},
		{"nulled id", "-1", 400, "", `{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"x":1}}`, `{"jsonrpc":"2.0","id":-1,"error":{"code":-32700,"x":1}}`},
		{"missing id", "0", 400, "", `{"jsonrpc":"2.0","error":{"code":1}}`, `{"jsonrpc":"2.0","error":{"code":1},"id":0}`},
		{"indented", "1", 200, "", "\uFEFF {\r\n \"jsonrpc\": \"2.0\",\n \"id\": 1,\n \"result\": [\"<\\u0041 \\ud800\", 1.50]\n}\n", `{"jsonrpc":"2.0","id":1,"result":["<\u0041 \ud800",1.50]}`},
		{"the token in a reply", "1", 200, "", `{"jsonrpc":"2.0","id":1,"result":"hush ` + h.Token + `"}`, `{"jsonrpc":"2.0","id":1,"result":"hush [redacted]"}`},
		{"an ordinary header's value in a reply", "1", 200, "", `{"jsonrpc":"2.0","id":1,"result":"conversation"}`, `{"jsonrpc":"2.0","id":1,"result":"conversation"}`},
		{"and in an error", "1", 200, "", `{"jsonrpc":"2.0","id":1,"error":{"message":"conversation"}}`, `{"jsonrpc":"2.0","id":1,"error":{"message":"[redacted]"}}`},
		{"event stream", "1", 200, "Text/Event-Stream; charset=utf-8",
			"id: 0\ndata:\n\n: c\n\nevent: other\ndata: {\"jsonrpc\":\"2.0\",\"method\":\"no\"}\n\ndata: {\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"roots/list\"}\r\n\r\n" +
				"data: {\"jsonrpc\":\"2.0\",\"id\":2,\"result\":0}\n\nevent: message\ndata: {\"jsonrpc\":\"2.0\",\ndata: \"id\":1,\"result\":1}\n\n",
			`{"jsonrpc":"2.0","id":1,"method":"roots/list"} {"jsonrpc":"2.0","id":1,"result":1}`},
	} {
		h.Fake(t, c.name, func(t *testing.T) {
			_, lines, err := exchange(t, reply(c.status, c.contentType, c.body), `{"jsonrpc":"2.0","id":`+c.id+`,"method":"x"}`)
			var got []string
			for _, line := range lines {
				got = append(got, string(line.Raw))
			}
			h.Equal(t, "lines", strings.Join(got, " "), c.want)
			h.Equal(t, "fault", err, nil)
		})
	}
}

func TestOutage(t *testing.T) {
	down := func(t *testing.T) (*h.Node, *h.Session) {
		node := h.NewNode(t, h.Echo)
		node.Down()
		return node, h.Start(t, bridge.Bridge{}, node.Client())
	}
	h.Fake(t, "a message waits for the node", func(t *testing.T) {
		node, s := down(t)
		time.AfterFunc(14*time.Second, node.Up)
		s.Send(write)
		h.Equal(t, "code", s.Next().Code(), 0)
		h.Equal(t, "times sent", len(node.Posts()), 1)
	})
	h.Fake(t, "15 s for the whole outage, and afresh for the next", func(t *testing.T) {
		node, s := down(t)
		s.Send(write, write, write)
		for range 3 {
			line := s.Next()
			h.Equal(t, "answer", fmt.Sprint(line.Code(), " ", line.At), "-31001 15s")
			h.Contains(t, line.Raw, "not sent", "http://node.test", "refused", "Start the node")
		}
		node.Up()
		s.Send(write)
		h.Equal(t, "code", s.Next().Code(), 0)
		node.Down()
		s.Send(write)
		h.Equal(t, "second outage", s.Next().At, 30*time.Second)
	})
	h.Fake(t, "2 s once the input has closed", func(t *testing.T) {
		_, s := down(t)
		s.Send(write, write, read)
		time.Sleep(5 * time.Second)
		lines, err := s.Finish()
		h.Equal(t, "fault", rpc.AsFault(err).Code, rpc.NotSent)
		if last := lines[2].At; last < 7*time.Second || last > 7100*time.Millisecond {
			t.Errorf("the last answer came at %v", last)
		}
	})
	h.Fake(t, "a host that never answers is held to the same limit", func(t *testing.T) {
		client := h.NewNode(t, h.Echo).Client()
		client.Dial = func(ctx context.Context, _, _ string) (net.Conn, error) { <-ctx.Done(); return nil, ctx.Err() }
		s := h.Start(t, bridge.Bridge{}, client)
		s.Send(write, write, write)
		lines, _ := s.Finish()
		h.Equal(t, "last answer", fmt.Sprint(lines[2].Code(), " ", lines[2].At), "-31001 2s")
	})
	h.Fake(t, "a stop or a cancellation ends the wait", func(t *testing.T) {
		node, s := down(t)
		s.Send(write, h.Call(8, "create_conversation"))
		time.Sleep(time.Second)
		s.Send(h.Cancel(8, ""), h.Call(9, "stop_reply", "conversationId", "a"))
		h.Contains(t, s.Next().Raw, `"id":7`, "withdrew")
		node.Up()
		_, err := s.Finish()
		h.Equal(t, "fault", err, nil)
		h.Equal(t, "posts", len(node.Posts()), 1)
	})
}

func TestToken(t *testing.T) {
	h.Fake(t, "is read again while missing and after a 401", func(t *testing.T) {
		var accepted, onDisk, inHand atomic.Value
		accepted.Store("one")
		onDisk.Store("")
		inHand.Store("")
		node := h.NewNode(t, func(w http.ResponseWriter, r *http.Request, m rpc.Message) {
			if r.Header.Get("Authorization") != "Bearer "+accepted.Load().(string) {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			h.Echo(w, r, m)
		})
		client := node.Client()
		client.Token = func(refused string) (string, error) {
			if inHand.Load() == "" || inHand.Load() == refused {
				inHand.Store(onDisk.Load())
			}
			if inHand.Load() == "" {
				return "", errors.New("no file")
			}
			return inHand.Load().(string), nil
		}
		s := h.Start(t, bridge.Bridge{}, client)
		for _, step := range []struct {
			accepted, onDisk string
			code, posts      int
		}{{"one", "", rpc.BadToken, 0}, {"one", "one", 0, 1}, {"two", "one", rpc.BadToken, 2}, {"two", "two", 0, 4}, {"four", "three", rpc.BadToken, 6}} {
			accepted.Store(step.accepted)
			onDisk.Store(step.onDisk)
			s.Send(write)
			h.Equal(t, "code", s.Next().Code(), step.code)
			h.Equal(t, "posts", len(node.Posts()), step.posts)
		}
	})
}

func TestSession(t *testing.T) {
	h.Fake(t, "headers, one replay for all, and a farewell", func(t *testing.T) {
		var issued, valid, deleted atomic.Int32
		node := h.NewNode(t, func(w http.ResponseWriter, r *http.Request, m rpc.Message) {
			switch {
			case r.Method == http.MethodDelete:
				deleted.Add(1)
			case m.Method == rpc.Initialize && r.Header.Get("Mcp-Session-Id") == "":
				w.Header().Set("Mcp-Session-Id", fmt.Sprint(issued.Add(1)))
				h.Answer(w, rpc.Success(m.ID, []byte(`{"protocolVersion":"2025-03-26"}`)))
			case r.Header.Get("Mcp-Session-Id") != fmt.Sprint(valid.Load()) || r.Header.Get("Mcp-Protocol-Version") != "2025-03-26":
				w.WriteHeader(http.StatusNotFound)
			default:
				h.Echo(w, r, m)
			}
		})
		s := h.Start(t, bridge.Bridge{}, node.Client())
		valid.Store(1)
		s.Send(h.Request(0, "initialize"), write)
		h.Equal(t, "codes", s.Next().Code()+s.Next().Code(), 0)
		valid.Store(2)
		s.Send(write, read, read)
		h.Equal(t, "codes after the session ended", s.Next().Code()+s.Next().Code()+s.Next().Code(), 0)
		h.Equal(t, "handshakes", len(node.Posts(rpc.Initialize)), 2)
		h.Equal(t, "initialized", len(node.Posts(rpc.Initialized)), 1)
		valid.Store(99)
		s.Send(write)
		h.Equal(t, "code when the replay does not help", s.Next().Code(), rpc.Refused)
		h.Equal(t, "handshakes", len(node.Posts(rpc.Initialize)), 3)
		_, _ = s.Finish()
		h.Equal(t, "deleted", deleted.Load(), 1)
	})
}
