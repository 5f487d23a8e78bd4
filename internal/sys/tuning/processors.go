// Package tuning sets up the Go runtime for relaying.
package tuning

import (
	"os"
	"runtime"
	"sync"
	"time"
)

// afterLaunch keeps the change of processors, which stops the world, out of the handshake.
const afterLaunch = 20 * time.Millisecond

// headroom is never touched, so it takes no memory itself. Under many calls it spaces out
// the collections of a small heap, without letting a large one grow as a higher GOGC would.
var headroom []byte //nolint:unused // it only has to stay reachable

// UseOneProcessor limits the process to one processor until undo is called. While
// calls come one at a time, waking a second processor for each only adds delay.
// It is safe only if stdin is polled: a blocked read would hold the one processor.
// A GOMAXPROCS that the user set is left alone.
func UseOneProcessor() (undo func()) {
	if os.Getenv("GOMAXPROCS") != "" {
		return func() {}
	}
	var once sync.Once
	time.AfterFunc(afterLaunch, func() { once.Do(func() { runtime.GOMAXPROCS(1) }) })
	return func() {
		once.Do(func() {}) // If the timer has yet to fire, it now does nothing.
		runtime.SetDefaultGOMAXPROCS()
		headroom = make([]byte, 6<<20)
	}
}
