//go:build unix && !linux

package stdio

import (
	"os"

	"golang.org/x/sys/unix"
)

// DiscardTyped drops what was typed at a terminal and not yet read.
func DiscardTyped(in *os.File) {
	_ = unix.IoctlSetPointerInt(int(in.Fd()), unix.TIOCFLUSH, unix.TCIFLUSH)
}
