//go:build !unix

package transport

import (
	"errors"
	"net"
	"os"
	"time"
)

// quietCheck has no way to peek here, so it reads for the shortest time there is.
func quietCheck(socket net.Conn) func() bool {
	return func() bool {
		var one [1]byte
		_ = socket.SetReadDeadline(time.Now().Add(time.Millisecond))
		_, err := socket.Read(one[:])
		_ = socket.SetReadDeadline(time.Time{})
		return errors.Is(err, os.ErrDeadlineExceeded)
	}
}
