package cmd

import (
	"fmt"
	"time"
)

// spinner shows on a terminal that Clark is working. Stop it before writing anything else.
type spinner struct {
	on screen
	// Closing quit ends it; gone closes once its line is erased.
	quit, gone chan struct{}
}

func (s *spinner) start() {
	if s.on.animate && s.quit == nil {
		s.quit, s.gone = make(chan struct{}), make(chan struct{})
		go s.spin()
	}
}

func (s *spinner) stop() {
	if s.quit != nil {
		close(s.quit)
		<-s.gone
		s.quit = nil
	}
}

func (s *spinner) spin() {
	const eraseLine = "\r\x1b[K"
	defer close(s.gone)
	started := time.Now()
	// The first frame waits too, so a quick reply shows none.
	frames := time.NewTicker(125 * time.Millisecond)
	defer frames.Stop()
	for drawn := 0; ; drawn++ {
		select {
		case <-frames.C:
			fmt.Fprint(s.on.out, eraseLine)
			s.on.paintf(styleDim, "%c Clark is working (%s)", `|/-\`[drawn%4], time.Since(started).Truncate(time.Second))
		case <-s.quit:
			if drawn > 0 {
				fmt.Fprint(s.on.out, eraseLine)
			}
			return
		}
	}
}
