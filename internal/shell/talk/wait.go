package talk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/shell/ui"
	"clarkcant/internal/wire/rawjson"
)

// backgroundCommand is the node's slash command that starts background work.
const backgroundCommand = "/background "

// awaitResult stays until a deferred turn has its result, prints that, and puts it in r. request is what was sent.
func (s *Session) awaitResult(ctx context.Context, r *result, request string) error {
	request, byCommand := strings.CutPrefix(request, backgroundCommand)
	if byCommand = byCommand && r.Resolution == timeline.AppIntent; r.State != conversation.Deferred && !byCommand {
		return nil
	}
	view := ui.Reply{Out: s.Out, Notes: s.Notes}
	notef := func(format string, args ...any) {
		view.Pause()
		s.notef(format, args...)
		view.Wait()
	}
	view.Wait()
	r.State = conversation.Deferred
	var err error
	switch {
	case r.Resolution == timeline.Steered:
		err = s.awaitEntry(ctx, r, notef, func(entry conversation.Entry) bool { return entry.Message.EndsTurn() })
		if r.Outcome, r.Cause = conversation.OutcomeOf("", r.Reply); err == nil {
			err = s.failure(*r)
		}
	case r.TaskID != "":
		err = s.awaitTask(ctx, r, notef)
	default:
		work := background{Session: s, result: r, request: request, notef: notef, workID: rawjson.String(rawjson.ObjectOf(r.Body).Get("sessionId"))}
		err = work.await(ctx)
	}

	var stored []timeline.Message
	if r.State == conversation.Ended && !s.JSON {
		stored = r.Reply
	}
	err = errors.Join(view.End(stored), err)
	if r.State != conversation.Ended && ctx.Err() != nil {
		s.notef("Clark goes on with this\nTo read the result when it is ready: %s", s.Suggest("read", r.id, "--last", "2", "--follow"))
	}
	return err
}

// end makes messages the result.
func (r *result) end(outcome conversation.Outcome, messages ...timeline.Message) {
	r.State, r.Outcome, r.Reply = conversation.Ended, outcome, messages
	r.addCards(messages)
}

// holds reports whether a message is part of what the node answered at once.
func (r *result) holds(stored timeline.Message) bool {
	return slices.ContainsFunc(r.Reply, func(message timeline.Message) bool { return message.MessageID == stored.MessageID })
}

// awaitEntry ends r with the first message since the turn began that is its result.
func (s *Session) awaitEntry(ctx context.Context, r *result, notef func(string, ...any), isResult func(conversation.Entry) bool) error {
	for entry, err := range s.follow(ctx, r.id, r.Before, notef) {
		if err != nil {
			return err
		}
		if isResult(entry) {
			r.end(conversation.Replied, entry.Message)
			break
		}
	}
	return nil
}

// awaitTask knows a task's result by the id that it names, and its failure by the notice that follows.
func (s *Session) awaitTask(ctx context.Context, r *result, notef func(string, ...any)) error {
	err := s.awaitEntry(ctx, r, notef, func(entry conversation.Entry) bool {
		words := strings.FieldsFunc(entry.Message.Text(), func(c rune) bool {
			return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("_-", c)
		})
		return mayBeResult(entry) && slices.Contains(words, r.TaskID) && !r.holds(entry.Message)
	})
	if err != nil {
		return err
	}
	if notice, _ := s.noticeOf(ctx, r.TaskID); notice != nil { // without the inbox, the result still stands
		return r.judge(notice.Severity != "error" && notice.Severity != "warning", notice.Title)
	}
	return nil
}

// mayBeResult leaves out the host's records of answers and approvals, and its requests for one.
func mayBeResult(entry conversation.Entry) bool {
	return entry.Kind == conversation.FromHost && !slices.ContainsFunc(entry.Message.Blocks, func(block timeline.Block) bool {
		return block.Args != timeline.ToolArgs{} || block.Type == timeline.ApprovalCard || block.Type == timeline.QuestionCard
	})
}

// judge marks a result as failed unless the work succeeded.
func (r *result) judge(succeeded bool, cause string) error {
	if succeeded {
		return nil
	}
	r.Outcome, r.Cause = conversation.Failed, cause
	return fmt.Errorf("the work did not succeed: %s", cause)
}
