package transport_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

// refusing answers with this status, body, and headers given as name and value.
func refusing(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// limited turns away so many requests, and then answers.
func limited(times int32, status int, retryAfter string) http.HandlerFunc {
	var seen atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case seen.Add(1) > times:
			answer(w, r)
		case retryAfter == "":
			refusing(status, "<html>")(w, r)
		default:
			refusing(status, `{"code":"RATE_LIMITED"}`, "Retry-After", retryAfter)(w, r)
		}
	}
}

func TestAGatewaysAnswerIsNotBlamedOnTheNode(t *testing.T) {
	const page = "<html><body>nginx</body></html>"
	for _, c := range []struct {
		handler     http.HandlerFunc
		write, read int64
		says        string
	}{
		{refusing(200, page), rpc.Unusable, rpc.Unusable, "web page"},
		{refusing(200, "\x1b\x03", "Content-Encoding", "br"), rpc.Unusable, rpc.Unusable, "Content-Encoding: br"},
		{refusing(302, "", "Location", "https://login.test/?state=1"), rpc.Refused, rpc.Refused, "sign-in"},
		{refusing(400, page), rpc.Refused, rpc.Refused, "https://"},
		{refusing(401, page, "WWW-Authenticate", "Basic"), rpc.BadToken, rpc.BadToken, "--header"},
		{refusing(403, `{"code":"forbidden","message":"not from there"}`), rpc.Refused, rpc.Refused, "not from there"},
		{refusing(404, ""), rpc.Refused, rpc.Refused, "pass on /mcp"},
		{refusing(407, page), rpc.Refused, rpc.Refused, "HTTPS_PROXY"},
		{refusing(413, page), rpc.Refused, rpc.Refused, "client_max_body_size"},
		{refusing(429, page, "Retry-After", "90"), rpc.Refused, rpc.Refused, "try again in 1m30s"},
		{refusing(500, page), rpc.OutcomeUnknown, rpc.Refused, "gateway's log"},
		{refusing(502, "\x1b\x03", "Content-Encoding", "br"), rpc.OutcomeUnknown, rpc.Refused, "node is running"},
		{refusing(503, page), rpc.OutcomeUnknown, rpc.Refused, "limit_req_status"},
		{refusing(504, page), rpc.OutcomeUnknown, rpc.Refused, "proxy_read_timeout"},
	} {
		t.Run(c.says, func(t *testing.T) {
			onPaths(t, allPaths, func(t *testing.T, n *network) {
				n.handler = c.handler
				written := n.call(write)
				n.expect(written, c.write, 1)
				h.Equal(t, "warns that it may have run", strings.Contains(written.err.Error(), "may have run"),
					c.write == rpc.OutcomeUnknown || c.write == rpc.Unusable)

				fault := rpc.AsFault(n.call(read).err)
				h.Equal(t, "a read's code and Gateway", fmt.Sprint(fault.Code, fault.Gateway), fmt.Sprint(c.read, true))
				h.Contains(t, fault.Error(), c.says)
				h.Equal(t, "blames the node", strings.HasPrefix(fault.Cause, "the node"), false)
				h.Equal(t, "seen to be off", n.client.Unreachable() || !refusedAt(n.client).IsZero(), false)
			})
		})
	}
}

func TestTheNodesOwnRefusalIsFinal(t *testing.T) {
	onPaths(t, allPaths, func(t *testing.T, n *network) {
		n.handler = refusing(429, `{"code":"BACKGROUND_BUSY","message":"full"}`)
		o := n.call(write)
		n.expect(o, rpc.Refused, 1)
		h.Equal(t, "Gateway", rpc.AsFault(o.err).Gateway, false)
		h.Contains(t, o.err.Error(), "the node refused", "BACKGROUND_BUSY: full")
	})
}

func TestACompressedAnswerIsRead(t *testing.T) {
	onPaths(t, allPaths, func(t *testing.T, n *network) {
		n.handler = func(w http.ResponseWriter, r *http.Request) {
			h.Equal(t, "asked for", r.Header.Get("Accept-Encoding") == "gzip", n.path != direct)
			w.Header().Set("Content-Encoding", "gzip")
			packed := gzip.NewWriter(w)
			_, _ = packed.Write(rpc.Success([]byte("7"), []byte(`"`+strings.Repeat("x", 1<<20)+`"`)))
			packed.Close()
		}
		n.expect(n.call(write), 0, 1)
	})
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	const later = "Sat, 01 Jan 2000 00:00:07 GMT" // the fake clock starts at midnight
	for name, c := range map[string]struct {
		times          int32
		status         int
		retryAfter     string
		line           string
		code           int64
		earliest, last time.Duration
	}{
		"for seconds":              {2, 429, "3", write, 0, 6 * time.Second, 7 * time.Second},
		"until a date":             {1, 429, later, write, 0, 7 * time.Second, 8 * time.Second},
		"with no time named":       {3, 429, "", write, 0, time.Second, 2 * time.Second},
		"without spinning":         {3, 429, "0", write, 0, time.Second, 2 * time.Second},
		"for 15 s at most":         {99, 429, "", write, rpc.Refused, 15 * time.Second, 15 * time.Second},
		"not if it would be later": {1, 429, "16", write, rpc.Refused, 0, 0},
		"a read's 503":             {2, 503, "", read, 0, time.Second / 2, time.Second},
		"a read's 503, for 2 s":    {99, 503, "", read, rpc.Refused, 2 * time.Second, 2 * time.Second},
		"never a write's 503":      {1, 503, "1", write, rpc.OutcomeUnknown, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			onPaths(t, allPaths, func(t *testing.T, n *network) {
				n.handler = limited(c.times, c.status, c.retryAfter)
				o := n.call(c.line)
				if o.code() != c.code || o.took < c.earliest || o.took > c.last {
					t.Errorf("code %d after %v: %v", o.code(), o.took, o.err)
				}
			})
		})
	}
	t.Run("by shell commands too", func(t *testing.T) {
		onPaths(t, allPaths, func(_ *testing.T, n *network) {
			n.handler = limited(2, 429, "3")
			n.expect(n.stopAll(), 0, 3)
		})
	})
}

func TestOnlyARequestThatChangesSomethingMayHaveRun(t *testing.T) {
	onPaths(t, allPaths, func(t *testing.T, n *network) {
		n.handler = refusing(502, "")
		for want, requests := range map[int64][]transport.Request{
			rpc.OutcomeUnknown: {{Method: http.MethodPost}},
			rpc.Refused:        {{Method: http.MethodPost, Reads: true}, {Method: http.MethodGet}},
		} {
			for _, request := range requests {
				request.Path = "/"
				response, err := n.client.Do(t.Context(), request)
				if err != nil {
					t.Fatal(err)
				}
				h.Equal(t, "code", n.client.Refusal(response).Code, want)
				response.Body.Close()
			}
		}
	})
}
