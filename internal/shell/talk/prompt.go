package talk

import (
	"bufio"
	"context"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Prompt is where chat's lines come from: a *lineedit.Editor, or PlainLines.
type Prompt interface {
	// ReadLine runs what arrives on between until it has a line. It returns io.EOF at the end.
	ReadLine(ctx context.Context, prompt func() string, between <-chan func()) (string, error)
	// While runs work with a context that the user can end without leaving.
	While(ctx context.Context, work func(context.Context))
}

// PlainLines reads lines from a pipe, or from a terminal that cannot edit them.
type PlainLines struct {
	lines <-chan string
	err   error // set before lines is closed
}

// NewPlainLines starts reading.
func NewPlainLines(input io.Reader) *PlainLines {
	lines := make(chan string)
	p := &PlainLines{lines: lines}
	go func() {
		defer close(lines)
		from := bufio.NewReader(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
		for p.err == nil {
			var line string
			if line, p.err = from.ReadString('\n'); line == "" {
				continue
			}
			for line := range strings.SplitSeq(strings.TrimRight(line, "\r\n"), "\r") {
				lines <- line
			}
		}
	}()
	return p
}

func (p *PlainLines) ReadLine(ctx context.Context, _ func() string, between <-chan func()) (string, error) {
	for {
		select {
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case run := <-between:
			run()
		case line, open := <-p.lines:
			if !open {
				return "", p.err
			}
			return line, nil
		}
	}
}

func (p *PlainLines) While(ctx context.Context, work func(context.Context)) { work(ctx) }
