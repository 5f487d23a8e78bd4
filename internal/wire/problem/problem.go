// Package problem is an error with its cause and its fix kept apart, so that a
// caller can show either, or replace one, without reading the text. It also finds
// the commonest fix: what a mistyped name was meant to be.
package problem

import "fmt"

// Error says what went wrong, and what to do about it.
type Error struct {
	Cause, Fix string
	wrapped    error
}

// Newf returns an Error that has no fix yet. The format may wrap another with %w.
func Newf(format string, args ...any) *Error {
	cause := fmt.Errorf(format, args...)
	return &Error{Cause: cause.Error(), wrapped: cause}
}

// Wrapf puts words before err's cause, and keeps its fix.
func Wrapf(err error, format string, args ...any) *Error {
	cause, fix := Explain(err)
	return &Error{Cause: fmt.Sprintf(format, args...) + cause, Fix: fix, wrapped: err}
}

// Fixf sets the fix, and returns e.
func (e *Error) Fixf(format string, args ...any) *Error {
	e.Fix = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string {
	if e.Fix == "" {
		return e.Cause
	}
	return e.Cause + "\n" + e.Fix
}

func (e *Error) Unwrap() error { return e.wrapped }

// Explain returns the two parts.
func (e *Error) Explain() (cause, fix string) { return e.Cause, e.Fix }

// Explain returns the cause and the fix of any error. One that does not keep them apart is all cause.
func Explain(err error) (cause, fix string) {
	if explained, ok := err.(interface{ Explain() (cause, fix string) }); ok {
		return explained.Explain()
	}
	return err.Error(), ""
}
