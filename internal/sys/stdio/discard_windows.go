package stdio

import (
	"os"

	"golang.org/x/sys/windows"
)

// DiscardTyped drops what was typed at a console and not yet read.
func DiscardTyped(in *os.File) { _ = windows.FlushConsoleInputBuffer(windows.Handle(in.Fd())) }
