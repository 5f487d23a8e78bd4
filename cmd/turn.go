package cmd

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clarkcant/internal/rest"
	"clarkcant/internal/timeline"
	"clarkcant/internal/ui"
)

// turnView shows one of Clark's turns, for ask and answer.
type turnView struct {
	app          *app
	cmd          *cobra.Command
	conversation string
	out, notes   ui.Screen
	working      ui.Spinner

	begun    bool // the node has shown that the running turn is ours
	streamed bool // some of the reply's text is on stdout
	midLine  bool // the terminal's cursor stands after that text
}

func (a *app) newTurnView(cmd *cobra.Command, conversation string) *turnView {
	v := &turnView{
		app: a, cmd: cmd, conversation: conversation,
		out: ui.NewScreen(a.stdout, a.env.Getenv), notes: ui.NewScreen(a.stderr, a.env.Getenv),
	}
	v.working.On = v.notes
	v.working.Start()
	return v
}

func (v *turnView) step(step rest.Step) error {
	v.begun = true
	if v.app.json {
		return nil
	}
	switch {
	case step.Kind == rest.Delta && step.Text != "":
		v.working.Stop()
		v.streamed, v.midLine = true, !strings.HasSuffix(step.Text, "\n")
		if _, err := io.WriteString(v.out, step.Text); err != nil {
			return err
		}
		// A pager or tee would write over the spinner, so it returns only beside our own text.
		if v.out.Terminal && !v.midLine {
			v.working.Start()
		}
	case step.Kind == rest.ToolStart:
		v.working.Stop()
		if v.midLine && v.notes.Terminal {
			v.notes.Printf("\n")
			v.midLine = false
		}
		v.notes.Paintf(ui.Dim, "[%s]", ui.OneLine(step.Text))
		v.notes.Printf("\n")
		v.working.Start()
	}
	return nil
}

// settle ends the spinner and the streamed text, however the turn ended.
func (v *turnView) settle() {
	v.working.Stop()
	if v.streamed {
		v.out.Printf("\n")
	}
}

// finish prints what the stream did not carry and what to do next. A failed turn is an error.
func (v *turnView) finish(outcome rest.Outcome) error {
	cards := rest.Cards(outcome.Reply)
	if !v.app.json {
		text := timeline.Reply(outcome.Reply)
		if v.streamed {
			text = timeline.Message{Blocks: cards}.Text()
		}
		if text != "" {
			if _, err := io.WriteString(v.out, text+"\n"); err != nil {
				return err
			}
		}
		v.noteNext(outcome, cards)
	}

	cause := timeline.Failure(outcome.Reply)
	switch {
	case timeline.Failed(outcome.Resolution):
		return fmt.Errorf("Clark did not answer (%s): %s", outcome.Resolution, cmp.Or(cause, timeline.Reply(outcome.Reply), "the node gave no cause"))
	case outcome.Resolution == "" && cause != "": // the answer route gives no resolution
		return fmt.Errorf("Clark did not answer: %s", cause)
	}
	return nil
}

func (v *turnView) noteNext(outcome rest.Outcome, cards []timeline.Block) {
	isQuestion := func(card timeline.Block) bool { return card.Type == timeline.QuestionCard }
	for _, card := range cards {
		if !isQuestion(card) {
			v.app.notef("only a person can decide approval %s, in the ClarkCant app", card.ApprovalID)
			continue
		}
		words := []string{"answer", v.conversation}
		if slices.ContainsFunc(rest.Cards(outcome.Recent), func(other timeline.Block) bool {
			return isQuestion(other) && other.QuestionID != card.QuestionID
		}) {
			words = append(words, "--question", card.QuestionID)
		}
		v.app.notef("to answer: %s %s", suggest(v.cmd, words...), answerPlaceholder(card))
	}

	later := suggest(v.cmd, "read", v.conversation, "--last", "2")
	switch {
	case outcome.Resolution == timeline.Steered:
		v.app.notef("the message joined the reply that Clark is already writing (steered). To read it later: %s", later)
	case timeline.Deferred(outcome.Resolution):
		v.app.notef("Clark goes on with this in the background. To read the result later: %s", later)
	}
}

func answerPlaceholder(question timeline.Block) string {
	switch question.QuestionType {
	case timeline.Confirm:
		return "<yes or no>"
	case timeline.SingleChoice:
		return "<option>"
	case timeline.MultiChoice:
		return "<option>,<option>"
	}
	return "<text>"
}
