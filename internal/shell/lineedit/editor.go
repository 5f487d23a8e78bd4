// Package lineedit reads chat's messages from a terminal. go-readline-ny does the
// editing. This package feeds it keys, so that a paste stays one message, nothing
// typed during a reply is lost, and other output can appear above the prompt.
// It also draws the message, wrapped to the window.
package lineedit

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	readline "github.com/nyaosorg/go-readline-ny"
	"github.com/nyaosorg/go-readline-ny/keys"
	"github.com/nyaosorg/go-readline-ny/simplehistory"
	"golang.org/x/term"
)

// ErrInterrupt is Ctrl-C.
var ErrInterrupt = errors.New("interrupted")

// Editor has the terminal in raw mode from Open to Close. One goroutine uses it.
type Editor struct {
	in, out *os.File
	cooked  *term.State

	keys    <-chan key
	early   []key // typed while nothing was being read
	history *simplehistory.Container
}

// Open takes over a terminal that understands escape sequences.
func Open(in, out *os.File) (*Editor, error) {
	cooked, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return nil, err
	}
	readline.EnableSurrogatePair(true) // else emoji are shown as numbers
	typed := make(chan key)
	go readKeys(in, typed)
	_, _ = out.WriteString("\x1b[?2004h") // mark pastes
	return &Editor{in: in, out: out, cooked: cooked, keys: typed, history: simplehistory.New()}, nil
}

// Close gives the terminal back as it was.
func (e *Editor) Close() {
	_, _ = e.out.WriteString("\x1b[?2004l")
	_ = term.Restore(int(e.in.Fd()), e.cooked)
}

// Write prints while no line is being read. In raw mode a line feed needs its carriage return.
func (e *Editor) Write(text []byte) (int, error) {
	if _, err := e.out.Write(bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))); err != nil {
		return 0, err
	}
	return len(text), nil
}

// While runs work with a context that Ctrl-C ends, with ErrInterrupt as its cause. Other keys wait for the next line.
func (e *Editor) While(ctx context.Context, work func(context.Context)) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	done := make(chan struct{})
	go func() {
		defer close(done)
		work(ctx)
	}()
	for typed := e.keys; ; {
		select {
		case <-done:
			return
		case key, open := <-typed:
			switch {
			case !open:
				typed = nil
			case key.text == keys.CtrlC:
				cancel(ErrInterrupt)
			default:
				e.early = append(e.early, key)
			}
		}
	}
}

// ReadLine edits a line, and erases it at the end. Each function that arrives on
// between runs with the line erased, and may print whole lines. Ctrl-C is ErrInterrupt, and Ctrl-D io.EOF.
func (e *Editor) ReadLine(ctx context.Context, prompt func() string, between <-chan func()) (string, error) {
	line := &line{Editor: e, ctx: ctx, prompt: prompt, between: between}
	editor := readline.Editor{
		Tty: line, Writer: line, History: e.history, AfterCommand: line.afterCommand,
		PromptWriter: func(io.Writer) (int, error) { return 0, nil },
	}
	line.bindKeys(&editor)
	text, err := editor.ReadLine(ctx)
	line.erase()
	if errors.Is(err, readline.CtrlC) {
		return "", ErrInterrupt
	}
	if last := e.history.Len() - 1; strings.TrimSpace(text) != "" && (last < 0 || e.history.At(last) != text) {
		e.history.Add(text)
	}
	return strings.ReplaceAll(text, tab, "\t"), err
}
