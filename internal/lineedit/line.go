package lineedit

import (
	"context"
	"io"

	readline "github.com/nyaosorg/go-readline-ny"
	"github.com/nyaosorg/go-readline-ny/keys"
	"golang.org/x/term"
)

// Codes that no key has, for the commands that this package adds.
const (
	insertPaste = "\x1b[paste"
	repaint     = "\x1b[repaint"
)

// line is the terminal as the library sees it while one line is read.
type line struct {
	*Editor
	ctx     context.Context
	between <-chan func()
	pasted  string

	resize func(width, height int)
	width  int
	// inCommand says that the library is acting on a key, and holds the lock that resize takes.
	inCommand bool
}

func (l *line) IsOpen() bool { return false }
func (l *line) Close() error { return nil }

func (l *line) Open(resize func(width, height int)) error {
	l.resize = resize
	l.width, _, _ = l.Size()
	return nil
}

func (l *line) Size() (width, height int, _ error) {
	if width, height, _ = term.GetSize(int(l.out.Fd())); width == 0 {
		return 80, 24, nil // a serial line or a container may report no size
	}
	return width, height, nil
}

// GetKey also passes on a change of the window's width, which a prompt that stands for hours will see.
func (l *line) GetKey() (string, error) {
	code, err := l.nextCode()
	if width, height, _ := l.Size(); width != l.width && !l.inCommand {
		l.width = width
		l.resize(width, height)
	}
	l.inCommand = true
	return code, err
}

func (l *line) afterCommand(buffer *readline.Buffer) {
	l.inCommand = false
	showPlainly(buffer)
}

func (l *line) nextCode() (string, error) {
	if len(l.early) > 0 {
		next := l.early[0]
		l.early = l.early[1:]
		return l.code(next), nil
	}
	select {
	case <-l.ctx.Done():
		return "", context.Cause(l.ctx)
	case run := <-l.between:
		_, _ = l.out.WriteString(eraseLine)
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
	if l.inCommand {
		return next.text // a search of the history reads keys for itself
	}
	if next.pasted {
		l.pasted = next.text
		return insertPaste
	}
	if same, found := otherCodes[next.text]; found {
		return same
	}
	if _, bound := readline.GlobalKeyMap.Lookup(keys.Code(next.text)); !bound && next.text[0] < ' ' && next.text != "\t" {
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
	editor.BindKey(insertPaste, readline.AnonymousCommand(func(_ context.Context, buffer *readline.Buffer) readline.Result {
		buffer.InsertAndRepaint(l.pasted)
		return readline.CONTINUE
	}))
	editor.BindKey(repaint, readline.AnonymousCommand(func(_ context.Context, buffer *readline.Buffer) readline.Result {
		_, _ = buffer.Out.WriteString(eraseLine)
		buffer.RepaintAll()
		return readline.CONTINUE
	}))
}
