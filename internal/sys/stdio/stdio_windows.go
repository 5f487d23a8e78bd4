package stdio

import (
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// EndOfInputKey is what a person presses to end the input at a terminal.
const EndOfInputKey = "Ctrl-Z, then Enter"

var closedPipeErrors = []error{windows.ERROR_BROKEN_PIPE, windows.ERROR_NO_DATA, windows.ERROR_PIPE_NOT_CONNECTED}

// OnReaderGone calls gone when the other end of a pipe closes. The end of stdin
// alone does not tell a finished script from a dead client.
//
// Windows has no event for this, so the pipe's state is read at intervals. An
// empty write would also tell, but some readers take one for the end of the stream.
func OnReaderGone(file *os.File, gone func(error)) {
	const interval = 200 * time.Millisecond
	pipe := windows.Handle(file.Fd())
	go func() {
		for range time.Tick(interval) {
			closed, err := readerHasClosed(pipe)
			if closed {
				gone(ErrReaderGone)
			}
			if closed || err != nil {
				return
			}
		}
	}()
}

// pipeLocalInformation is FILE_PIPE_LOCAL_INFORMATION.
type pipeLocalInformation struct {
	_     [8]uint32
	state uint32
	_     uint32
}

// readerHasClosed fails for anything but a pipe.
func readerHasClosed(pipe windows.Handle) (bool, error) {
	const (
		filePipeLocalInformation = 24
		disconnected, closing    = 1, 4
	)
	var info pipeLocalInformation
	err := windows.NtQueryInformationFile(pipe, &windows.IO_STATUS_BLOCK{}, (*byte)(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)), filePipeLocalInformation)
	return info.state == disconnected || info.state == closing, err
}
