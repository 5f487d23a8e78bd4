// Package clipboard takes the place of the text area's clipboard library, which chat does not use.
// That library would slow the launch of every command: it searches PATH for four programs as it loads
// (0.1 ms with twelve folders, 0.2 with thirty), and on Windows it loads user32.dll.
package clipboard

import "errors"

// ReadAll fails.
func ReadAll() (string, error) { return "", errors.ErrUnsupported }

// WriteAll fails.
func WriteAll(string) error { return errors.ErrUnsupported }
