// Package talk is the work of the shell's commands for a conversation: ask,
// answer, chat, read, call and inbox --watch. The conversation engine decides what became of a
// message, and this package shows it to a person or a script.
package talk

import (
	"context"
	"time"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/shell/recent"
	"clarkcant/internal/shell/ui"
)

// Session is one command's node and streams.
type Session struct {
	Node rest.Node
	// Out gets what Clark says, and Notes all else.
	Out, Notes ui.Screen
	JSON       bool
	Suggest    ui.Suggest
	// Recent records each conversation that is written to. The zero value records nothing.
	Recent recent.Store
	// Temporary says that the node ends with this process, so that no later command can reach it.
	Temporary bool

	chatting bool
}

func (s *Session) turns() rest.Turns { return rest.Turns{Node: s.Node} }

func (s *Session) notef(format string, args ...any) {
	if s.chatting {
		s.Notes.Paintf(ui.Yellow, format, args...)
		s.Notes.Printf("\n")
		return
	}
	s.Notes.Printf("clarkcant: "+format+"\n", args...)
}

func (s *Session) remember(id string) {
	if err := s.Recent.Set(id); err != nil {
		s.notef("%v", err)
		s.Recent = recent.Store{} // once is enough
	}
}

// start creates a conversation, which becomes the last one.
func (s *Session) start(ctx context.Context, title string) (string, error) {
	id, err := s.turns().Create(ctx, title)
	if err == nil {
		s.remember(id)
	}
	return id, err
}

// now is the node's time, by which its questions and approvals expire.
func (s *Session) now() time.Time { return s.turns().Now() }
