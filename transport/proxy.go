package transport

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"

	socks "golang.org/x/net/proxy"
)

const proxyFix = "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY"

func (c *Client) proxyURL() (*url.URL, error) {
	if c.Local {
		return nil, nil
	}
	pick := c.Proxy
	if pick == nil {
		pick = http.ProxyFromEnvironment
	}
	proxy, err := pick(&http.Request{URL: c.URL})
	if err != nil {
		// Its own words could quote the proxy's password.
		return nil, &finalError{errors.New("the proxy setting is not usable"), proxyFix}
	}
	return proxy, nil
}

func isHTTP(proxy *url.URL) bool { return proxy.Scheme == "http" || proxy.Scheme == "https" }

// tunnels is false only for plain http through an HTTP proxy, which takes requests as they are.
func (c *Client) tunnels(proxy *url.URL) bool { return c.URL.Scheme == "https" || !isHTTP(proxy) }

// passThrough turns a connection to the proxy into one that carries requests to the node.
func (c *Client) passThrough(ctx context.Context, proxy *url.URL, stream net.Conn) (_ net.Conn, err error) {
	if !isHTTP(proxy) {
		dialer, err := socks.FromURL(proxy, dialed{stream})
		if err != nil {
			return nil, &finalError{err, proxyFix}
		}
		return dialer.Dial("tcp", hostPort(c.URL))
	}
	if proxy.Scheme == "https" {
		if stream, err = c.secure(ctx, stream, proxy.Hostname()); err != nil {
			return nil, err
		}
	}
	if !c.tunnels(proxy) {
		return stream, nil
	}

	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Host: hostPort(c.URL)}, Header: proxyHeader(nil, proxy)}
	tunnel := newConn(stream, stream)
	tunnel.write(request)
	response, err := tunnel.readHead(request)
	if err != nil || response.StatusCode == http.StatusOK {
		return stream, err
	}
	err = fmt.Errorf("the proxy at %s answered HTTP %d", proxy.Host, response.StatusCode)
	if response.StatusCode < http.StatusInternalServerError {
		err = &finalError{err, proxyFix}
	}
	return nil, err
}

// forProxy rewrites a request into the absolute form that an HTTP proxy takes.
func forProxy(request *http.Request, proxy *url.URL) *http.Request {
	rewritten, target := *request, *request.URL
	target.Opaque = "//" + target.Host + target.Opaque
	rewritten.URL, rewritten.Header = &target, proxyHeader(request.Header, proxy)
	return &rewritten
}

func proxyHeader(base http.Header, proxy *url.URL) http.Header {
	header := http.Header{}
	if proxy.User != nil {
		password, _ := proxy.User.Password()
		(&http.Request{Header: header}).SetBasicAuth(proxy.User.Username(), password)
		header = http.Header{"Proxy-Authorization": header["Authorization"]}
	}
	maps.Copy(header, base)
	return header
}

// dialed hands the SOCKS client a connection that is already open.
type dialed struct{ net.Conn }

func (d dialed) Dial(_, _ string) (net.Conn, error) { return d.Conn, nil }
