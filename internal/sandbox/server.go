package sandbox

import (
	"net"
	"net/http"
	"strconv"
	"time"
)

// Server is a node that listens on a loopback port.
type Server struct {
	// URL is the node's base address, such as http://127.0.0.1:40123.
	URL string

	node    *Node
	http    *http.Server
	stopped chan struct{}
}

// Serve starts serving node on a loopback port; 0 picks a free one.
func Serve(node *Node, port int) (*Server, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, err
	}
	s := &Server{
		URL:  "http://" + listener.Addr().String(),
		node: node,
		// These are the limits of Node.js, which the real node keeps.
		http:    &http.Server{Handler: node, IdleTimeout: 5 * time.Second, ReadHeaderTimeout: time.Minute},
		stopped: make(chan struct{}),
	}
	go func() {
		defer close(s.stopped)
		_ = s.http.Serve(listener) // It returns when Close closes the listener.
	}()
	return s, nil
}

// Close stops listening, drops every connection and closes the node.
func (s *Server) Close() {
	_ = s.http.Close() // Its only error is that of a listener already closed.
	<-s.stopped
	s.node.Close()
}
