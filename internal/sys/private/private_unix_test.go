//go:build unix

package private

import "os"

func letEveryoneRead(path string) error { return os.Chmod(path, 0o644) }
