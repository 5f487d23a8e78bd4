//go:build !linux && !darwin

package transport

import "syscall"

// limitRetransmission leaves the system's limit, which on Windows is five retries.
func limitRetransmission(_, _ string, _ syscall.RawConn) error { return nil }
