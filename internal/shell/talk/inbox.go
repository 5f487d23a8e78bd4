package talk

import (
	"context"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/shell/ui"
)

// WatchInbox prints what waits and is unread, and then what arrives, until ctx ends.
// It waits for a node that is not up yet, or restarts.
func (s *Shell) WatchInbox(ctx context.Context) error {
	begun := false
	down := outage{notef: s.notef}
	for arrivals, err := range s.Node.WatchInbox(ctx) {
		if conversation.Lasting(err) {
			return err
		}
		if !begun && s.Out.Terminal {
			s.notef("watching the inbox; Ctrl-C ends")
		}
		begun = true
		down.note(err)
		if err := s.Out.Buffered(func(out ui.Screen) { ui.PrintArrivals(out, arrivals, s.JSON, s.Suggest) }); err != nil {
			return err
		}
		for _, arrival := range arrivals {
			if arrival.Waiting != nil {
				s.MarkListed(*arrival.Waiting)
			}
		}
	}
	return context.Cause(ctx)
}

// MarkListed records that the inbox's questions were printed, so that a later command may answer them.
func (s *Shell) MarkListed(waiting ...rest.Waiting) {
	for _, item := range waiting {
		if item.QuestionID != "" {
			_ = s.Recent.MarkShown(item.ConversationID, item.QuestionID) // the question can still be answered by its id
		}
	}
}
