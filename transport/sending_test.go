package transport_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	frames "golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

var errStopped = errors.New("stopped")

func breakOff(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// stopAll is a request that changes the node and has no body.
func (n *network) stopAll() *outcome {
	response, err := n.client.Do(n.t.Context(), transport.Request{Method: http.MethodPost, Path: "/stop"})
	if err == nil {
		response.Body.Close()
	}
	return &outcome{err: err}
}

func TestSentIsReportedOnceTheRequestIsWritten(t *testing.T) {
	onPaths(t, allPaths, func(t *testing.T, n *network) {
		n.onDial = func() { time.Sleep(time.Second) }
		n.handler = func(w http.ResponseWriter, r *http.Request) { time.Sleep(10 * time.Minute); answer(w, r) }
		o := n.call(write)
		n.expect(o, 0, 1)
		h.Equal(t, "Sent", fmt.Sprint(o.sent), "[1s]")
	})
}

func TestWhatMayHaveRunIsNeverResent(t *testing.T) {
	onPaths(t, allPaths, func(_ *testing.T, n *network) {
		// Each follows a success, since net/http resends only on a connection that it has used before.
		for i, send := range []func() *outcome{func() *outcome { return n.call(write) }, n.stopAll} {
			n.handler = answer
			n.expect(send(), 0, int32(2*i+1))
			n.handler = breakOff
			n.expect(send(), rpc.OutcomeUnknown, int32(2*i+2))
		}
	})
}

func TestNoConnectionMeansNotSent(t *testing.T) {
	onPaths(t, allPaths, func(t *testing.T, n *network) {
		n.down.Store(true)
		o := n.call(write)
		n.expect(o, rpc.NotSent, 0)
		h.Contains(t, o.err.Error(), "cannot reach the node", "docker compose up", "clarkcant doctor", "--sandbox")
		h.Equal(t, "times Sent", len(o.sent), 0)
		h.Equal(t, "unreachable", n.client.Unreachable(), true)
		h.Equal(t, "seen to be off", !refusedAt(n.client).IsZero(), n.path == direct)

		n.down.Store(false)
		n.expect(n.call(write), 0, 1)
		h.Equal(t, "unreachable", n.client.Unreachable(), false)
	})
}

func TestAFailedHandshakeMeansNotSent(t *testing.T) {
	onPaths(t, []path{secure, http2}, func(t *testing.T, n *network) {
		n.silent.Store(true)
		o := n.call(write)
		n.expect(o, rpc.NotSent, 0)
		h.Equal(t, "gave up after", o.took, 15*time.Second)
		h.Equal(t, "the next gave up after", n.call(write).took, 0)
	})
}

// Under TLS 1.3 the server's verdict on our certificate comes after the request was written.
func TestARefusedCertificateMeansNotSent(t *testing.T) {
	onPaths(t, []path{secure, http2}, func(t *testing.T, n *network) {
		n.tls.ClientAuth = tls.RequestClientCert
		n.tls.VerifyConnection = func(tls.ConnectionState) error { time.Sleep(time.Second); return errors.New("none") }
		n.client.InputClosed = make(chan struct{})
		o := n.call(write)
		n.expect(o, rpc.NotSent, 0)
		h.Equal(t, "gave up after", o.took, time.Second)
		h.Contains(t, o.err.Error(), "--cert-file")
		h.Equal(t, "Lasting", rpc.AsFault(o.err).Lasting, true)
	})
}

func TestOnlyTheNodesOwnRefusalShowsThatItIsOff(t *testing.T) {
	onPaths(t, []path{direct}, func(t *testing.T, n *network) {
		n.handler = func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Server", "nginx"); answer(w, r) }
		n.expect(n.call(write), 0, 1)
		n.down.Store(true)
		n.expect(n.call(write), rpc.NotSent, 1)
		h.Equal(t, "after a local gateway refused", refusedAt(n.client).IsZero(), true)
	})
	onPaths(t, []path{direct}, func(t *testing.T, n *network) {
		n.client.Dial = func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("too many open files") }
		n.expect(n.call(write), rpc.NotSent, 0)
		h.Equal(t, "after a failure of our own", refusedAt(n.client).IsZero(), true)
	})
}

// The stop comes with the connection, so only the check just before writing can see it.
func TestAStopJustBeforeWritingKeepsTheMessageBack(t *testing.T) {
	onPaths(t, allPaths, func(t *testing.T, n *network) {
		n.expect(n.call(write), 0, 1)
		for range 50 {
			maySend, stop := context.WithCancelCause(context.Background())
			// The token is fetched after the first check, on every path.
			n.client.Token = func(string) (string, error) { stop(errStopped); return h.Token, nil }
			o := n.callWhile(maySend, write)
			time.Sleep(time.Millisecond)
			h.Equal(t, "error", o.err, errStopped)
			h.Equal(t, "times Sent", len(o.sent), 0)
			h.Equal(t, "requests", n.requests.Load(), 1)

			n.client.Token = func(string) (string, error) { return h.Token, nil }
			n.expect(n.call(write), 0, 2)
			n.requests.Store(1)
		}
	})
}

func TestAStopEndsOnlyTheWaitToSend(t *testing.T) {
	stopAfter := func(d time.Duration) context.Context {
		ctx, stop := context.WithCancelCause(context.Background())
		time.AfterFunc(d, func() { stop(errStopped) })
		return ctx
	}
	onPaths(t, allPaths, func(t *testing.T, n *network) {
		n.client.InputClosed = make(chan struct{})
		n.down.Store(true)
		o := n.callWhile(stopAfter(time.Second), write)
		h.Equal(t, "while the node is down", fmt.Sprint(o.err, " ", o.took), "stopped 1s")

		n.down.Store(false)
		n.handler = func(w http.ResponseWriter, r *http.Request) { time.Sleep(time.Minute); answer(w, r) }
		n.expect(n.callWhile(stopAfter(time.Second), write), 0, 1)

		n.handler = limited(1, http.StatusTooManyRequests, "10")
		o = n.callWhile(stopAfter(time.Second), write)
		h.Equal(t, "behind a rate limit", fmt.Sprint(o.err, " ", o.took), "stopped 1s")
		h.Equal(t, "requests", n.requests.Load(), 2)
	})
}

func TestCreationsAreWrittenApart(t *testing.T) {
	onPaths(t, allPaths, func(t *testing.T, n *network) {
		times := make([]time.Duration, 5)
		var calls sync.WaitGroup
		for i := range times {
			calls.Go(func() { times[i] = n.call(h.Call(7, "create_conversation")).sent[0] })
		}
		calls.Wait()
		slices.Sort(times)
		h.Equal(t, "written at", fmt.Sprint(times), "[0s 4ms 8ms 12ms 16ms]")
	})
}

func TestAnOutageThatEndedUnnoticedNoLongerCounts(t *testing.T) {
	onPaths(t, allPaths, func(t *testing.T, n *network) {
		n.client.InputClosed = make(chan struct{})
		n.down.Store(true)
		h.Equal(t, "the first waits", n.call(write).took, 15*time.Second)
		h.Equal(t, "one right behind it waits", n.call(write).took, 0)

		time.Sleep(10 * time.Second)
		time.AfterFunc(5*time.Second, func() { n.down.Store(false) })
		n.expect(n.call(write), 0, 1)
	})
}

// serveFrames is an HTTP/2 server that meets the first request with turnAway, and answers later ones.
func (n *network) serveFrames(turnAway func(*frames.Framer, uint32)) {
	n.serve = func(conn net.Conn) {
		_, _ = io.CopyN(io.Discard, conn, int64(len(frames.ClientPreface)))
		framer := frames.NewFramer(conn, conn)
		_ = framer.WriteSettings()
		for {
			frame, err := framer.ReadFrame()
			if err != nil {
				return
			}
			stream := frame.Header().StreamID
			if last, ok := frame.(interface{ StreamEnded() bool }); !ok || !last.StreamEnded() {
				continue
			}
			if n.requests.Add(1) == 1 {
				turnAway(framer, stream)
				continue
			}
			var head bytes.Buffer
			_ = hpack.NewEncoder(&head).WriteField(hpack.HeaderField{Name: ":status", Value: "200"})
			_ = framer.WriteHeaders(frames.HeadersFrameParam{StreamID: stream, BlockFragment: head.Bytes(), EndHeaders: true})
			_ = framer.WriteData(stream, true, rpc.Success([]byte("7"), []byte("{}")))
		}
	}
}

// RFC 9113, section 8.7, names the two cases in which a request was certainly not processed.
func TestHTTP2ResendsOnlyWhatTheServerDisowns(t *testing.T) {
	reset := func(code frames.ErrCode) func(*frames.Framer, uint32) {
		return func(f *frames.Framer, stream uint32) { _ = f.WriteRSTStream(stream, code) }
	}
	for name, c := range map[string]struct {
		turnAway func(*frames.Framer, uint32)
		code     int64
		requests int32
	}{
		"refused stream":        {reset(frames.ErrCodeRefusedStream), 0, 2},
		"GOAWAY before it":      {func(f *frames.Framer, _ uint32) { _ = f.WriteGoAway(0, frames.ErrCodeNo, nil) }, 0, 2},
		"GOAWAY that covers it": {func(f *frames.Framer, stream uint32) { _ = f.WriteGoAway(stream, frames.ErrCodeNo, nil) }, rpc.OutcomeUnknown, 1},
		"protocol error":        {reset(frames.ErrCodeProtocol), rpc.OutcomeUnknown, 1},
		"internal error":        {reset(frames.ErrCodeInternal), rpc.OutcomeUnknown, 1},
	} {
		t.Run(name, func(t *testing.T) {
			onPaths(t, []path{http2}, func(_ *testing.T, n *network) {
				n.serveFrames(c.turnAway)
				n.expect(n.call(write), c.code, c.requests)
			})
			onPaths(t, []path{http2}, func(_ *testing.T, n *network) {
				n.serveFrames(c.turnAway)
				n.expect(n.stopAll(), c.code, c.requests)
			})
		})
	}
}

func TestADeadHTTP2PeerIsNoticedWithinAMinute(t *testing.T) {
	onPaths(t, []path{http2}, func(t *testing.T, n *network) {
		n.handler = func(_ http.ResponseWriter, r *http.Request) { n.silent.Store(true); <-r.Context().Done() }
		o := n.call(write)
		n.expect(o, rpc.OutcomeUnknown, 1)
		h.Equal(t, "within a minute", o.took < time.Minute, true)
	})
}

func TestRemoteConnectionsAreKept(t *testing.T) {
	dialsAfter := func(n *network, pause time.Duration) int32 {
		time.Sleep(pause)
		h.Equal(n.t, "error", n.call(write).err, nil)
		return n.dials.Load()
	}
	t.Run("for 30 s", func(t *testing.T) {
		onPaths(t, []path{plain, secure, http2}, func(t *testing.T, n *network) {
			h.Equal(t, "dials", fmt.Sprint(dialsAfter(n, 0), dialsAfter(n, 29*time.Second), dialsAfter(n, 31*time.Second)), "1 1 2")
		})
	})
	t.Run("for less than Keep-Alive says", func(t *testing.T) {
		onPaths(t, []path{plain, secure}, func(t *testing.T, n *network) {
			n.handler = func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Keep-Alive", "max=100, Timeout=5")
				answer(w, r)
			}
			h.Equal(t, "dials", fmt.Sprint(dialsAfter(n, 0), dialsAfter(n, 2*time.Second), dialsAfter(n, 4*time.Second)), "1 1 2")
			h.Equal(t, "requests", n.requests.Load(), 3)
		})
	})
}

func TestTrafficIsReported(t *testing.T) {
	onPaths(t, allPaths, func(t *testing.T, n *network) {
		var mu sync.Mutex
		var totals []int64
		outerCalls := 0
		ctx := transport.WithTraffic(t.Context(), func(int64) { mu.Lock(); outerCalls++; mu.Unlock() })
		ctx = transport.WithTraffic(ctx, func(sent int64) { mu.Lock(); totals = append(totals, sent); mu.Unlock() })
		response, err := n.client.Do(ctx, transport.Request{Method: http.MethodPost, Path: "/", Body: make([]byte, 300_000)})
		if err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Millisecond)
		beforeReading := len(totals)
		_, _ = io.ReadAll(response.Body)
		response.Body.Close()

		h.Equal(t, "first and last", fmt.Sprint(totals[0], totals[len(totals)-1]), "0 300000")
		h.Equal(t, "in pieces, and on reading", beforeReading > 5 && len(totals) > beforeReading, true)
		h.Equal(t, "the outer one's calls", outerCalls, len(totals))
	})
}
