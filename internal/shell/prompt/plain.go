package prompt

import (
	"bufio"
	"context"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"clarkcant/internal/shell/compose"
	"clarkcant/internal/shell/input"
	"clarkcant/internal/shell/ui"
	"clarkcant/internal/sys/decode"
)

// Plain reads lines from a pipe, or from a terminal that cannot edit them.
type Plain struct {
	terminal *os.File // nil for a pipe
	lines    chan Line
	err      error // set before lines is closed
}

// NewPlain starts reading.
func NewPlain(in io.Reader) *Plain {
	p := &Plain{lines: make(chan Line)}
	if ui.IsTerminal(in) {
		// Lines that are typed ahead are read at once, so that their times are true.
		p.lines = make(chan Line, readAhead)
		p.terminal = in.(*os.File)
	} else {
		in = decode.Text(in)
	}
	go func() {
		defer close(p.lines)
		p.err = p.read(bufio.NewReader(in))
	}()
	return p
}

// read sends each line, however it ends: with LF, CRLF or CR.
func (p *Plain) read(from *bufio.Reader) error {
	var text []byte
	var begun time.Time
	var previous byte
	for number := 1; ; {
		c, err := from.ReadByte()
		if err != nil {
			if len(text) > 0 {
				p.send(string(text), begun)
			}
			return err
		}
		if len(text) == 0 {
			begun = time.Now()
		}
		switch {
		case c == '\n' && previous == '\r':
		case c == '\n' || c == '\r':
			p.send(string(text), begun)
			text = text[:0]
			number++
		case len(text) == compose.MaxRawText:
			return input.Mistakef("line %d is over %s, far more than a message takes\nSend a part of it (head -c can cut it down)",
				number, compose.Size(compose.MaxRawText))
		default:
			text = append(text, c)
		}
		previous = c
	}
}

func (p *Plain) send(text string, begun time.Time) {
	line := Line{Text: text, Begun: begun}
	if p.terminal != nil {
		line.Refusal = input.CheckNotCut(text)
	}
	p.lines <- line
}

// ReadLine runs what arrives on between until it has a line. It returns io.EOF at the end.
func (p *Plain) ReadLine(ctx context.Context, _ Label, between <-chan func()) (Line, error) {
	for {
		select {
		case <-ctx.Done():
			return Line{}, context.Cause(ctx)
		case run := <-between:
			run()
		case line, open := <-p.lines:
			if !open {
				return Line{}, p.err
			}
			return line, nil
		}
	}
}

// Pause gives a person time to notice what was just shown.
func (p *Plain) Pause() {
	// A terminal holds back a line until Enter. While it is raw, it hands over the start of one.
	if p.terminal != nil {
		if cooked, err := term.MakeRaw(int(p.terminal.Fd())); err == nil {
			defer func() { _ = term.Restore(int(p.terminal.Fd()), cooked) }()
		}
	}
	time.Sleep(noticeTime)
}

// While runs work. Ctrl-C is a signal here, which ends ctx.
func (p *Plain) While(ctx context.Context, work func(context.Context)) { work(ctx) }

// Remember does nothing, since there is no history.
func (p *Plain) Remember(string) {}
