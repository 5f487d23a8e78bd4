package transport

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// limitRetransmission covers a request written to a dead peer: keep-alive probes
// are not sent while data is unacknowledged.
func limitRetransmission(_, _ string, socket syscall.RawConn) error {
	return socket.Control(func(fd uintptr) {
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_RXT_CONNDROPTIME, int(deadPeerLimit.Seconds()))
	})
}
