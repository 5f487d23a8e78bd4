package recent

import (
	"fmt"
	"os"

	"golang.org/x/sys/windows"
)

// ThisTerminal names the console that the command runs in, wherever its streams lead, or is "" if there is none.
// Each tab of a terminal program has a hidden console window, which belongs to the tab's first process.
func ThisTerminal() string {
	window, _, _ := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetConsoleWindow").Call()
	var owner uint32
	_, err := windows.GetWindowThreadProcessId(windows.HWND(window), &owner)
	// A console that was opened for this command alone, as by Task Scheduler, is nobody's terminal.
	if err != nil || int(owner) == os.Getpid() {
		return ""
	}
	return fmt.Sprintln(window, owner)
}
