package cmd

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"clarkcant/discovery"
	"clarkcant/internal/rpc"
	"clarkcant/internal/stdio"
)

// Exit statuses, the same for every command.
const (
	exitOK          = 0
	exitFailure     = 1
	exitUsage       = 2
	exitUnreachable = 3
	exitToken       = 4
	exitSignal      = 128
)

// usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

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
	_, badUsage := errors.AsType[usageError](err)
	_, badSetting := errors.AsType[*discovery.Error](err)
	switch {
	case err == nil:
		return exitOK
	case badUsage || badSetting:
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
	_, reported := errors.AsType[exitWith](err)
	// A reader that left, such as `head`, has what it wanted.
	readerLeft := errors.Is(err, syscall.EPIPE) || errors.Is(err, stdio.ErrReaderGone)
	if err != nil && !reported && !readerLeft {
		a.notef("%v", err)
	}
	return statusOf(err)
}
