package talk

import (
	"cmp"
	"context"
	"errors"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/shell/compose"
	"clarkcant/internal/shell/input"
	"clarkcant/internal/shell/ui"
)

// Ask sends a message to a conversation, or to a new one if id is "", and prints the reply.
// With wait it stays until deferred work has its result.
func (s *Shell) Ask(ctx context.Context, id string, message compose.Message, wait bool) error {
	to, words, err := s.prepare(ctx, id, message)
	if err != nil {
		return err
	}
	if id == "" && !s.Temporary {
		s.notef("conversation %s (ask --continue adds to it)", to)
	}
	return s.exchange(ctx, to, words, wait, message)
}

// NoteContinuing names the conversation that a message is about to go to.
func (s *Shell) NoteContinuing(ctx context.Context, id string) {
	s.notef("continuing %s", s.title(ctx, id))
}

// Answer answers a question with words, and prints the follow-up.
func (s *Shell) Answer(ctx context.Context, id string, question timeline.Block, words []string, wait bool) error {
	answer, err := input.AnswerTo(question, words)
	if err != nil {
		return input.Mistakef("%v\nClark asks: %s", err, ui.OneLine(question.Prompt))
	}
	s.notef(`answering "%s"`, ui.OneLine(question.Prompt))
	return s.exchange(ctx, id, rest.AnswerTo(question.QuestionID, answer), wait, compose.Message{})
}

func (s *Shell) exchange(ctx context.Context, id string, message conversation.Message, wait bool, composed compose.Message) error {
	var before conversation.Activity
	if wait {
		now, err := s.activityNow(ctx, id)
		if err != nil {
			return err
		}
		before = now
	}
	end, err := s.send(ctx, id, message, wait)
	if err != nil {
		return err
	}
	failure := cmp.Or(s.failure(end), droppedFiles(end, composed))
	if wait && failure == nil && ctx.Err() == nil {
		failure = s.awaitResult(ctx, &end, before)
	}
	switch {
	case s.JSON && end.State != conversation.NotSent:
		approvals := conversation.StillWaiting(context.WithoutCancel(ctx), s.turns(), id, end.cards(timeline.ApprovalCard))
		err = s.Out.PrintJSON(end.json(message.Question != "", approvals))
		s.markShown(id, end.cards(timeline.QuestionCard))
	case ctx.Err() == nil && end.State != conversation.NotSent:
		s.noteNext(end)
	}
	return cmp.Or(context.Cause(ctx), failure, err)
}

// droppedFiles is the failure of a message that the node took for a command of its own.
func droppedFiles(r result, message compose.Message) error {
	if !message.HasFiles || r.Resolution != timeline.AppIntent {
		return nil
	}
	command, _ := splitCommand(message.Text)
	if command == backgroundCommand && message.Attachments == nil { // its work gets all of the text
		return nil
	}
	return errors.New("the node took the message for one of its own commands, so Clark did not get the files\nSend them again with other words")
}
