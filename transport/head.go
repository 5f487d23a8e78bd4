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

// headFor returns the head of x, with the current token.
func (c *Client) headFor(x *exchange) (_ *head, err error) {
	if x.token, err = c.Token(""); err != nil && !x.public {
		return nil, c.noToken(err)
	}
	credential := c.credentialFor(x.token)
	if last := x.header.last.Load(); last != nil && last.credential == credential && last.request.Method == x.method && last.request.URL == x.target {
		return last, nil
	}
	header := maps.Clone(credential.header)
	maps.Copy(header, x.header.own)
	request := &http.Request{Method: x.method, URL: x.target, Host: c.Header.Get("Host"), Header: header}
	var written bytes.Buffer
	if err := request.Write(&written); err != nil {
		return nil, &rpc.Fault{Code: rpc.NotSent, Lasting: true, Cause: "not sent: " + c.quote(err.Error()), Next: checkURL, Also: doctorHelps}
	}
	open := bytes.Replace(bytes.TrimSuffix(written.Bytes(), []byte("\r\n")), []byte("\r\nContent-Length: 0\r\n"), []byte("\r\n"), 1)
	fresh := &head{credential, request, open}
	x.header.last.Store(fresh)
	return fresh, nil
}
