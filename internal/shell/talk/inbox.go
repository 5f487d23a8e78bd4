package talk

import (
	"bufio"
	"context"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/shell/ui"
)

// WatchInbox prints what waits and is unread, and then what arrives, until ctx ends.
// It waits for a node that is not up yet, or restarts.
func (s *Session) WatchInbox(ctx context.Context) error {
	out, buffer := s.Out, bufio.NewWriter(s.Out.Out)
	out.Out = buffer
	begun, down := false, outage{notef: s.notef}
	for arrivals, err := range s.Node.WatchInbox(ctx) {
		if conversation.Lasting(err) {
			return err
		}
		if !begun && out.Terminal {
			s.notef("watching the inbox; Ctrl-C ends")
		}
		begun = true
		down.note(err)
		ui.PrintArrivals(out, arrivals, s.JSON, s.Suggest)
		if err := buffer.Flush(); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}
