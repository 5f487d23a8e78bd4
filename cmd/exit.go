package cmd

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"clarkcant/discovery"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/shell/input"
	"clarkcant/internal/sys/stdio"
	"clarkcant/internal/wire/rpc"
)

// Exit statuses, the same for every command.
const (
	exitOK          = 0
	exitFailure     = 1
	exitUsage       = 2
	exitUnreachable = 3
	exitToken       = 4
	exitTimeout     = 124
	exitSignal      = 128
)

// usagef returns a mistake in the command line.
func usagef(format string, args ...any) error { return input.Mistakef(format, args...) }

// exitWith is the status of a failure that the command has already reported.
type exitWith int

func (e exitWith) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// interrupted is the cause of a context that a signal ended.
type interrupted struct{ signal syscall.Signal }

func (i interrupted) Error() string { return i.signal.String() }

// statusOf returns the exit status that err calls for.
func statusOf(err error) int {
	if status, ok := errors.AsType[exitWith](err); ok {
		return int(status)
	}
	_, badInput := errors.AsType[input.Mistake](err)
	_, badSetting := errors.AsType[*discovery.Error](err)
	_, late := errors.AsType[timedOut](err)
	switch {
	case err == nil:
		return exitOK
	case late:
		return exitTimeout
	case badInput || badSetting || errors.Is(err, rest.ErrNotID):
		return exitUsage
	case rpc.IsFault(err, rpc.NotSent):
		return exitUnreachable
	case rpc.IsFault(err, rpc.BadToken):
		return exitToken
	}
	return exitFailure
}

// finish reports a command's error, if it needs reporting, and returns the exit status.
func (a *app) finish(ctx context.Context, err error) int {
	if signalled, ok := errors.AsType[interrupted](context.Cause(ctx)); ok {
		return exitSignal + int(signalled.signal)
	}
	if late, ok := errors.AsType[timedOut](context.Cause(ctx)); ok {
		err = late
	}
	_, reported := errors.AsType[exitWith](err)
	if err != nil && !reported && !stdio.IsClosedPipe(err) {
		a.report(err)
	}
	return statusOf(err)
}

// report writes err on stderr: what went wrong, and the fix on the next line.
func (a *app) report(err error) { a.errorf("%s", a.withNode(err)) }
