package cmd

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"clarkcant/internal/input"
	"clarkcant/internal/rest"
	"clarkcant/internal/timeline"
)

func (a *app) answerCommand() *cobra.Command {
	command := a.shellCommand(&cobra.Command{
		Use:   "answer <conversation> <words... | ->",
		Short: "Answer Clark's open question and print the follow-up",
		Long: `Answer Clark's open question and print the follow-up.

Give an option's label or id, several of them separated by commas, yes or no, or
text, as the question needs. Approvals cannot be answered from here.`,
		Example: `  clarkcant answer conv_1a2b3c4d_m5x yes
  clarkcant answer conv_1a2b3c4d_m5x Sky blue
  clarkcant answer conv_1a2b3c4d_m5x red,green`,
		ValidArgsFunction: a.completeAnswer,
	}, a.answer)
	command.Flags().String("question", "", "the question's `id`, when several are open")
	return command
}

func (a *app) answer(cmd *cobra.Command, node rest.Node, args []string) error {
	ctx := cmd.Context()
	conversation, words, _ := takeConversation(cmd, args)
	if len(words) == 0 {
		return usagef(`answer needs a conversation and the answer; "clarkcant inbox" shows the open questions`)
	}
	if slices.Equal(words, []string{"-"}) {
		text, err := a.readStdin(ctx, "the answer")
		if err != nil {
			return err
		}
		words = []string{text}
	}
	question, err := openQuestion(ctx, cmd, node, conversation)
	if err != nil {
		return err
	}
	answer, err := input.AnswerTo(question, words)
	if err != nil {
		return usagef("%v\n%s", err, question.Text())
	}

	view := a.newTurnView(cmd, conversation)
	outcome, err := node.Answer(ctx, conversation, question.QuestionID, answer)
	view.settle()
	if err != nil && ctx.Err() != nil {
		// This route does not tell when the follow-up begins, so a stop could hit another turn.
		a.notef("Clark may have the answer and still be replying. To stop that: %s", suggest(cmd, "stop", conversation))
		return context.Cause(ctx)
	}
	if err == nil && a.json {
		err = a.printJSON(json.RawMessage(outcome.Body))
	}
	if err != nil {
		return err
	}
	return view.finish(outcome)
}

// openQuestion finds the one question that is meant. It never guesses between several.
func openQuestion(ctx context.Context, cmd *cobra.Command, node rest.Node, conversation string) (timeline.Block, error) {
	open, err := node.OpenQuestions(ctx, conversation)
	if err != nil {
		return timeline.Block{}, err
	}
	meant := "no question"
	if flag := cmd.Flag("question"); flag.Changed {
		meant = fmt.Sprintf("no question %q", flag.Value)
		open = slices.DeleteFunc(open, func(card timeline.Block) bool { return card.QuestionID != flag.Value.String() })
	}
	switch len(open) {
	case 0:
		return timeline.Block{}, fmt.Errorf(`%s is open in %s; a question closes when answered, or after 15 minutes. "clarkcant inbox" shows what waits`, meant, conversation)
	case 1:
		return open[0], nil
	}
	return timeline.Block{}, usagef("%d questions are open; choose one with --question <id>\n%s", len(open), timeline.Message{Blocks: open}.Text())
}
