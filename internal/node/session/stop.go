package session

import (
	"context"

	"clarkcant/internal/node/conversation"
)

// StopOwn stops our running turn because a person cancelled it. If that is not safe or not
// possible just now, the error says why, and the turn is stopped as soon as it is.
func (s *Session) StopOwn(id string) error {
	r := s.hold(id, conversation.Open)
	defer r.release()
	s.mu.Lock()
	t, joined := r.runningLocked(), r.steeredLocked()
	s.mu.Unlock()
	if t == nil || t.Adopted != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), conversation.StopLimit)
	defer cancel()
	stopped, err := t.Stop(ctx, joined...)
	if stopped {
		s.markStopped(t)
	}
	if err != nil {
		s.stopLater(t, joined)
	}
	return err
}

// steeredLocked returns our messages that the node has added to a running turn.
func (r *record) steeredLocked() (steered []*conversation.Turn) {
	for _, t := range r.turns {
		if status := t.Status(); status.Steered && status.AwaitsReply() {
			steered = append(steered, t.Turn)
		}
	}
	return steered
}

func (s *Session) stopLater(t *turn, joined []*conversation.Turn) {
	ctx, cancel := context.WithCancel(context.Background())
	s.mu.Lock()
	defer s.mu.Unlock()
	t.letRunLocked()
	t.cancelStop = cancel
	go func() {
		defer cancel()
		if t.StopWhenSafe(ctx, joined...) {
			s.markStopped(t)
		}
	}()
}

// letRunLocked calls off a stop that has yet to be sent.
func (t *turn) letRunLocked() {
	if t.cancelStop != nil {
		t.cancelStop()
	}
}

func (s *Session) markStopped(turns ...*turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range turns {
		t.stopped = true
	}
}

// Stopping is called before the client's own stop is sent to a conversation, or to all if id
// is "". Its result takes the node's answer: whether a turn was running.
func (s *Session) Stopping(ctx context.Context, id string) func(stopped bool) {
	if id != "" {
		// A stop that finds nothing settles only the messages that are known to be older than it.
		r := s.hold(id, conversation.Open)
		defer r.release()
		r.conversation.RefreshBriefly(ctx)
	}
	var unfinished []*turn
	var answered []func(stopped bool)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.records {
		if id != "" && r.conversation.ID != id {
			continue
		}
		answered = append(answered, r.conversation.ExpectStop())
		for _, t := range r.turns {
			if t.Status().AwaitsReply() {
				unfinished = append(unfinished, t)
			}
		}
	}
	return func(stopped bool) {
		if stopped {
			s.markStopped(unfinished...)
		}
		for _, note := range answered {
			note(stopped)
		}
	}
}
