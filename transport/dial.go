package transport

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"syscall"
	"time"
)

// dialError is a failure to get a connection, so nothing was sent.
type dialError struct {
	cause error
	// fix is set when waiting will not help.
	fix   string
	began time.Time
}

func (e *dialError) Error() string { return e.cause.Error() }

// newDialError explains why a dial under ctx failed.
func newDialError(ctx context.Context, err error, began time.Time) *dialError {
	if ctx.Err() != nil {
		return &dialError{cause: context.Cause(ctx), began: began}
	}
	if known, ok := errors.AsType[*dialError](err); ok {
		return &dialError{known.cause, known.fix, began}
	}
	if forbidden(err) {
		return &dialError{err, forbiddenFix, began}
	}
	return &dialError{err, tlsFix(err), began}
}

const forbiddenFix = "The system forbids this connection, as a coding agent's sandbox or a firewall does; the node may well be running.\n" +
	"Allow network access there, or run the command outside it"

// tlsFix returns what cures a failed handshake, or "" if err is none that needs curing.
func tlsFix(err error) string {
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case notTLS:
		return "That port does not speak https; write http:// in the url"
	case untrusted:
		return "Check the url; if a private authority signed the certificate, name it with --ca-file"
	case refusedCertificate(err):
		return certificateFix
	}
	return ""
}

const certificateFix = "If the server wants a client certificate, give --cert-file and --key-file"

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

// deadPeerLimit is how long a peer may acknowledge nothing before its connection is given up.
const deadPeerLimit = 45 * time.Second

func (c *Client) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if c.Socket != "" {
		network = "unix"
		address = c.Socket
	}
	if c.Dial != nil {
		return c.Dial(ctx, network, address)
	}
	dialer := net.Dialer{Control: limitRetransmission,
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: deadPeerLimit / 3, Interval: deadPeerLimit / 9, Count: 6}}
	if c.onThisMachine() {
		// Keep-alive probes find nothing here, and cost system calls on every dial.
		dialer = net.Dialer{Control: stayLocal, KeepAlive: -1}
	}
	return dialer.DialContext(ctx, network, address)
}

// abandonedDialLimit ends a dial that net/http lets go on after its request has given up.
const abandonedDialLimit = waitWhileOpen + time.Second

func (c *Client) dialRemote(ctx context.Context, network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, abandonedDialLimit)
	defer cancel()
	return c.dial(ctx, network, address)
}

// stayLocal stops "localhost" from resolving to another machine, which would get the local token.
func stayLocal(network, address string, _ syscall.RawConn) error {
	if network == "unix" {
		return nil
	}
	if ip, err := netip.ParseAddrPort(address); err == nil && ip.Addr().IsLoopback() {
		return nil
	}
	return &dialError{cause: errors.New("the name resolves to " + address + ", which is not this machine"), fix: "Write 127.0.0.1 in the url"}
}

func hostPort(u *url.URL) string { return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "80")) }

// openCheck returns a test, which does not block, of whether an idle connection is still
// open. It finds one that a restarting node has closed before a message is lost on it.
func openCheck(socket net.Conn) func() bool {
	never := func() bool { return false } // a connection that cannot be checked is used once
	withDescriptor, ok := socket.(syscall.Conn)
	if !ok {
		return never
	}
	raw, err := withDescriptor.SyscallConn()
	if err != nil {
		return never
	}
	var open bool
	check := func(fd uintptr) { open = nothingToRead(fd) }
	return func() bool { return raw.Control(check) == nil && open }
}
