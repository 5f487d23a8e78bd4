//go:build !unix

package stdio

import "os"

// OnReaderGone does nothing here: the next write finds that the reader is gone.
func OnReaderGone(*os.File, func(error)) {}
