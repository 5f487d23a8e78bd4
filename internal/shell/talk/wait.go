package talk

import (
	"context"
	"errors"
	"slices"
	"time"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/shell/ui"
)

// carryOnGrace is how long after an approval's receipt Clark may still begin to carry on.
const carryOnGrace = 2 * time.Second

// wait is ask --wait: it stays until a turn has its real end, and prints what comes on the way.
type wait struct {
	*Shell
	*result
	view ui.Reply
}

// awaitResult stays through deferred work and approvals, and leaves the last result in r.
func (s *Shell) awaitResult(ctx context.Context, r *result) (err error) {
	w := wait{Shell: s, result: r}
	if r.AwaitsReply() {
		err = w.stage(ctx, func() error { return w.awaitSharedReply(ctx) })
	}
	if job := r.turn.Job(s.turns()); job != nil && err == nil {
		err = w.stage(ctx, func() error { return w.awaitJob(ctx, job) })
	}
	for err == nil {
		approvals := r.cards(timeline.ApprovalCard)
		i := slices.IndexFunc(approvals, func(card timeline.Block) bool { return timeline.HasCard(r.Reply, card) })
		if i < 0 {
			break
		}
		s.notef("waiting for a person to decide approval %s, in the ClarkCant app", approvals[i].ApprovalID)
		err = w.stage(ctx, func() error { return w.awaitApproval(ctx, approvals[i]) })
	}
	return err
}

// stage runs one wait, and prints the result that it leaves.
func (w *wait) stage(ctx context.Context, await func() error) error {
	w.view = ui.Reply{Out: w.Out, Notes: w.Notes, Suggest: w.Suggest}
	w.view.Wait()
	w.State = conversation.Deferred
	err := await()
	var stored []timeline.Message
	if w.State != conversation.Deferred && !w.JSON {
		stored = w.Reply
	}
	err = errors.Join(w.view.End(stored), err)
	if w.State == conversation.Deferred && ctx.Err() != nil {
		w.notef("Clark goes on with this\nTo read the result when it is ready: %s", w.Suggest("read", w.id, "--last", "2", "--follow"))
	}
	return err
}

// interject writes a note while the view shows that Clark is working.
func (w *wait) interject(format string, args ...any) {
	w.view.Pause()
	w.notef(format, args...)
	w.view.Wait()
}

func (w *wait) awaitSharedReply(ctx context.Context) error {
	err := followUntil(ctx, w.conversation, w.interject, func() (bool, error) { return !w.turn.Status().AwaitsReply(), nil })
	if err != nil {
		return err
	}
	w.takeReply(ctx)
	w.Resolution = timeline.Steered
	return w.failure(*w.result)
}

func (w *wait) awaitJob(ctx context.Context, job *conversation.Job) error {
	var end *conversation.JobEnd
	err := followUntil(ctx, w.conversation, w.interject, func() (_ bool, err error) {
		told := job.Hidden()
		if end, err = job.Check(ctx, nil); job.Hidden() && !told {
			w.interject("this node does not list its work, so only a notice can end this wait\nIf it refused the work, or restarts, none will come")
		}
		return end != nil, err
	})
	if err != nil {
		return err
	}
	w.State, w.Reply, w.Cause = end.State, nil, end.Cause
	if end.Result != nil {
		w.Reply = []timeline.Message{end.Result.Message}
	}
	if end.Inferred != "" {
		w.interject("this node does not say which work a message began; this is the first that ended since")
	}
	switch {
	case end.State == conversation.Lost:
		return errors.New(end.Cause + "\nSend the message again")
	case end.State == conversation.Failed:
		return errors.New("the work did not succeed: " + end.Cause)
	case end.Result == nil:
		w.interject("the work has ended, and stored no result")
	}
	return nil
}

// awaitApproval waits for the decision's receipt, and then for Clark to carry on from it.
func (w *wait) awaitApproval(ctx context.Context, approval timeline.Block) error {
	var receipt, carriedOn *conversation.Stored
	var decidedAt time.Time
	decision, continuation := "", 0
	c := conversation.OpenAfter(w.turns(), w.id, w.turn.Before, func(stored conversation.Stored) {
		i := slices.IndexFunc(stored.Message.Blocks, func(block timeline.Block) bool { return block.Args.ApprovalID == approval.ApprovalID })
		switch {
		case i >= 0 && stored.Kind == conversation.FromHost:
			receipt, decision, decidedAt = &stored, stored.Message.Blocks[i].Args.Decision, time.Now()
		case receipt != nil && continuation == 0 && stored.Kind == conversation.Continuation:
			continuation = stored.Position
		case continuation > 0 && stored.Answers == continuation:
			carriedOn = &stored
		}
	})
	err := followUntil(ctx, c, w.interject, func() (bool, error) {
		switch {
		case continuation > 0:
			return !slices.ContainsFunc(c.Log().Open(), func(e conversation.Entry) bool { return e.Position == continuation }), nil
		case receipt != nil:
			return time.Since(decidedAt) >= carryOnGrace, nil
		}
		return approval.Expired(w.now()), nil
	})
	if err != nil {
		return err
	}

	w.conversation, w.Reply = c, nil
	switch {
	case carriedOn != nil:
		reply := []timeline.Message{carriedOn.Message}
		w.end(conversation.StateOf(reply), reply...)
	case continuation > 0:
		w.State, w.Err = conversation.Lost, conversation.ErrNotRunning
	case receipt == nil:
		w.State, w.Cause = conversation.Failed, "nobody decided approval "+approval.ApprovalID+" before it expired"
	default:
		w.end(conversation.Replied, receipt.Message)
	}
	if decision == "denied" || decision == "expired" {
		w.State, w.Cause = conversation.Failed, "approval "+approval.ApprovalID+" was "+decision
	}
	if w.State == conversation.Failed && carriedOn == nil {
		return errors.New(w.Cause)
	}
	return w.failure(*w.result)
}
