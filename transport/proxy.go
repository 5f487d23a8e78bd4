package transport

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

const proxyFix = "Check the proxy's address and password (--proxy, HTTPS_PROXY or HTTP_PROXY), or name the node in NO_PROXY"

// proxyFor returns the proxy on the way to the node, or nil. It is the same for every request.
func (c *Client) proxyFor(*http.Request) (*url.URL, error) {
	if c.onThisMachine() {
		return nil, nil
	}
	pick := c.Proxy
	if pick == nil {
		pick = http.ProxyFromEnvironment
	}
	proxy, err := pick(&http.Request{URL: c.URL})
	if err != nil {
		// Its own words could quote the proxy's password.
		return nil, &dialError{cause: errors.New("the proxy setting is not usable"), fix: proxyFix}
	}
	return proxy, nil
}

// proxyReadsRequests is true for plain http through an HTTP proxy, which needs the whole URL in each request.
func (c *Client) proxyReadsRequests() bool {
	if c.URL.Scheme != "http" {
		return false
	}
	proxy, _ := c.proxyFor(nil)
	return proxy != nil && strings.HasPrefix(proxy.Scheme, "http")
}

// checkTunnel words a proxy's refusal to connect us to the node.
func checkTunnel(_ context.Context, proxy *url.URL, _ *http.Request, response *http.Response) error {
	if response.StatusCode == http.StatusOK {
		return nil
	}
	failure := &dialError{cause: fmt.Errorf("the proxy at %s answered HTTP %d", proxy.Host, response.StatusCode)}
	if response.StatusCode < http.StatusInternalServerError {
		failure.fix = proxyFix
	}
	return failure
}

// proxyPasswords returns the proxy's password as it is, as a URL spells it, and as it is sent.
func (c *Client) proxyPasswords() []string {
	proxy, _ := c.proxyFor(nil)
	if proxy == nil {
		return nil
	}
	password, _ := proxy.User.Password()
	if password == "" {
		return nil
	}
	_, escaped, _ := strings.Cut(proxy.User.String(), ":")
	return []string{password, escaped, base64.StdEncoding.EncodeToString([]byte(proxy.User.Username() + ":" + password))}
}
