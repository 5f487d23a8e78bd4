package stdio

import (
	"context"
	"errors"
	"io"
	"os"

	"golang.org/x/term"
)

// ReadHidden reads lines from a terminal without showing them, until the text is
// complete. The terminal is restored even if ctx ends first.
func ReadHidden(ctx context.Context, terminal *os.File, complete func(text string) bool) (string, error) {
	fd := int(terminal.Fd())
	before, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	var text string
	// A blocked read cannot be cancelled, so it is left behind.
	ended := make(chan error, 1)
	go func() {
		for {
			line, err := term.ReadPassword(fd)
			text += string(line)
			if err != nil || len(line) == 0 || complete(text) {
				ended <- err
				return
			}
		}
	}()
	select {
	case <-ctx.Done():
		return "", errors.Join(context.Cause(ctx), term.Restore(fd, before))
	case err := <-ended:
		if errors.Is(err, io.EOF) {
			err = nil
		}
		return text, err
	}
}
