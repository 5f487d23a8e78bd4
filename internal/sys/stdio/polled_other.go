//go:build !linux

package stdio

import (
	"io"
	"os"
)

// Polled returns file itself: only Linux has a faster way to wait for it.
func Polled(file *os.File) io.Reader { return file }
