//go:build unix

package stdio

import "os"

func isPipeOrSocket(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0
}
