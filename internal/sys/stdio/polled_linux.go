package stdio

import (
	"io"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Polled returns a reader of file that waits in the runtime's poller. A read
// that blocks in the kernel instead ties up a processor, and costs about 55 µs a call.
//
// Other processes share stdin, so it is not made non-blocking. A private epoll
// descriptor, which is readable whenever stdin is, does the waiting.
// Anything but a pipe or a socket is returned as it is.
func Polled(file *os.File) io.Reader {
	if !isPipeOrSocket(file) {
		return file
	}
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return file
	}
	fd := int(file.Fd())
	if unix.EpollCtl(epoll, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLIN}) != nil || unix.SetNonblock(epoll, true) != nil {
		unix.Close(epoll)
		return file
	}
	waiter, err := os.NewFile(uintptr(epoll), "epoll").SyscallConn()
	if err != nil {
		return file
	}
	return &polled{file: file, waiter: waiter}
}

type polled struct {
	file   *os.File
	waiter syscall.RawConn
}

func (p *polled) Read(buffer []byte) (int, error) {
	// If the wait fails, a plain read is still right.
	_ = p.waiter.Read(ready)
	return p.file.Read(buffer)
}

func ready(epoll uintptr) bool {
	var events [1]unix.EpollEvent
	n, _ := unix.EpollWait(int(epoll), events[:], 0)
	return n != 0
}
