package rpc

import (
	"sync"
	"weak"
)

// Allocating and copying are most of what an answer costs, so its memory is used again.
const (
	minBuffer = 4 << 10
	// LargeAnswer is the size past which an answer must wait for room.
	LargeAnswer = 256 << 10
)

var small sync.Pool

// large is the one large buffer that is kept, until the next garbage collection.
// A Pool would keep one for each processor.
var large struct {
	sync.Mutex
	spare weak.Pointer[[]byte]
}

// Buffer returns an empty slice to read an answer into.
func Buffer() []byte {
	if buffer, ok := small.Get().(*[]byte); ok {
		return *buffer
	}
	return make([]byte, 0, minBuffer)
}

// Grow moves buffer's contents into one that holds at least size bytes.
func Grow(buffer []byte, size int) []byte {
	if size > LargeAnswer {
		large.Lock()
		spare := large.spare.Value()
		large.spare = weak.Pointer[[]byte]{}
		large.Unlock()
		if spare != nil && cap(*spare) >= size {
			return append(*spare, buffer...)
		}
	}
	return append(make([]byte, 0, size), buffer...)
}

// Recycle hands back an answer that nothing refers to any more.
func Recycle(answer []byte) {
	answer = answer[:0]
	if cap(answer) > LargeAnswer {
		large.Lock()
		large.spare = weak.Make(&answer)
		large.Unlock()
	} else if cap(answer) >= minBuffer {
		small.Put(&answer)
	}
}
