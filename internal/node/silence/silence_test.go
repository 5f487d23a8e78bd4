package silence_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"clarkcant/bridge/mcpclient"
	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

const toolCall = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q}}`

// send makes a request as the api command does, and returns its body and how long it took.
func send(t *testing.T, client *transport.Client, method, path, body string) (answer string, took time.Duration, err error) {
	defer client.Close()
	node, began := rest.Node{Client: client}, time.Now()
	route, err := rest.OpenRoute(method, path)
	if err != nil {
		t.Fatal(err)
	}
	response, err := node.Send(t.Context(), route, []byte(body))
	if err != nil {
		return "", time.Since(began), err
	}
	defer response.Body.Close()
	data, err := node.ReadBody(response.Body)
	return string(data), time.Since(began), err
}

func codeOf(err error) int64 {
	if err == nil {
		return 0
	}
	return rpc.AsFault(err).Code
}

func answerAfterAnHour(w http.ResponseWriter, r *http.Request, m rpc.Message) {
	if h.Pause(r, time.Hour) {
		h.Echo(w, r, m)
	}
}

func TestOnlyATurnMayBeSilent(t *testing.T) {
	for _, c := range []struct {
		method, path, body string
		code               int64
	}{
		{"GET", "/node", "", rpc.NotSent},
		{"POST", "/search/sessions", "{}", rpc.NotSent},
		{"POST", "/mcp", fmt.Sprintf(toolCall, "node_status"), rpc.NotSent},
		{"POST", "/conversations", "{}", rpc.OutcomeUnknown},
		{"POST", "/mcp", fmt.Sprintf(toolCall, "stop_all_work"), rpc.OutcomeUnknown},
		{"POST", "/conversations/c/messages", "{}", 0},
		{"POST", "/conversations/c/messages/stream?x=1", "{}", 0},
		{"POST", "/conversations/c/questions/q/answer", "{}", 0},
		{"POST", "/mcp", fmt.Sprintf(toolCall, "ask_clark"), 0},
		{"POST", "/mcp", fmt.Sprintf(toolCall, "a_newer_tool"), 0},
		{"POST", "/mcp", "[" + fmt.Sprintf(toolCall, "ask_clark") + "]", 0},
	} {
		h.Fake(t, c.method+c.path+c.body, func(t *testing.T) {
			_, took, err := send(t, h.NewNode(t, answerAfterAnHour).Client(), c.method, c.path, c.body)
			h.Equal(t, "code", codeOf(err), c.code)
			h.Equal(t, "time", took, map[bool]time.Duration{true: time.Hour, false: 10 * time.Second}[c.code == 0])
		})
	}
}

func TestAWriteThatNeverConnectedChangedNothing(t *testing.T) {
	h.Fake(t, "", func(t *testing.T) {
		client := h.NewNode(t, h.Echo).Client()
		client.Dial = func(ctx context.Context, _, _ string) (net.Conn, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		_, took, err := send(t, client, "POST", "/stop", "")
		h.Equal(t, "code", codeOf(err), rpc.NotSent)
		h.Equal(t, "time", took, 10*time.Second)
	})
}

// trickle answers with a byte every nine seconds.
func trickle(w http.ResponseWriter, r *http.Request, text string) {
	for i := range len(text) {
		h.Pause(r, 9*time.Second)
		fmt.Fprint(w, text[i:i+1])
		w.(http.Flusher).Flush()
	}
}

func TestDownloads(t *testing.T) {
	h.Fake(t, "slow", func(t *testing.T) {
		node := h.NewNode(t, func(w http.ResponseWriter, r *http.Request, _ rpc.Message) { trickle(w, r, "slow but moving") })
		answer, _, err := send(t, node.Client(), "GET", "/file", "")
		h.Equal(t, "answer", fmt.Sprint(answer, err), "slow but moving<nil>")
	})
	h.Fake(t, "stalled", func(t *testing.T) {
		node := h.NewNode(t, func(w http.ResponseWriter, r *http.Request, _ rpc.Message) {
			trickle(w, r, "ab")
			h.Pause(r, time.Hour)
		})
		_, took, err := send(t, node.Client(), "GET", "/file", "")
		h.Equal(t, "code", codeOf(err), rpc.NotSent)
		h.Equal(t, "time", took, 28*time.Second)
	})
	h.Fake(t, "held up by a pager", func(t *testing.T) {
		const size = 1 << 20
		client := h.NewNode(t, func(w http.ResponseWriter, _ *http.Request, _ rpc.Message) { _, _ = w.Write(make([]byte, size)) }).Client()
		defer client.Close()
		route, _ := rest.OpenRoute("GET", "/file")
		response, err := rest.Node{Client: client}.Send(t.Context(), route, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		for range 4 {
			time.Sleep(time.Minute)
			_, err = io.CopyN(io.Discard, response.Body, size/4)
			h.Equal(t, "error", err, nil)
		}
	})
}

// slowLink sends 100 KB a second.
type slowLink struct{ net.Conn }

func (l slowLink) Write(p []byte) (int, error) {
	time.Sleep(time.Duration(len(p)) * 10 * time.Microsecond)
	return l.Conn.Write(p)
}

func TestUploads(t *testing.T) {
	h.Fake(t, "slow", func(t *testing.T) {
		client := h.NewNode(t, h.Echo).Client()
		dial := client.Dial
		client.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dial(ctx, network, address)
			return slowLink{conn}, err
		}
		_, took, err := send(t, client, "POST", "/attachments", strings.Repeat("x", 30_000_000))
		h.Equal(t, "error", err, nil)
		h.Equal(t, "slow enough to show it", took >= 5*time.Minute, true)
	})
	h.Fake(t, "never answered", func(t *testing.T) {
		_, took, err := send(t, h.NewNode(t, answerAfterAnHour).Client(), "POST", "/attachments", strings.Repeat("x", 1<<20))
		h.Equal(t, "code", codeOf(err), rpc.OutcomeUnknown)
		h.Equal(t, "time, with a second for each 32 KiB", took, 42*time.Second)
	})
}

func TestToolCalls(t *testing.T) {
	for tool, code := range map[string]int64{"node_status": rpc.NotSent, "stop_reply": rpc.OutcomeUnknown, "ask_clark": 0, "read_inbox": 0} {
		h.Fake(t, tool, func(t *testing.T) {
			node := h.NewNode(t, func(w http.ResponseWriter, r *http.Request, m rpc.Message) {
				switch m.Tool() {
				case "":
					h.Echo(w, r, m)
				case "read_inbox":
					trickle(w, r, fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":{}}`, m.ID))
				default:
					answerAfterAnHour(w, r, m)
				}
			}).Client()
			defer node.Close()
			client, err := mcpclient.Open(t.Context(), node, "1")
			if err != nil {
				t.Fatal(err)
			}
			defer client.Close()
			_, err = client.CallTool(t.Context(), tool, []byte("{}"))
			h.Equal(t, "code", codeOf(err), code)
		})
	}
}

func TestWaitingOutARateLimitIsNoSilence(t *testing.T) {
	h.Fake(t, "429", func(t *testing.T) {
		began := time.Now()
		node := h.NewNode(t, func(w http.ResponseWriter, _ *http.Request, _ rpc.Message) {
			if time.Since(began) < 12*time.Second {
				w.Header().Set("Retry-After", "12")
				w.WriteHeader(http.StatusTooManyRequests)
			}
			fmt.Fprint(w, "{}")
		})
		answer, _, err := send(t, node.Client(), "POST", "/conversations", "{}")
		h.Equal(t, "error", err, nil)
		h.Equal(t, "answer", answer, "{}")
	})
}
