package main

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
)

// server stands in for a node, as cheaply as it can.
type server struct {
	net.Listener
	options *options
	url     string
	token   string
	// mark is in its answer to initialize, and in none that a bridge makes up.
	mark string
	// certificate is nil without -https.
	certificate *x509.Certificate
	size        int
	reply       reply
	created     atomic.Int64
	logs        logs
}

func newServer(o *options, size int) *server {
	return &server{options: o, token: rand.Text(), mark: serverName, size: size, reply: newReply(size), logs: logs{asked: map[string][][]byte{}}}
}

// startServer serves replies of the given size until it is closed.
func startServer(o *options, size int) (*server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := newServer(o, size)
	s.Listener = listener
	s.url = "http://" + listener.Addr().String()
	if o.https {
		// httptest has a ready certificate for loopback.
		lender := httptest.NewTLSServer(nil)
		lender.Close()
		s.Listener = tls.NewListener(listener, lender.TLS)
		s.certificate = lender.Certificate()
		s.url = "https://" + listener.Addr().String()
	}
	go func() {
		for {
			conn, err := s.Accept()
			if err != nil {
				return
			}
			go s.serve(conn)
		}
	}()
	return s, nil
}

func (s *server) serve(conn net.Conn) {
	defer conn.Close()
	in, out := bufio.NewReader(conn), bufio.NewWriter(conn)
	var body bytes.Buffer
	var answer [][]byte
	for out.Flush() == nil {
		request, err := http.ReadRequest(in)
		if err != nil {
			return
		}
		body.Reset()
		if _, err := body.ReadFrom(request.Body); err != nil {
			return
		}
		if status := s.refusal(request); status != 0 {
			writeStatus(out, status)
		} else {
			answer = s.appendAnswer(answer[:0], body.Bytes())
			s.writeAnswer(out, answer)
		}
	}
}

// refusal returns the status with which a request is turned away, or 0.
func (s *server) refusal(request *http.Request) int {
	switch token, _ := strings.CutPrefix(request.Header.Get("Authorization"), "Bearer "); {
	case request.URL.Path != "/mcp":
		return http.StatusNotFound
	case request.Method != http.MethodPost:
		// This comes before the token: some bridges open with a GET, and start OAuth on a 401.
		return http.StatusMethodNotAllowed
	case token != s.token:
		return http.StatusForbidden
	}
	return 0
}

// The fixed pieces of an answer.
var (
	answerStart  = []byte(`{"jsonrpc":"2.0","id":`)
	answerMiddle = []byte(`,"result":`)
	answerEnd    = []byte(`}`)
	newline      = []byte("\n")
)

// appendAnswer appends the pieces of the answer to a message; a notification has none.
func (s *server) appendAnswer(pieces [][]byte, message []byte) [][]byte {
	var batch []json.RawMessage
	if bytes.HasPrefix(message, []byte("[")) && json.Unmarshal(message, &batch) == nil {
		separator := "["
		for _, item := range batch {
			pieces = s.appendAnswer(append(pieces, []byte(separator)), item)
			separator = ","
		}
		return append(pieces, []byte("]"))
	}
	id, _ := member(message, `"id":`)
	if id == nil {
		return pieces
	}
	pieces = append(pieces, answerStart, id, answerMiddle)
	method, _ := member(message, `"method":`)
	tool, _ := member(message, `"name":`)
	switch {
	case string(tool) == `"ask_clark"`:
		conversation, _ := member(message, `"conversationId":`)
		if conversation == nil {
			conversation = []byte(`"conv_new"`)
		}
		if s.options.conversations > 0 {
			s.logs.add(conversation, message)
		}
		pieces = append(pieces, s.reply.beforeID, conversation, s.reply.afterID)
	case string(tool) == `"create_conversation"`:
		pieces = append(pieces, createdConversation(s.created.Add(1)))
	case string(tool) == `"read_conversation"`:
		pieces = s.logs.appendPage(pieces, message, s.reply)
	case string(method) == `"initialize"`:
		pieces = append(pieces, []byte(initializeResult))
	case string(method) == `"tools/list"`:
		pieces = append(pieces, []byte(`{"tools":[]}`))
	default:
		pieces = append(pieces, []byte(`{}`))
	}
	return append(pieces, answerEnd)
}

// The writers below leave errors to out, whose next Flush reports them.

func writeStatus(out *bufio.Writer, status int) {
	fmt.Fprintf(out, "HTTP/1.1 %d %s\r\nContent-Length: 0\r\n\r\n", status, http.StatusText(status))
}

// writeAnswer sends a chunked body that ends in a newline, as the real node does.
func (s *server) writeAnswer(out *bufio.Writer, pieces [][]byte) {
	if len(pieces) == 0 {
		writeStatus(out, http.StatusAccepted)
		return
	}
	contentType := "application/json"
	if s.options.eventStream {
		contentType = "text/event-stream"
		pieces = append(slices.Insert(pieces, 0, []byte("event: message\ndata: ")), newline)
	}
	pieces = append(pieces, newline)
	fmt.Fprintf(out, "HTTP/1.1 200 OK\r\nContent-Type: %s\r\nTransfer-Encoding: chunked\r\n\r\n", contentType)
	if s.options.writeSize == 0 {
		writeChunk(out, pieces...)
	} else {
		for part := range slices.Chunk(bytes.Join(pieces, nil), s.options.writeSize) {
			writeChunk(out, part)
			_ = out.Flush()
		}
	}
	writeChunk(out)
}

func writeChunk(out *bufio.Writer, pieces ...[]byte) {
	size := 0
	for _, piece := range pieces {
		size += len(piece)
	}
	fmt.Fprintf(out, "%x\r\n", size)
	for _, piece := range pieces {
		_, _ = out.Write(piece)
	}
	_, _ = out.WriteString("\r\n")
}
