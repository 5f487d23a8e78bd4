package rpc

import "sync"

// Allocating and copying are most of what an answer costs, so its memory is used again.
var buffers sync.Pool

// Buffer returns an empty slice to read an answer into.
func Buffer() []byte {
	if buffer, ok := buffers.Get().(*[]byte); ok {
		return *buffer
	}
	return make([]byte, 0, minBuffer)
}

const minBuffer = 4 << 10

// Recycle hands back an answer that nothing refers to any more.
func Recycle(answer []byte) {
	if cap(answer) >= minBuffer {
		answer = answer[:0]
		buffers.Put(&answer)
	}
}
