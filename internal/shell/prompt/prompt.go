// Package prompt reads chat's lines: with an Editor from a terminal, and with Plain from anything else.
package prompt

import (
	"errors"
	"time"
)

// ErrInterrupt is Ctrl-C.
var ErrInterrupt = errors.New("interrupted")

// noticeTime is about how long a person takes to react to something new on the screen.
const noticeTime = 300 * time.Millisecond

// Line is what was entered. It may hold line feeds.
type Line struct {
	Text string
	// Begun is when its first key arrived. It cannot be a response to anything that was shown later.
	Begun time.Time
	// Refusal is set if Text may not be all that was entered.
	Refusal error
}

// Label returns what stands before a line that was begun at that time.
type Label func(begun time.Time) string
