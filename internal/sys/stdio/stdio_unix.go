//go:build unix

package stdio

import (
	"os"

	"golang.org/x/sys/unix"
)

// EndOfInputKey is what a person presses to end the input at a terminal.
const EndOfInputKey = "Ctrl-D"

var closedPipeErrors = []error{unix.EPIPE}

// OnReaderGone calls gone when the other end of a pipe or socket closes. The
// end of stdin alone does not tell a finished script from a dead client.
func OnReaderGone(file *os.File, gone func(error)) {
	if !isPipeOrSocket(file) {
		return
	}
	watched := []unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLHUP}}
	go func() {
		_, err := unix.Poll(watched, -1)
		for err == unix.EINTR {
			_, err = unix.Poll(watched, -1)
		}
		if err == nil && watched[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
			gone(ErrReaderGone)
		}
	}()
}

func isPipeOrSocket(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0
}
