package stdio

import (
	"os"

	"golang.org/x/sys/unix"
)

// DiscardTyped drops what was typed at a terminal and not yet read, so that it cannot answer
// the question that comes next. On anything else it does nothing.
func DiscardTyped(in *os.File) { _ = unix.IoctlSetInt(int(in.Fd()), unix.TCFLSH, unix.TCIFLUSH) }
