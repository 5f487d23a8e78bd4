package transport

import (
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"
)

// connection is what a response arrives on: a direct connection, or a request to net/http.
type connection interface {
	// close breaks the response off. It may be called during a read.
	close()
	// release ends the exchange. The connection may serve another only if the response was read whole.
	release(whole bool)
}

// body is a response's body. Closing it gives the connection back if it can be used again.
type body struct {
	source     io.Reader
	connection connection
	traffic    *traffic
	ended      bool
}

func newBody(source io.Reader, connection connection, traffic *traffic) *body {
	return &body{source: source, connection: connection, traffic: traffic, ended: source == http.NoBody}
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.source.Read(p)
	b.ended = err == io.EOF
	b.traffic.add(0)
	return n, err
}

func (b *body) Close() error {
	switch connection := b.connection; {
	case connection == nil:
	case b.ended:
		connection.release(true)
	default:
		go drain(b.source, connection)
	}
	b.connection = nil
	return nil
}

// drainLimit is how long a body that nobody needs may take to end.
const drainLimit = 100 * time.Millisecond

// drain saves the connection of a body that has all but ended, such as an event stream after its answer.
func drain(source io.Reader, connection connection) {
	timer := time.AfterFunc(drainLimit, connection.close)
	_, err := io.CopyN(io.Discard, source, 4<<10)
	connection.release(timer.Stop() && errors.Is(err, io.EOF))
}

// decompress undoes what a gateway compressed unasked. What net/http asks for, it has undone already.
func (c *Client) decompress(response *http.Response, reads bool) error {
	encoding := strings.ToLower(first(response.Header["Content-Encoding"]))
	hasNoBody := response.ContentLength == 0 || response.Request.Method == http.MethodHead
	if encoding == "" || encoding == "identity" || hasNoBody {
		return nil
	}
	if encoding == "gzip" {
		if plain, err := gzip.NewReader(response.Body); err == nil {
			response.Body = readCloser{plain, response.Body}
			response.ContentLength = -1
			return nil
		}
	}
	response.Body.Close()
	if response.StatusCode == http.StatusAccepted || response.StatusCode >= http.StatusMultipleChoices {
		response.Body = http.NoBody // the status says enough
		return nil
	}
	return c.undecodable(encoding, response.StatusCode, reads)
}

type readCloser struct {
	io.Reader
	io.Closer
}
