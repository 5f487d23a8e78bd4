package main

import (
	"bytes"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"time"
)

const roundTripTime = 100 * time.Millisecond

// startRemoteServer serves as a node behind Caddy does, over TLS and HTTP/2 or HTTP/1.1, from far away.
func startRemoteServer(o *options, size int) (*server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := newServer(o, size)
	gateway := httptest.NewUnstartedServer(s)
	gateway.EnableHTTP2 = true
	gateway.Config.ErrorLog = log.New(io.Discard, "", 0)
	gateway.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	gateway.StartTLS()
	s.Listener = listener
	s.certificate = gateway.Certificate()
	s.url = "https://" + listener.Addr().String()
	go func() {
		defer gateway.Close()
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go forwardSlowly(client, gateway.Listener.Addr().String())
		}
	}()
	return s, nil
}

func (s *server) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	if status := s.refusal(request); status != 0 {
		w.WriteHeader(status)
	} else if answer := s.appendAnswer(nil, body); len(answer) == 0 {
		w.WriteHeader(http.StatusAccepted)
	} else {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(bytes.Join(append(answer, newline), nil))
	}
}

// forwardSlowly joins client to address as a distant network would.
func forwardSlowly(client net.Conn, address string) {
	time.Sleep(roundTripTime) // TCP's handshake, which loopback makes at once
	far, err := net.Dial("tcp", address)
	if err != nil {
		client.Close()
		return
	}
	go copyLate(client, far)
	copyLate(far, client)
}

// copyLate delivers each piece half a round trip after it was read. One piece does not hold up the next.
func copyLate(to, from net.Conn) {
	type piece struct {
		data []byte
		due  time.Time
	}
	pieces := make(chan piece, 1024)
	defer close(pieces)
	go func() {
		defer to.Close()
		for p := range pieces {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.data)
		}
	}()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		pieces <- piece{bytes.Clone(buffer[:n]), time.Now().Add(roundTripTime / 2)}
		if err != nil {
			return
		}
	}
}
