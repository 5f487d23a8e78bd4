package stdio

import (
	"context"
	"errors"
	"io"
	"os"

	"golang.org/x/term"
)

// ReadHidden reads a line from a terminal without showing it. The terminal is restored even if ctx ends first.
func ReadHidden(ctx context.Context, terminal *os.File) (string, error) {
	fd := int(terminal.Fd())
	before, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	var line []byte
	// A blocked read cannot be cancelled, so it is left behind.
	ended := make(chan error, 1)
	go func() {
		var err error
		line, err = term.ReadPassword(fd)
		ended <- err
	}()
	select {
	case <-ctx.Done():
		return "", errors.Join(context.Cause(ctx), term.Restore(fd, before))
	case err := <-ended:
		if errors.Is(err, io.EOF) {
			err = nil
		}
		return string(line), err
	}
}
