package ui

import (
	"os"

	"golang.org/x/sys/windows"
)

// acceptsEscapes switches on escape sequences, which a Windows console starts without.
func acceptsEscapes(file *os.File) bool {
	console := windows.Handle(file.Fd())
	var mode uint32
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
