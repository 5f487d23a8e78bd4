package main

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

// bareSocket posts calls with no bridge between. Its times are what the delay
// figures subtract.
type bareSocket struct {
	net.Conn
	in    *bufio.Reader
	token string
	calls *calls
}

func dialBare(s *server) (*bareSocket, error) {
	conn, err := net.Dial("tcp", s.Addr().String())
	if err != nil {
		return nil, err
	}
	if s.certificate != nil {
		roots := x509.NewCertPool()
		roots.AddCert(s.certificate)
		conn = tls.Client(conn, &tls.Config{RootCAs: roots, ServerName: "127.0.0.1"})
	}
	return &bareSocket{conn, bufio.NewReaderSize(conn, 256<<10), s.token, newCalls(s.options)}, nil
}

func (b *bareSocket) roundTrip() (time.Duration, error) {
	body := b.calls.appendMessage(nil)
	request := fmt.Appendf(nil, "POST /mcp HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
		b.RemoteAddr(), b.token, len(body), body)
	began := time.Now()
	if _, err := b.Write(request); err != nil {
		return 0, err
	}
	response, err := http.ReadResponse(b.in, nil)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("the bare socket got %s", response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return time.Since(began), err
}
