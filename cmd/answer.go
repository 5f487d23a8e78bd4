package cmd

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/shell/talk"
)

func (a *app) answerCommand() *cobra.Command {
	command := a.shellCommand(&cobra.Command{
		Use:   "answer <conversation | question> <words... | ->",
		Short: "Answer Clark's open question and print the follow-up",
		Long: `Answer Clark's open question and print the follow-up.

Name the question by the id that "ask" and "inbox" print, or name its
conversation. A question that has come since you last wrote there, and that has
not been printed in any of your terminals, is shown and not answered.

Give an option's label or id, several of them separated by commas, yes or no, or
text, as the question needs. Approvals cannot be answered from here.`,
		Example: `  clarkcant answer last yes
  clarkcant answer conv_1a2b3c4d_m5x Sky blue
  clarkcant answer question_7 red,green`,
		ValidArgsFunction: a.completeAnswer,
	}, a.answer)
	command.Flags().String("question", "", "the question's `id`, when several are open")
	command.Flags().Bool("wait", false, "stay until work in the background has its result, and print that")
	a.addConversationFlag(command, "the conversation")
	return command
}

func (a *app) answer(cmd *cobra.Command, node rest.Node, args []string) error {
	shell := a.shell(cmd, node)
	ctx := cmd.Context()
	name, words, _ := takeConversation(cmd, args)
	if len(words) == 0 {
		return usagef("answer needs a conversation and the answer\nFor example: clarkcant answer last yes\n\"clarkcant inbox\" shows the open questions")
	}
	if len(words) == 1 {
		text, err := a.wordOrStdin(ctx, "the answer", words[0])
		if err != nil {
			return err
		}
		words = []string{text}
	}
	id, question, err := a.questionMeant(ctx, cmd, node, name)
	if err != nil {
		return err
	}
	namedByID := name == question.QuestionID || cmd.Flag("question").Changed
	if !namedByID {
		if err := shell.CheckShown(id, question); err != nil {
			return err
		}
	}
	wait, _ := cmd.Flags().GetBool("wait")
	return shell.Answer(ctx, id, question, words, wait)
}

// questionMeant finds the open question, and its conversation, from a name and --question.
func (a *app) questionMeant(ctx context.Context, cmd *cobra.Command, node rest.Node, name string) (id string, _ timeline.Block, err error) {
	flag := cmd.Flag("question")
	if flag.Changed {
		if err := rest.CheckIDs(flag.Value.String()); err != nil {
			return "", timeline.Block{}, err
		}
	}
	var namedQuestion string
	if name == lastConversation {
		id, err = a.resolveConversation(node, name)
	} else {
		id, namedQuestion, err = talk.Locate(ctx, node, name)
	}
	if err != nil {
		return "", timeline.Block{}, err
	}
	question, err := talk.OpenQuestion(ctx, node, id, cmp.Or(flag.Value.String(), namedQuestion))
	return id, question, err
}
