package recent

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// startOf tells a process from an earlier one with its id.
func startOf(pid int) string {
	process, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return ""
	}
	return fmt.Sprint(process.Proc.P_starttime.Nano())
}
