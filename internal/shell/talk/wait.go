package talk

import (
	"context"
	"errors"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/shell/ui"
)

// wait is ask --wait: it stays until a turn has its real end, and prints what comes on the way.
type wait struct {
	*Shell
	*result
	view ui.Reply
	// printed says that a message is on Out, so that the next needs a blank line.
	printed bool
}

// activityNow is read before a message is sent, since the work that it begins is what is listed afterwards and not now.
func (s *Shell) activityNow(ctx context.Context, id string) (conversation.Activity, error) {
	watch := conversation.Open(s.turns(), id).Watch(s.turns(), conversation.Activity{})
	err := watch.Look(ctx)
	return watch.Activity(), err
}

// awaitResult stays through a shared reply, work and approvals, and leaves what came of them in r.
func (s *Shell) awaitResult(ctx context.Context, r *result, before conversation.Activity) (err error) {
	w := &wait{Shell: s, result: r, printed: len(r.Reply) > 0}
	w.resetView()
	if r.AwaitsReply() {
		err = w.awaitSharedReply(ctx)
	}
	if err == nil {
		err = w.awaitSequel(ctx, before)
	}
	err = errors.Join(w.view.End(nil), err)
	if r.State == conversation.Deferred && ctx.Err() != nil {
		w.notef("Clark goes on with this\nTo read the result when it is ready: %s", w.Suggest("read", w.id, "--last", "2", "--follow"))
	}
	return err
}

// resetView shows that Clark is working.
func (w *wait) resetView() {
	w.view = ui.Reply{Out: w.Out, Notes: w.Notes, Suggest: w.Suggest}
	w.view.Wait()
}

// print shows stored messages, unless the result is printed as JSON at the end.
func (w *wait) print(messages ...timeline.Message) error {
	if w.JSON {
		return nil
	}
	defer w.resetView()
	if w.printed {
		w.view.Pause()
		w.Out.Printf("\n")
	}
	w.printed = true
	return w.view.End(messages)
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
	return errors.Join(w.print(w.Reply...), w.failure(*w.result))
}

// awaitSequel follows the work and the approvals that the turn began.
func (w *wait) awaitSequel(ctx context.Context, before conversation.Activity) error {
	sequel := w.turn.Sequel(w.turns(), w.Reply, before)
	state, reply := w.State, w.Reply
	if w.turn.HandedOver() {
		state = conversation.Replied
		reply = nil // what the node said at once is not the result
	}
	w.State = conversation.Deferred

	said := map[string]bool{}
	var unprinted error
	err := followUntil(ctx, sequel.Conversation, w.interject, func() (bool, error) {
		progress, err := sequel.Look(ctx)
		for _, stored := range progress.Asides {
			w.interject("meanwhile: %s", stored.Message.FullText())
		}
		for _, stored := range progress.Results {
			if stored.Kind == conversation.CarriedOn {
				reply = []timeline.Message{stored.Message}
				state = conversation.StateOf(reply)
			} else {
				reply = append(reply, stored.Message)
			}
			unprinted = errors.Join(unprinted, w.print(stored.Message))
		}
		for _, note := range waitingNotes(progress) {
			if !said[note] {
				said[note] = true
				w.interject("%s", note)
			}
		}
		return progress.Done || unprinted != nil, err
	})
	if err != nil || unprinted != nil {
		return errors.Join(unprinted, err)
	}

	w.conversation = sequel.Conversation
	w.end(state, reply...)
	end := sequel.End()
	w.mixed = end.Mixed
	if end.Mixed {
		w.interject("the node does not say which result belongs to which message, so all that may be this one's are given")
	}
	if end.Silent {
		w.interject("the work has ended, and stored no result")
	}
	if end.Failure != nil {
		w.State = conversation.Failed
		w.Cause = end.Failure.Error()
		return end.Failure
	}
	return w.failure(*w.result)
}

// waitingNotes say what a wait is for.
func waitingNotes(progress conversation.Progress) (notes []string) {
	for _, approval := range progress.Approvals {
		note := "waiting for a person to decide approval " + ui.OneLine(approval.ID) + ", in the ClarkCant app"
		if what := approval.What(); what != "" {
			note += ": " + ui.OneLine(what)
		}
		notes = append(notes, note)
	}
	for _, work := range progress.Running {
		if work.IsCommand {
			notes = append(notes, "the command is running: "+ui.OneLine(work.Title))
		} else {
			notes = append(notes, "waiting for "+ui.OneLine(work.ID+": "+work.Title))
		}
	}
	if progress.Unconfirmed {
		notes = append(notes, "this node does not list its work, so only what it stores can end this wait\nIf it refused the work, or restarts, nothing will come")
	}
	return notes
}
