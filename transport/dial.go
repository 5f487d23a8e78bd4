package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/netip"
	"net/url"
	"syscall"
)

// finalError is a failure to connect that waiting will not cure.
type finalError struct {
	cause error
	fix   string
}

func (e *finalError) Error() string { return e.cause.Error() }

// dial opens a connection that is ready for a request.
func (c *Client) dial(ctx context.Context) (*conn, error) {
	proxy, err := c.proxyURL()
	if err != nil {
		return nil, err
	}
	var socket net.Conn
	switch {
	case c.Socket != "":
		socket, err = c.open(ctx, "unix", c.Socket)
	case proxy != nil:
		socket, err = c.open(ctx, "tcp", hostPort(proxy))
	default:
		socket, err = c.open(ctx, "tcp", hostPort(c.URL))
	}
	if err != nil {
		return nil, err
	}

	unwatch := context.AfterFunc(ctx, func() { socket.Close() })
	stream := socket
	if proxy != nil {
		stream, err = c.passThrough(ctx, proxy, socket)
	}
	if err == nil && c.URL.Scheme == "https" {
		stream, err = c.secure(ctx, stream, c.URL.Hostname())
	}
	if !unwatch() && err == nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		socket.Close()
		return nil, err
	}
	conn := newConn(socket, stream)
	if proxy != nil && !c.tunnels(proxy) {
		conn.proxy = proxy
	}
	return conn, nil
}

func (c *Client) open(ctx context.Context, network, address string) (net.Conn, error) {
	if c.Dial != nil {
		return c.Dial(ctx, network, address)
	}
	var dialer net.Dialer
	if c.Local {
		// Keep-alive probes find nothing on loopback, and cost system calls on every dial.
		dialer.KeepAlive = -1
		dialer.Control = stayLocal
	}
	return dialer.DialContext(ctx, network, address)
}

// stayLocal stops "localhost" from resolving to another machine, which would get the local token.
func stayLocal(network, address string, _ syscall.RawConn) error {
	if ip, err := netip.ParseAddrPort(address); network != "unix" && (err != nil || !ip.Addr().IsLoopback()) {
		return &finalError{errors.New("the name resolves to " + address + ", which is not this machine"), "Write 127.0.0.1 in the url"}
	}
	return nil
}

func (c *Client) secure(ctx context.Context, stream net.Conn, host string) (net.Conn, error) {
	config := &tls.Config{}
	if c.TLS != nil {
		config = c.TLS.Clone()
	}
	config.ServerName, config.NextProtos = host, []string{"http/1.1"}
	secured := tls.Client(stream, config)
	err := secured.HandshakeContext(ctx)
	_, broke := errors.AsType[*net.OpError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case err == nil || ctx.Err() != nil || errors.Is(err, io.EOF) || (broke && !refusedCertificate(err)):
		return secured, err
	case notTLS:
		return nil, &finalError{err, "That port does not speak https; write http:// in the url"}
	case refusedCertificate(err):
		return nil, &finalError{err, clientCertificateFix}
	}
	return nil, &finalError{err, "Check the url; if a private authority signed the certificate, name it with --ca-file"}
}

const clientCertificateFix = "The server ended the TLS handshake; if it wants a client certificate, give --cert-file and --key-file"

// refusedCertificate recognises the alerts with which a server ends a handshake.
// Under TLS 1.3 they arrive only after the request was written, but before the server has read it.
func refusedCertificate(err error) bool {
	alert, ok := errors.AsType[*net.OpError](err)
	if !ok || alert.Op != "remote error" {
		return false
	}
	// Handshake failure, the certificate alerts, unknown CA and certificate required.
	for _, number := range []tls.AlertError{40, 42, 43, 44, 45, 46, 48, 116} {
		if alert.Err.Error() == number.Error() {
			return true
		}
	}
	return false
}

func hostPort(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Host
	case u.Scheme == "https":
		return u.Host + ":443"
	case u.Scheme == "http":
		return u.Host + ":80"
	}
	return u.Host + ":1080" // SOCKS
}
