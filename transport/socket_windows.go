package transport

import (
	"errors"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

var wsaPoll = windows.NewLazySystemDLL("ws2_32.dll").NewProc("WSAPoll")

// nothingToRead reports whether a socket has neither data nor an end waiting.
func nothingToRead(fd uintptr) bool {
	const pollRDNORM = 0x100
	poll := struct {
		fd              uintptr
		events, revents int16
	}{fd: fd, events: pollRDNORM}
	ready, _, _ := wsaPoll.Call(uintptr(unsafe.Pointer(&poll)), 1, 0)
	return int32(ready) == 0
}

// nothingListens reports whether a dial failed because the port or socket has no server.
func nothingListens(err error) bool {
	return errors.Is(err, windows.WSAECONNREFUSED) || errors.Is(err, syscall.ECONNREFUSED)
}

// forbidden reports whether a dial failed because the system does not allow it.
func forbidden(err error) bool { return errors.Is(err, windows.WSAEACCES) }
