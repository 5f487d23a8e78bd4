package prompt

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/signal"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"clarkcant/internal/shell/ui"
)

// The terminal is asked to mark pastes, and to tell Shift-Enter from Enter by kitty's protocol. One that cannot
// ignores the request, and nothing waits for an answer. xterm's modifyOtherKeys is not asked for,
// because it reports Ctrl-C by the letter of the keyboard's layout, and not by its key.
const (
	modesOn  = ansi.SetModeBracketedPaste + "\x1b[>5u"
	modesOff = "\x1b[<u" + ansi.ResetModeBracketedPaste
)

// Editor has the terminal in raw mode from Open to Close. One goroutine uses it.
//
// It drives Bubble Tea's text area without a tea.Program. A program owns the screen while it runs,
// so a reply could not stream beside it, and it drops the keys that arrive as it stops.
type Editor struct {
	in      *os.File
	cooked  *term.State
	keys    chan key
	early   []key // typed while no line was being read
	resized chan os.Signal

	view  view
	draft *draft
}

// Open takes over a terminal that understands escape sequences. screen writes to out.
func Open(in, out *os.File, screen ui.Screen, complete Completer) (*Editor, error) {
	e := &Editor{
		in: in, keys: make(chan key, readAhead), resized: make(chan os.Signal, 1),
		view: view{out: out, screen: screen}, draft: newDraft(complete),
	}
	if err := e.takeTerminal(); err != nil {
		return nil, err
	}
	uv.NotifyWinch(e.resized)
	go readKeys(in, e.keys)
	return e, nil
}

func (e *Editor) takeTerminal() (err error) {
	e.cooked, err = term.MakeRaw(int(e.in.Fd()))
	if err == nil {
		e.view.write(modesOn)
	}
	return err
}

func (e *Editor) releaseTerminal() {
	if e.cooked != nil {
		e.view.write(modesOff)
		_ = term.Restore(int(e.in.Fd()), e.cooked)
	}
}

// Close gives the terminal back as it was.
func (e *Editor) Close() {
	signal.Stop(e.resized)
	e.releaseTerminal()
}

func (e *Editor) suspend() {
	e.releaseTerminal()
	stopUntilContinued()
	_ = e.takeTerminal() // if the terminal has gone, the keys end too
}

// Write prints while no line is being read. In raw mode a line feed needs its carriage return.
func (e *Editor) Write(text []byte) (int, error) {
	if _, err := e.view.out.Write(bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))); err != nil {
		return 0, err
	}
	return len(text), nil
}

// Remember adds an earlier message to the history. Anyone may have written it, so its control characters are spelled out.
func (e *Editor) Remember(text string) {
	e.draft.history.add(e.draft.pastes.fold(ui.EscapeControls(text)))
}

// Pause gives a person time to notice what was just shown.
func (e *Editor) Pause() { time.Sleep(noticeTime) }

// While runs work with a context that Esc or Ctrl-C ends, with ErrInterrupt as its cause. Other keys wait for the next line.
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
		case next, open := <-typed:
			if !open {
				typed = nil
				continue
			}
			switch next.Keystroke() {
			case "ctrl+c", "esc", "alt+esc": // the last is Esc twice
				cancel(ErrInterrupt)
				e.holdEarlyLines()
			case "ctrl+z":
				e.suspend()
			case "ctrl+g": // the reply has the screen
				next.readOn()
			default:
				e.early = append(e.early, next)
			}
		}
	}
}

// holdEarlyLines turns the lines that were typed ahead into a draft, since whoever stops a reply may no longer mean them.
func (e *Editor) holdEarlyLines() {
	for len(e.early) > 0 && e.early[len(e.early)-1].isEnter() {
		e.early = e.early[:len(e.early)-1]
	}
	for i, typed := range e.early {
		if typed.isEnter() {
			e.early[i] = key{pasted: "\n", at: typed.at}
		}
	}
}

// ReadLine edits a line, and leaves it on the screen. Each function that arrives on between runs with the
// draft erased, and may print whole lines. On an empty draft Ctrl-C is ErrInterrupt, and Ctrl-D io.EOF.
func (e *Editor) ReadLine(ctx context.Context, label Label, between <-chan func()) (Line, error) {
	defer e.view.erase()
	for {
		next, err := e.nextKey(ctx, label, between)
		if err != nil {
			return Line{}, err
		}
		if e.draft.searchWith(next) {
			next.readOn()
			continue
		}
		empty := e.draft.empty()
		switch name := next.Keystroke(); {
		case next.isEnter():
			line := Line{Text: e.draft.text(), Begun: e.draft.begunBy(next.at)}
			e.view.keep(label(line.Begun), e.draft)
			e.draft.clear()
			return line, nil
		case name == "ctrl+c" && empty:
			return Line{}, ErrInterrupt
		case name == "ctrl+c":
			e.draft.clear()
		case name == "ctrl+d" && empty:
			return Line{}, io.EOF
		case name == "ctrl+z":
			e.view.erase()
			e.suspend()
		case name == "ctrl+g":
			e.editOutside(next)
			next.readOn()
		case name == "ctrl+l":
			e.view.erase()
			e.view.write(ansi.CursorHomePosition + ansi.EraseEntireScreen)
		default:
			e.draft.press(next)
		}
	}
}

// nextKey draws the draft, unless a key is there already, and waits for one.
func (e *Editor) nextKey(ctx context.Context, label Label, between <-chan func()) (key, error) {
	if len(e.early) > 0 {
		next := e.early[0]
		e.early = e.early[1:]
		return next, nil
	}
	for {
		if len(e.keys) == 0 {
			e.view.draw(label(e.draft.begunBy(time.Now())), e.draft)
		}
		select {
		case <-ctx.Done():
			return key{}, context.Cause(ctx)
		case <-e.resized:
		case run := <-between:
			e.view.erase()
			run()
		case next, open := <-e.keys:
			if !open {
				return key{}, io.EOF
			}
			return next, nil
		}
	}
}
