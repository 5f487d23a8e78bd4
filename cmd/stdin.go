package cmd

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/mattn/go-isatty"

	"clarkcant/internal/shell/compose"
	"clarkcant/internal/shell/input"
	"clarkcant/internal/shell/ui"
)

// maxStdin is above the node's largest limit on a body, that of /attachments.
const maxStdin = 40 << 20

// stdinIsRedirected reports whether stdin is a pipe or a file. Git Bash's terminal is a pipe to Windows.
func (a *app) stdinIsRedirected() bool {
	file, ok := a.stdin.(*os.File)
	if !ok {
		return a.stdin != nil
	}
	info, err := file.Stat()
	if err != nil || info.IsDir() {
		return false
	}
	return info.Mode()&fs.ModeCharDevice == 0 && !isatty.IsCygwinTerminal(file.Fd())
}

// readStdinBytes reads all of stdin. what names it for the user, and hint is added to the note about a silent pipe.
func (a *app) readStdinBytes(ctx context.Context, what, hint string) ([]byte, error) {
	silence := time.After(time.Second)
	if ui.IsTerminal(a.stdin) {
		a.notef("type %s, then press Ctrl-D on a new line (Ctrl-Z and Enter on Windows)", what)
		silence = nil
	}
	var data []byte
	// A blocked read cannot be cancelled, so it is left behind.
	ended := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(io.LimitReader(a.stdin, maxStdin+1))
		ended <- err
	}()
	for {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-silence:
			a.notef("waiting for the end of %s on stdin%s", what, hint)
		case err := <-ended:
			if err != nil {
				return nil, fmt.Errorf("cannot read %s from stdin: %w", what, err)
			}
			if len(data) > maxStdin {
				return nil, usagef("stdin holds over %d MiB, far more than the node takes\nShorten %s", maxStdin>>20, what)
			}
			if ui.IsTerminal(a.stdin) {
				return data, input.CheckNotCut(string(data))
			}
			return data, nil
		}
	}
}

// readStdin reads all of stdin as text.
func (a *app) readStdin(ctx context.Context, what string) (string, error) {
	data, err := a.readStdinBytes(ctx, what, "")
	if err != nil {
		return "", err
	}
	return compose.Decode("stdin", data)
}

// wordOrStdin returns word, or reads stdin if that is "-".
func (a *app) wordOrStdin(ctx context.Context, what, word string) (string, error) {
	if word != "-" {
		return word, nil
	}
	return a.readStdin(ctx, what)
}
