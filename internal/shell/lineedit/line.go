package lineedit

import (
	"context"
	"fmt"
	"io"
	"strings"

	readline "github.com/nyaosorg/go-readline-ny"
	"github.com/nyaosorg/go-readline-ny/keys"
	"golang.org/x/term"
)

// Codes that no key has, for the commands that this package adds.
const (
	insertPaste = "\x1b[paste"
	repaint     = "\x1b[repaint"
)

// tab stands for a tab while a line is edited. It is no character of any text.
// The library counts a real tab's column in 16 bits, and panics on one that follows a long paste.
const tab = "\ufdd0"

// line is the terminal as the library sees it while one line is read. The library would
// scroll a long line sideways, so its output is dropped, and its buffer is drawn wrapped.
type line struct {
	*Editor
	ctx     context.Context
	prompt  func() string
	between <-chan func()
	pasted  string

	cells  []readline.Cell
	cursor int
	drawn  layout
	// searching says that the library is searching the history, for which it reads keys and draws for itself.
	searching bool
}

func (l *line) IsOpen() bool                       { return true }
func (l *line) Open(func(width, height int)) error { return nil }
func (l *line) Close() error                       { return nil }

// Write takes the library's output.
func (l *line) Write(text []byte) (int, error) {
	if l.searching {
		_, _ = l.out.WriteString(strings.ReplaceAll(string(text), tab, " "))
	}
	return len(text), nil
}

func (l *line) Size() (width, height int, _ error) {
	if width, height, _ = term.GetSize(int(l.out.Fd())); width == 0 || height == 0 {
		return 80, 24, nil // a serial line or a container may report no size
	}
	return width, height, nil
}

func (l *line) afterCommand(buffer *readline.Buffer) {
	l.cells, l.cursor = buffer.Buffer, buffer.Cursor
}

// erasure returns the codes that erase what was drawn, and leave the cursor where that began.
func (l *line) erasure() string {
	width, _, _ := l.Size()
	codes := up(l.drawn.rowsAbove(width)) + "\r\x1b[K"
	l.drawn = layout{}
	// Erasing the screen from its top would make some terminals save it in their scrollback.
	return codes + " \x1b[J\r"
}

func (l *line) erase() { _, _ = l.out.WriteString(l.erasure()) }

func (l *line) draw() {
	var codes strings.Builder
	codes.WriteString(l.erasure())
	width, height, _ := l.Size()
	l.drawn = layOut(l.prompt(), l.cells, l.cursor, width, height)
	for i, row := range l.drawn.rows {
		codes.WriteString(strings.Repeat("\r\n", min(i, 1)) + row.text)
	}
	fmt.Fprintf(&codes, "%s\x1b[%dG", up(len(l.drawn.rows)-1-l.drawn.row), l.drawn.column+1)
	_, _ = l.out.WriteString(codes.String())
}

func up(rows int) string {
	if rows == 0 {
		return "" // a terminal would take 0 for 1
	}
	return fmt.Sprintf("\x1b[%dA", rows)
}

// GetKey draws the line, and waits for the next key.
func (l *line) GetKey() (string, error) {
	if len(l.early) > 0 {
		next := l.early[0]
		l.early = l.early[1:]
		return l.code(next), nil
	}
	if !l.searching {
		l.draw()
	}
	select {
	case <-l.ctx.Done():
		return "", context.Cause(l.ctx)
	case run := <-l.between:
		l.erase()
		run()
		return repaint, nil
	case next, open := <-l.keys:
		if !open {
			return "", io.EOF
		}
		return l.code(next), nil
	}
}

// code returns what the library is to get for a key. It would type in one that it does not know.
func (l *line) code(next key) string {
	if l.searching {
		return next.text
	}
	if next.pasted || next.text == "\t" {
		l.pasted = strings.ReplaceAll(next.text, "\t", tab)
		return insertPaste
	}
	if same, found := otherCodes[next.text]; found {
		return same
	}
	if _, bound := readline.GlobalKeyMap.Lookup(keys.Code(next.text)); !bound && next.text[0] < ' ' {
		return repaint
	}
	return next.text
}

// otherCodes are what other terminals send for the keys that the library knows. Alt-Enter and Ctrl-O break the line.
var otherCodes = map[string]string{
	"\x1bOA": keys.Up, "\x1bOB": keys.Down, "\x1bOC": keys.Right, "\x1bOD": keys.Left,
	"\x1bOH": keys.Home, "\x1b[1~": keys.Home, "\x1b[7~": keys.Home,
	"\x1bOF": keys.End, "\x1b[4~": keys.End, "\x1b[8~": keys.End,
	"\x1b\x7f": keys.AltBackspace, "\x1b\r": "\n", keys.CtrlO: "\n",
	keys.CtrlV: repaint, keys.CtrlQ: repaint, // these would type in the next code, which may be one of ours
}

func (l *line) bindKeys(editor *readline.Editor) {
	bind := func(code keys.Code, act func(context.Context, *readline.Buffer)) {
		editor.BindKey(code, readline.AnonymousCommand(func(ctx context.Context, buffer *readline.Buffer) readline.Result {
			act(ctx, buffer)
			return readline.CONTINUE
		}))
	}
	bind(insertPaste, func(_ context.Context, buffer *readline.Buffer) { buffer.InsertAndRepaint(l.pasted) })
	bind(repaint, func(context.Context, *readline.Buffer) {})
	bind(keys.CtrlL, func(context.Context, *readline.Buffer) {
		l.drawn = layout{}
		_, _ = l.out.WriteString("\x1b[H\x1b[2J")
	})
	bind(keys.CtrlR, l.search)
}

func (l *line) search(ctx context.Context, buffer *readline.Buffer) {
	const showCursor = "\x1b[?25h"
	_ = buffer.Out.Flush()
	l.erase()
	l.searching = true
	readline.CmdISearchBackward.Call(ctx, buffer)
	l.searching = false
	_, _ = l.out.WriteString(showCursor)
}
