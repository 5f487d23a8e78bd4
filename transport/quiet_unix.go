//go:build unix

package transport

import (
	"net"
	"syscall"
)

// quietCheck peeks without blocking. It finds a connection that a restarting
// node has closed before a message is lost on it.
func quietCheck(socket net.Conn) func() bool {
	withDescriptor, ok := socket.(syscall.Conn)
	if !ok {
		return neverKnown
	}
	raw, err := withDescriptor.SyscallConn()
	if err != nil {
		return neverKnown
	}
	var (
		one   [1]byte
		quiet bool
	)
	peek := func(fd uintptr) {
		_, _, err := syscall.Recvfrom(int(fd), one[:], syscall.MSG_PEEK)
		quiet = err == syscall.EAGAIN
	}
	return func() bool { return raw.Control(peek) == nil && quiet }
}

// neverKnown makes a connection that cannot be checked single-use.
func neverKnown() bool { return false }
