package large

import (
	"sync"
	"weak"
)

// Allocating and copying are most of what an answer costs, so its memory is used again.

const minBuffer = 4 << 10

var smallBuffers sync.Pool

// largeBuffer is the one large buffer that is kept, until the next garbage collection.
// A Pool would keep one for each processor.
var largeBuffer struct {
	sync.Mutex
	spare weak.Pointer[[]byte]
}

// newBuffer returns an empty slice to read an answer into.
func newBuffer() []byte {
	if buffer, ok := smallBuffers.Get().(*[]byte); ok {
		return *buffer
	}
	return make([]byte, 0, minBuffer)
}

// grow moves buffer's contents into one that holds at least size bytes.
func grow(buffer []byte, size int) []byte {
	if size > Size {
		largeBuffer.Lock()
		spare := largeBuffer.spare.Value()
		largeBuffer.spare = weak.Pointer[[]byte]{}
		largeBuffer.Unlock()
		if spare != nil && cap(*spare) >= size {
			return append(*spare, buffer...)
		}
	}
	return append(make([]byte, 0, size), buffer...)
}

// Recycle hands back an answer that nothing refers to any more.
func Recycle(answer []byte) {
	answer = answer[:0]
	if cap(answer) > Size {
		largeBuffer.Lock()
		largeBuffer.spare = weak.Make(&answer)
		largeBuffer.Unlock()
	} else if cap(answer) >= minBuffer {
		smallBuffers.Put(&answer)
	}
}
