// Package stdio hides how the standard streams differ between systems.
package stdio

import (
	"errors"
	"slices"
)

// ErrReaderGone says that nobody is reading stdout any more.
var ErrReaderGone = errors.New("the reader of stdout is gone")

// IsClosedPipe reports whether err says that the reader of our output has left.
func IsClosedPipe(err error) bool {
	return errors.Is(err, ErrReaderGone) || slices.ContainsFunc(closedPipeErrors, func(closed error) bool { return errors.Is(err, closed) })
}
