// Package cmd is the command line: flags in, text for people out, one file a command.
package cmd

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"clarkcant/discovery"
)

// Main runs the process's command line on its real streams, and returns the exit status.
func Main() int {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	watchSignals(cancel)
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, env: discovery.System()}
	return a.run(ctx, os.Args[1:])
}

// watchSignals turns the first signal into the context's cause; a second one kills.
func watchSignals(cancel context.CancelCauseFunc) {
	// Otherwise a write to a closed stdout or stderr kills the process.
	signal.Ignore(syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		received := <-signals
		signal.Stop(signals)
		cancel(interrupted{received.(syscall.Signal)})
	}()
}
