package session

import (
	"context"
	"errors"
	"time"

	"clarkcant/internal/node/conversation"
)

// stopLimit bounds a stop that the session sends by itself.
const stopLimit = 5 * time.Second

var errFollowers = errors.New("a stop would also end a later message")

// StopOwn stops our running turn because a person cancelled it, unless that would end a later message too.
// A message that may be queued behind someone else's turn is stopped when it begins to run.
func (s *Session) StopOwn(id string) error {
	r := s.hold(id, conversation.Open)
	defer r.release()
	s.mu.Lock()
	t := r.runningLocked()
	s.mu.Unlock()
	if t == nil || t.Adopted != nil {
		return nil
	}
	err := r.stop(t)
	if !errors.Is(err, conversation.ErrQueued) {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	t.cancelled = true
	go func() {
		working := t.AwaitWorking()
		s.mu.Lock()
		cancelled := t.cancelled // unless the client has asked the same again
		s.mu.Unlock()
		if working && cancelled {
			_ = r.stop(t) // if it fails, the reply is collected like any other
		}
	}()
	return nil
}

func (r *record) stop(t *turn) error {
	ctx, cancel := context.WithTimeout(context.Background(), stopLimit)
	defer cancel()
	if r.RefreshBriefly(ctx); t.HasFollowers() {
		return errFollowers
	}
	stopped, err := t.Stop(ctx)
	if stopped {
		r.session.markStopped(t)
	}
	return err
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
		r.RefreshBriefly(ctx)
	}
	var unfinished []*turn
	var foundNothing []func()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.records {
		if id != "" && r.ID != id {
			continue
		}
		foundNothing = append(foundNothing, r.ExpectStop())
		for _, t := range r.turns {
			if t.Status().AwaitsReply() {
				unfinished = append(unfinished, t)
			}
		}
	}
	return func(stopped bool) {
		if stopped {
			s.markStopped(unfinished...)
			return
		}
		for _, note := range foundNothing {
			note()
		}
	}
}
