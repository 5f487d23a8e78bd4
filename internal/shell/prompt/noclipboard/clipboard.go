// Package clipboard takes the place of the text area's clipboard library, which chat does not use.
// That library searches PATH for four programs as it loads, and so at each launch of every command.
package clipboard

import "errors"

// ReadAll fails.
func ReadAll() (string, error) { return "", errors.ErrUnsupported }

// WriteAll fails.
func WriteAll(string) error { return errors.ErrUnsupported }
