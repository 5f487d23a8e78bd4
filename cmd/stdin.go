package cmd

import (
	"context"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"clarkcant/internal/ui"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxStdin is above the node's largest limit on a body, that of /attachments.
const maxStdin = 40 << 20

// readStdin reads all of stdin as text with LF line ends. what names it for the user.
func (a *app) readStdin(ctx context.Context, what string) (string, error) {
	if ui.IsTerminal(a.stdin) {
		a.notef("type %s, then press Ctrl-D on a new line (Ctrl-Z and Enter on Windows)", what)
	}
	var text strings.Builder
	// A blocked read cannot be cancelled, so it is left behind.
	ended := make(chan error, 1)
	go func() {
		_, err := io.Copy(&text, io.LimitReader(transform.NewReader(a.stdin, unicode.BOMOverride(transform.Nop)), maxStdin+1))
		ended <- err
	}()
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case err := <-ended:
		if err != nil {
			return "", fmt.Errorf("reading %s from stdin: %w", what, err)
		}
	}
	switch {
	case text.Len() > maxStdin:
		return "", usagef("stdin holds over %d MiB, far more than the node takes; shorten %s", maxStdin>>20, what)
	case !utf8.ValidString(text.String()) || strings.ContainsRune(text.String(), 0):
		return "", usagef("stdin is not UTF-8 text; save %s as UTF-8", what)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text.String()), nil
}

// wordsOrStdin joins words with spaces, or reads stdin when there are none or only "-".
func (a *app) wordsOrStdin(ctx context.Context, what string, words []string) (string, error) {
	if text := strings.Join(words, " "); len(words) > 0 && text != "-" {
		return text, nil
	}
	return a.readStdin(ctx, what)
}
