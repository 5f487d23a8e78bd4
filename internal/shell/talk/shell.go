// Package talk is the work of the shell's commands for a conversation: ask,
// answer, chat, read, call and inbox --watch. The conversation engine decides what became of a
// message, and this package shows it to a person or a script.
package talk

import (
	"context"
	"time"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/shell/recent"
	"clarkcant/internal/shell/ui"
)

// Shell is one command's node and streams.
type Shell struct {
	Node rest.Node
	// Out gets what Clark says, and Notes all else.
	Out, Notes ui.Screen
	JSON       bool
	Suggest    ui.Suggest
	// Recent records each conversation that is written to, and each question that is printed. The zero value records nothing.
	Recent recent.Store
	// Temporary says that the node ends with this process, so that no later command can reach it.
	Temporary bool

	chatting bool
	// recall ends a note about words that were not sent, if the prompt can bring them back.
	recall string
}

func (s *Shell) turns() rest.Turns { return rest.Turns{Node: s.Node} }

func (s *Shell) notef(format string, args ...any) {
	if s.chatting {
		s.Notes.Notef(ui.Yellow, format, args...)
		return
	}
	s.Notes.Notef(ui.Plain, "clarkcant: "+format, args...)
}

func (s *Shell) remember(id string) {
	if err := s.Recent.Set(id); err != nil {
		s.notef("%v", err)
		s.Recent = recent.Store{} // once is enough
	}
}

// markShown records that a conversation's cards were printed, so that a later command may answer the questions among them.
func (s *Shell) markShown(id string, cards []timeline.Block) {
	for _, card := range cards {
		if card.Type == timeline.QuestionCard {
			_ = s.Recent.MarkShown(id, card.QuestionID) // the question can still be answered by its id
		}
	}
}

// title names a conversation for a person: by its title in quotes, or by its id if the node gives none in time.
func (s *Shell) title(ctx context.Context, id string) string {
	title := s.Node.Titles(ctx, id)[id]
	if title == "" {
		return id
	}
	return `"` + tools.TitleFor(ui.OneLine(title)) + `"`
}

// now is the node's time, by which its questions and approvals expire.
func (s *Shell) now() time.Time { return s.turns().Now() }
