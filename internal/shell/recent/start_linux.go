package recent

import (
	"fmt"
	"os"
	"strings"
)

// startOf tells a process from an earlier one with its id.
func startOf(pid int) string {
	const startTime = 19 // counted from the field after the program's name
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) <= startTime {
		return ""
	}
	return fields[startTime]
}
