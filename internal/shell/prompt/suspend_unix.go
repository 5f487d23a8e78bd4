//go:build unix

package prompt

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

// stopUntilContinued does what Ctrl-Z does when the terminal is not raw.
func stopUntilContinued() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	_ = syscall.Kill(0, syscall.SIGTSTP)
	select {
	case <-continued:
	case <-time.After(time.Second): // with no shell to continue it, a process is not stopped
	}
}
