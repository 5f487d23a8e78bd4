package cmd

import (
	"context"
	"encoding/json"
	"os"

	"clarkcant/internal/shell/ui"
	"clarkcant/internal/sys/stdio"
)

// showReply prints the node's own JSON under --json, and otherwise runs print.
func (a *app) showReply(body []byte, print func(out ui.Screen)) error {
	if a.json {
		return a.printJSON(json.RawMessage(body))
	}
	return a.screen(a.stdout).Buffered(print)
}

// untilReaderLeaves ends run when stdout is a pipe that closes, for a command that may write nothing for long.
func (a *app) untilReaderLeaves(ctx context.Context, run func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if file, ok := a.stdout.(*os.File); ok {
		stdio.OnReaderGone(file, cancel)
	}
	err := run(ctx)
	if left := context.Cause(ctx); err != nil && stdio.IsClosedPipe(left) {
		return left // whatever it interrupted
	}
	return err
}
