package ui

import (
	"fmt"
	"time"
)

// Spinner shows on a terminal that Clark is working. Stop it before writing anything else.
type Spinner struct {
	On Screen
	// Label says what is going on. It is called from another goroutine; nil means "Clark is working".
	Label func() string
	// Closing quit ends it; gone closes once its line is erased.
	quit, gone chan struct{}
}

func (s *Spinner) Start() {
	if s.On.animate && s.quit == nil {
		s.quit = make(chan struct{})
		s.gone = make(chan struct{})
		go s.spin()
	}
}

func (s *Spinner) Stop() {
	if s.quit != nil {
		close(s.quit)
		<-s.gone
		s.quit = nil
	}
}

func (s *Spinner) spin() {
	const eraseLine = "\r\x1b[K"
	defer close(s.gone)
	started := time.Now()
	// The first frame waits too, so a quick reply shows none.
	frames := time.NewTicker(125 * time.Millisecond)
	defer frames.Stop()
	for drawn := 0; ; drawn++ {
		select {
		case <-frames.C:
			fmt.Fprint(s.On.Out, eraseLine, s.On.Paint(Dim, s.frame(drawn, time.Since(started))))
		case <-s.quit:
			if drawn > 0 {
				fmt.Fprint(s.On.Out, eraseLine)
			}
			return
		}
	}
}

// frame fits the window, because only the last line of one that wraps can be erased.
func (s *Spinner) frame(number int, elapsed time.Duration) string {
	label := "Clark is working"
	if s.Label != nil {
		label = s.Label()
	}
	line := fmt.Sprintf("%c %s (%s)", `|/-\`[number%4], label, elapsed.Truncate(time.Second))
	return shorten(line, s.On.columns()-1)
}
