//go:build unix

package recent

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// ThisTerminal names the terminal that the command runs in, wherever its streams lead, or is "" if there is none.
// The name is that of the session, since a new window takes over the device of one that was closed.
func ThisTerminal() string {
	terminal, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(terminal)
	leader, _ := unix.Getsid(0) // a process may always ask for its own
	return fmt.Sprintln(leader, startOf(leader))
}
