package cmd

import (
	"context"
	"fmt"
	"os"
	"time"

	"clarkcant/internal/sys/timespan"
)

// timeout is the value of --timeout. Zero is no limit.
type timeout time.Duration

func (t *timeout) Set(text string) error {
	limit, err := timespan.Parse(text)
	*t = timeout(limit)
	return err
}

func (t *timeout) String() string {
	if *t == 0 {
		return ""
	}
	return time.Duration(*t).String()
}

func (t *timeout) Type() string { return "time" }

// windUpWithin is how long a command that has timed out may take to stop its reply and tidy up.
const windUpWithin = 5 * time.Second

// start ends the command's context once the time has passed.
func (t *timeout) start(cancel context.CancelCauseFunc) {
	if limit := time.Duration(*t); limit > 0 {
		time.AfterFunc(limit, func() { cancel(timedOut(limit)) })
		// No context ends a write to a full pipe.
		time.AfterFunc(limit+windUpWithin, func() { os.Exit(exitTimeout) })
	}
}

// timedOut is the cause of a context that --timeout ended.
type timedOut time.Duration

func (t timedOut) Error() string {
	return fmt.Sprintf("timed out after %v\nAllow more with --timeout; what the node had already been sent may still take effect", time.Duration(t))
}
