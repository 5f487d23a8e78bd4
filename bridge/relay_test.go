package bridge_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"clarkcant/bridge"
	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/sandbox"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

func TestBytesPassUnchanged(t *testing.T) {
	h.Fake(t, "both ways", func(t *testing.T) {
		const message = `{ "z":1e999,"method":"x", "id":18446744073709551617,"params":{"b":"<\u0041\ud800\/é","a":1.50,"a":2},"jsonrpc":"2.0"}`
		node, s := start(t, bridge.Bridge{}, h.Echo)
		s.Send(message)
		h.Equal(t, "answer", string(s.Next().Raw), `{"jsonrpc":"2.0","id":18446744073709551617,"result":`+message+`}`)
		h.Equal(t, "sent", string(node.Posts()[0].Raw), message)
	})
}

func TestLocalAnswers(t *testing.T) {
	emoji := strings.Repeat("😀", 10_000)
	for _, c := range []struct {
		name, line, answers, log string
		sent                     int
	}{
		{"not JSON", `{"id":3,oops}`, "3:-32700", "line 2: not valid JSON", 0},
		{"Windows-1252", `{"jsonrpc":"2.0","id":3,"method":"caf` + "\xe9" + `"}`, "3:-32700", "save it as UTF-8", 0},
		{"null", `null`, "null:-32600", "line 2: not a JSON-RPC message", 0},
		{"wrong version", `{"jsonrpc":"1.0","id":"a","method":"ping"}`, `"a":-32600`, `"jsonrpc":"2.0"`, 0},
		{"bad id", `{"jsonrpc":"2.0","id":{},"method":"ping"}`, "null:-32600", "its id", 0},
		{"wrong case", `{"jsonrpc":"2.0","id":3,"Method":"ping"}`, "3:-32600", "no method", 0},
		{"empty batch", `[]`, "null:-32600", "empty", 0},
		{"huge batch", "[" + strings.Repeat("1,", 50_000) + "1]", "null:-32600", "50000 items", 0},
		{"discover", h.Request(0, "server/discover"), "0:-32601", "", 0},
		{"call without an id", `{"jsonrpc":"2.0","method":"tools/call","params":{"name":"node_status"}}`, "", "line 2: this tools/call has no id", 1},
		{"text at the limit", h.Call(3, "ask_clark", "text", emoji), "3", "", 1},
		{"text over the limit", h.Call(3, "ask_clark", "text", emoji+"!"), "3:-32602", "20001 characters", 0},
	} {
		h.Fake(t, c.name, func(t *testing.T) {
			node, s := start(t, bridge.Bridge{}, h.Echo)
			s.Send("", c.line)
			lines, err := s.Finish()
			h.Equal(t, "answers", outcomes(lines), c.answers)
			h.Equal(t, "sent", len(node.Posts()), c.sent)
			h.Contains(t, s.Log(), c.log)
			h.Equal(t, "quiet", s.Log() == "", c.log == "")
			h.Equal(t, "is a fault", err != nil, c.log != "" && c.sent == 0)
		})
	}
}

func TestProgress(t *testing.T) {
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"x","arguments":{"wait":"13s"},"_meta":{"progressToken":0}}}`
	timeline := func(lines []h.Line) string {
		var seen []string
		for _, line := range lines {
			params := line.AllParams()
			seen = append(seen, fmt.Sprintf("%s/%s@%v", string(params.Get("progressToken")), string(params.Get("progress")), line.At))
		}
		return strings.Join(seen, " ")
	}
	h.Fake(t, "until the answer", func(t *testing.T) {
		_, s := start(t, bridge.Bridge{}, h.Echo)
		s.Send(call)
		time.Sleep(time.Minute)
		lines, _ := s.Finish()
		h.Equal(t, "lines", timeline(lines), "0/1@2.5s 0/2@7.5s 0/3@12.5s /@13s")
	})
	h.Fake(t, "until the cancellation", func(t *testing.T) {
		_, s := start(t, bridge.Bridge{}, h.Echo)
		s.Send(call)
		time.Sleep(3 * time.Second)
		s.Send(h.Cancel(1, ""))
		time.Sleep(time.Minute)
		lines, _ := s.Finish()
		h.Equal(t, "lines", timeline(lines), "0/1@2.5s")
	})
	h.Fake(t, "the server's own replaces ours, and only rises", func(t *testing.T) {
		_, s := start(t, bridge.Bridge{}, func(w http.ResponseWriter, r *http.Request, m rpc.Message) {
			w.Header().Set("Content-Type", "text/event-stream")
			h.Pause(r, 3*time.Second)
			for _, params := range []string{`0,"progress":1`, `"other","progress":7`, `0,"progress":50`} {
				fmt.Fprintf(w, "data: {\"jsonrpc\":\"2.0\",\"method\":\"notifications/progress\",\"params\":{\"progressToken\":%s}}\n\n", params)
			}
			w.(http.Flusher).Flush()
			h.Pause(r, time.Minute)
			fmt.Fprintf(w, "data: %s\n\n", rpc.Success(m.ID, []byte("{}")))
		})
		s.Send(call)
		lines, _ := s.Finish()
		h.Equal(t, "lines", timeline(lines), "0/1@2.5s 0/50@3s /@1m3s")
	})
}

func TestFilter(t *testing.T) {
	for _, c := range []struct {
		filter bridge.Filter
		listed string
	}{
		{bridge.Filter{ReadOnly: true}, "list_conversations read_conversation node_status read_inbox"},
		{bridge.Filter{Allow: []string{"ask_clark", "read_inbox"}, Deny: []string{"read_inbox"}}, "ask_clark"},
		{bridge.Filter{ReadOnly: true, Allow: []string{"ask_clark", "node_status"}}, "node_status"},
	} {
		h.Fake(t, c.listed, func(t *testing.T) {
			practice := sandbox.New(sandbox.Options{Token: h.Token})
			defer practice.Close()
			_, s := start(t, bridge.Bridge{Filter: c.filter}, func(w http.ResponseWriter, r *http.Request, _ rpc.Message) { practice.ServeHTTP(w, r) })
			s.Send(h.Request(1, "tools/list"))
			var names []string
			for _, tool := range rawjson.Items(rawjson.ObjectOf(s.Next().Result).Get("tools"), 99) {
				names = append(names, rawjson.String(rawjson.ObjectOf(tool).Get("name")))
			}
			h.Equal(t, "listed", strings.Join(names, " "), c.listed)
		})
	}

	h.Fake(t, "reads what the node will read", func(t *testing.T) {
		node, s := start(t, bridge.Bridge{Filter: bridge.Filter{Deny: []string{"stop_all_work"}}}, h.Echo)
		s.Send(ask(0, "a", "1s"), ask(1, "a", "0s"))
		for i, rest := range []string{
			`"method":"tools/call","params":{"name":"node_status","name":"stop_all_work"}`,
			`"method":"tools/call","params":{"name":"node_status"},"params":{"n\u0061me":"stop\u005fall_work"}`,
			`"method":"ping","m\u0065thod":"tools\/call","params":{"name":"stop_all_work","Name":"node_status"}`,
			`"method":"tools/call","params":{"name":["stop_all_work"]}`,
			`"method":"tools/call","params":{"name":"stop_all_work","name":"node_status"}`,
		} {
			s.Send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,%s}`, i+2, rest))
		}
		s.Send("["+h.Call(7, "stop_all_work")+","+h.Request(8, "ping")+"]", `{"jsonrpc":"2.0","method":"tools/call","params":{"name":"stop_all_work"}}`)
		lines, _ := s.Finish()
		h.Equal(t, "answers", outcomes(lines), "0 1 2:-32602 3:-32602 4:-32602 5:-32602 6 [7:-32602,8]")
		h.Equal(t, "arrivals", arrivals(node), "0@0s 1@1s 6@0s 8@0s")
	})

	h.Equal(t, "an unknown tool under read-only", bridge.Filter{ReadOnly: true}.Allows("new_tool"), false)
	h.Equal(t, "wait with ask", bridge.Filter{Allow: []string{"answer_question"}}.Allows("wait_for_reply"), true)
	h.Equal(t, "wait without ask", bridge.Filter{Allow: []string{"node_status"}}.Allows("wait_for_reply"), false)
}

func TestLog(t *testing.T) {
	h.Fake(t, "verbose has no contents", func(t *testing.T) {
		_, s := start(t, bridge.Bridge{Verbose: true}, h.Echo)
		s.Send(h.Call(4, "ask_clark", "text", "private", "conversationId", "a", "wait", "2s"))
		_, _ = s.Finish()
		h.Equal(t, "log", s.Log(), "tools/call ask_clark id=4 status=200 ok 2s\n")
	})
	h.Fake(t, "a failed notification or response is logged and never answered", func(t *testing.T) {
		_, s := start(t, bridge.Bridge{}, func(w http.ResponseWriter, _ *http.Request, _ rpc.Message) { w.WriteHeader(http.StatusForbidden) })
		s.Send(`{"jsonrpc":"2.0","method":"notifications/x"}`, `{"jsonrpc":"2.0","id":1,"result":{}}`)
		lines, err := s.Finish()
		h.Equal(t, "answers", len(lines), 0)
		h.Equal(t, "fault", rpc.AsFault(err).Code, rpc.Refused)
		h.Contains(t, s.Log(), "notifications/x failed", "response id=1 failed", "HTTP 403")
	})
}

func TestClientThatStopsReading(t *testing.T) {
	for name, line := range map[string]string{"calls": h.Request(1, "x"), "batches": "[" + h.Request(1, "x") + "," + h.Request(2, "server/discover") + "]"} {
		h.Fake(t, name, func(t *testing.T) {
			// The network has no buffer, so a write ends only when the bridge has read it all.
			var read atomic.Int32
			node := h.NewNode(t, func(w http.ResponseWriter, _ *http.Request, m rpc.Message) {
				h.Answer(w, rpc.Success(m.ID, rawjson.Quote(strings.Repeat("x", 1<<20))))
				read.Add(1)
			})
			b := bridge.Bridge{Handler: transport.NewMCP(node.Client(), tools.TraitsOf), Log: func(string) {}, EndOfInput: func() {}}
			stdout, out := io.Pipe()
			time.AfterFunc(time.Minute, func() {
				if held := read.Load(); held > 4 {
					t.Errorf("%d large answers are in memory", held)
				}
				stdout.Close()
			})
			err := b.Run(t.Context(), strings.NewReader(strings.Repeat(line+"\n", 50)), out)
			h.Equal(t, "its leaving ends the session", errors.Is(err, io.ErrClosedPipe), true)
			time.Sleep(time.Second)
		})
	}
}
