package transport

import (
	"bytes"
	"maps"
	"net/http"
	"sync/atomic"

	"clarkcant/internal/wire/rpc"
)

// headerSet is a request's own headers. It remembers the head that they last
// went into, which is the same for every message of an MCP session.
type headerSet struct {
	own  http.Header
	last atomic.Pointer[head]
}

// head is all of a request but its body.
type head struct {
	credential *credential
	request    *http.Request
	// written is the head as HTTP/1.1, up to where its Content-Length goes. Only direct requests use it.
	written []byte
}

func (h *head) fits(x *exchange, credential *credential) bool {
	return h.credential == credential && h.request.Method == x.method && h.request.URL == x.target
}

// headFor returns the head of x, with the current token.
func (c *Client) headFor(x *exchange) (*head, error) {
	token, err := c.Token("")
	x.token = token
	if err != nil && !x.public {
		return nil, c.noToken(err)
	}
	credential := c.credentialFor(x.token)
	if last := x.header.last.Load(); last != nil && last.fits(x, credential) {
		return last, nil
	}
	header := maps.Clone(credential.header)
	maps.Copy(header, x.header.own)
	request := &http.Request{Method: x.method, URL: x.target, Host: c.Header.Get("Host"), Header: header}
	var written bytes.Buffer
	if err := request.Write(&written); err != nil {
		return nil, &rpc.Fault{Code: rpc.NotSent, Lasting: true, Cause: "not sent: " + c.quote(err.Error()), Next: checkURL, Also: doctorHelps}
	}
	// Each exchange adds its own length and the blank line.
	start := bytes.TrimSuffix(written.Bytes(), []byte("\r\n"))
	start = bytes.Replace(start, []byte("\r\nContent-Length: 0\r\n"), []byte("\r\n"), 1)
	fresh := &head{credential, request, start}
	x.header.last.Store(fresh)
	return fresh, nil
}
