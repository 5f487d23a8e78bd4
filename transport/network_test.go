package transport_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/wire/rpc"
	"clarkcant/transport"
)

func clientFor(t *testing.T, address string) *transport.Client {
	base, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	client := &transport.Client{URL: base, Local: true, Token: func(string) (string, error) { return h.Token, nil }}
	t.Cleanup(client.Close)
	return client
}

// post returns the response's body, or the error's text.
func post(t *testing.T, client *transport.Client, path string) string {
	response, err := client.Do(t.Context(), transport.Request{Method: http.MethodPost, Path: path, Body: []byte("{}")})
	if err != nil {
		return fmt.Sprint(rpc.AsFault(err).Code, " ", err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

var describe = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	fmt.Fprint(w, r.RequestURI, " ", r.Header.Get("Authorization") == "Bearer "+h.Token, " ", r.Header.Get("Proxy-Authorization"))
})

func TestConnectionsAreReusedUntilTheNodeClosesThem(t *testing.T) {
	var opened atomic.Int32
	server := httptest.NewUnstartedServer(describe)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	client := clientFor(t, server.URL+"/pre%20fix")
	for range 20 {
		h.Equal(t, "request", post(t, client, "/a%2Fb?x=1"), "/pre%20fix/a%2Fb?x=1 true ")
	}
	if opened.Load() > 10 {
		t.Errorf("20 requests opened %d connections", opened.Load())
	}
	server.CloseClientConnections()
	h.Equal(t, "after the node closed them", post(t, client, "/"), "/pre%20fix/ true ")
}

// Node.js closes an idle connection after about 5 s, and a POST that meets the close is lost.
func TestALocalConnectionIsNotUsedAfterAPause(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RemoteAddr) }))
	defer server.Close()
	client := clientFor(t, server.URL)
	before := post(t, client, "/")
	time.Sleep(time.Second)
	after := post(t, client, "/")
	h.Contains(t, after, "127.0.0.1:")
	h.Equal(t, "the same connection", before == after, false)
}

// 0.0.0.0 stands for a name that resolves to another machine: it is no loopback address, yet leads only to this test's server.
func TestALocalTokenStaysOnLoopback(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Go turns 0.0.0.0 into 127.0.0.1 here")
	}
	for _, server := range []*httptest.Server{httptest.NewServer(describe), httptest.NewTLSServer(describe)} {
		client := clientFor(t, strings.Replace(server.URL, "127.0.0.1", "0.0.0.0", 1))
		h.Contains(t, post(t, client, "/"), "-31001", "not this machine", "Write 127.0.0.1")
		h.Equal(t, "seen to be off", refusedAt(client).IsZero(), true)
		server.Close()
	}
}

func TestAClosedPortShowsThatTheNodeIsOff(t *testing.T) {
	server := httptest.NewServer(describe)
	server.Close()
	client := clientFor(t, server.URL)
	h.Contains(t, post(t, client, "/"), "-31001", "Start the node")
	h.Equal(t, "seen to be off", refusedAt(client).IsZero(), false)
}

func TestTLS(t *testing.T) {
	for _, withHTTP2 := range []bool{false, true} {
		t.Run(fmt.Sprint("HTTP2 ", withHTTP2), func(t *testing.T) { testTLS(t, withHTTP2) })
	}
}

func testTLS(t *testing.T, withHTTP2 bool) {
	server := httptest.NewUnstartedServer(describe)
	server.EnableHTTP2 = withHTTP2
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.Config.ErrorLog = quietLog
	server.StartTLS()
	defer server.Close()
	postWith := func(config *tls.Config) string {
		client := clientFor(t, server.URL)
		client.TLS = config
		return post(t, client, "/a%2Fb?c")
	}
	h.Contains(t, postWith(nil), "-31001", "--ca-file")
	config := trusting(server)
	h.Contains(t, postWith(config), "--cert-file")
	config.Certificates = server.TLS.Certificates
	h.Equal(t, "with both", postWith(config), "/a%2Fb?c true ")

	plain := httptest.NewServer(describe)
	defer plain.Close()
	h.Contains(t, post(t, clientFor(t, strings.Replace(plain.URL, "http", "https", 1)), "/"), "-31001", "write http://")
}

func trusting(server *httptest.Server) *tls.Config {
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	return &tls.Config{RootCAs: roots}
}

// remote returns a client of a named host whose every dial goes to the proxy, and must be meant for it.
func remote(t *testing.T, address, proxy string) *transport.Client {
	client := clientFor(t, address)
	via, _ := url.Parse(proxy)
	client.Local, client.Proxy = false, http.ProxyURL(via)
	client.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if address != via.Host {
			return nil, errors.New("dialled " + address)
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	return client
}

func splice(conn net.Conn, node *httptest.Server) {
	defer conn.Close()
	inner, err := net.Dial("tcp", node.Listener.Addr().String())
	if err != nil {
		return
	}
	go func() { _, _ = io.Copy(inner, conn); inner.Close() }()
	_, _ = io.Copy(conn, inner)
}

func TestHTTPProxy(t *testing.T) {
	node := httptest.NewTLSServer(describe)
	defer node.Close()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method != http.MethodConnect:
			describe(w, r)
		case r.RequestURI != "example.com:443" || r.Header.Get("Authorization") != "" || r.Header.Get("Proxy-Authorization") != "Basic dTpw":
			w.WriteHeader(http.StatusProxyAuthRequired)
		default:
			conn, _, _ := w.(http.Hijacker).Hijack()
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
			splice(conn, node)
		}
	}))
	defer proxy.Close()
	withPassword := strings.Replace(proxy.URL, "//", "//u:p@", 1)

	client := remote(t, "https://example.com", withPassword)
	client.TLS = trusting(node)
	h.Equal(t, "through a tunnel", post(t, client, "/x"), "/x true ")
	h.Contains(t, post(t, remote(t, "https://example.com", proxy.URL), "/x"), "-31001", "HTTP 407", "HTTPS_PROXY")
	h.Equal(t, "plain http", post(t, remote(t, "http://example.com", withPassword), "/x?y"), "http://example.com/x?y true Basic dTpw")

	local := clientFor(t, node.URL)
	local.TLS, local.Proxy = trusting(node), func(*http.Request) (*url.URL, error) { return nil, errors.New("asked") }
	h.Equal(t, "never for loopback", post(t, local, "/x"), "/x true ")
}

func TestAProxysPasswordIsASecret(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "p@ss word or p%40ss%20word in "+r.Header.Get("Proxy-Authorization"), http.StatusProxyAuthRequired)
	}))
	client := remote(t, "http://example.com", strings.Replace(proxy.URL, "//", "//u:p%40ss%20word@", 1))
	response, err := client.Do(t.Context(), transport.Request{Method: http.MethodGet, Path: "/"})
	if err != nil {
		t.Fatal(err)
	}
	h.Contains(t, client.Refusal(response).Error(), "[redacted] or [redacted] in Basic [redacted])")
	response.Body.Close()

	proxy.Close()
	client.Close()
	failure := post(t, client, "/")
	h.Contains(t, failure, "-31001", "the proxy at 127.0.0.1:", "HTTPS_PROXY")
	h.Equal(t, "shows the password", strings.Contains(failure, "ss%20word"), false)
}

func TestSOCKSProxy(t *testing.T) {
	node := httptest.NewServer(describe)
	defer node.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		for _, step := range [][2]string{{"\x05\x01\x00", "\x05\x00"}, {"\x05\x01\x00\x03\x0bexample.com\x00\x50", "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00"}} {
			got := make([]byte, len(step[0]))
			_, _ = io.ReadFull(conn, got)
			h.Equal(t, "SOCKS request", string(got), step[0])
			_, _ = io.WriteString(conn, step[1])
		}
		splice(conn, node)
	}()
	h.Equal(t, "request", post(t, remote(t, "http://example.com", "socks5://"+listener.Addr().String()), "/x"), "/x true ")
}

func TestRemoteNodeIsNotDialledWithoutAToken(t *testing.T) {
	client := remote(t, "https://example.com", "")
	client.Token = func(string) (string, error) { return "", errors.New("none is set") }
	h.Contains(t, post(t, client, "/"), "-31002", "none is set", "CLARKCANT_TOKEN")
}

func TestEventsArriveAsSoonAsTheyAreWhole(t *testing.T) {
	for _, end := range []string{"\n\n", "\r\n\r\n", "\r\r"} {
		stream := io.MultiReader(strings.NewReader("data: "+strings.Repeat("x", 1<<17)+end), iotest.ErrReader(errors.New("read on")))
		source := &watchedReader{Reader: iotest.OneByteReader(stream)}
		for event, err := range transport.Events(source) {
			h.Equal(t, "error", err, nil)
			h.Equal(t, "size", len(event.Data), 1<<17)
			break
		}
		h.Equal(t, "read past the event", source.failed, false)
	}
}

type watchedReader struct {
	io.Reader
	failed bool
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.failed = r.failed || err != nil
	return n, err
}

var quietLog = log.New(io.Discard, "", 0)

func refusedAt(client *transport.Client) time.Time {
	at, _ := client.LastRefused()
	return at
}

func TestAForbiddenConnectionIsNotANodeThatIsOff(t *testing.T) {
	denied := syscall.EPERM
	if runtime.GOOS == "windows" {
		denied = 10013 // WSAEACCES
	}
	client := clientFor(t, "http://127.0.0.1:1")
	client.Dial = func(context.Context, string, string) (net.Conn, error) {
		return nil, &net.OpError{Op: "dial", Err: os.NewSyscallError("socket", denied)}
	}
	got := post(t, client, "/")
	h.Contains(t, got, "-31001", "The system forbids this connection")
	h.Equal(t, "told to start the node", strings.Contains(got, "Start the node"), false)
}
