//go:build unix

package transport

import (
	"errors"
	"syscall"
)

// nothingToRead reports whether a socket has neither data nor an end waiting.
func nothingToRead(fd uintptr) bool {
	var one [1]byte
	_, _, err := syscall.Recvfrom(int(fd), one[:], syscall.MSG_PEEK)
	return err == syscall.EAGAIN
}

// nothingListens reports whether a dial failed because the port or socket has no server.
func nothingListens(err error) bool {
	return errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ENOENT)
}

// forbidden reports whether a dial failed because the system does not allow it.
func forbidden(err error) bool {
	return errors.Is(err, syscall.EPERM) || errors.Is(err, syscall.EACCES)
}
