// Package stdio adapts the process's standard streams to a long-lived relay.
package stdio

import "errors"

// ErrReaderGone says that nobody is reading stdout any more.
var ErrReaderGone = errors.New("the reader of stdout is gone")
