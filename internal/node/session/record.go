package session

import (
	"container/list"
	"context"
	"slices"
	"time"

	"clarkcant/internal/node/conversation"
)

// oursKept is how far behind the news a message is still known to be ours, should its reply come late.
const oursKept = 200

// record is what a session knows of one conversation.
type record struct {
	session      *Session
	conversation *conversation.Conversation
	watch        *conversation.Watch

	// The session's lock guards the rest.
	element  *list.Element
	users    int      // the calls that hold it
	openedBy identity // the message that it was created for, if any

	// history is nil until the client has written or waited here.
	history *history
	seen    seen
	// ours holds the positions of our messages, and of what the host stored for them.
	ours spans
	// turns are oldest first. One that the client has seen end is dropped when the next begins.
	turns []*turn
	// caveats hold what the log has since shown about replies that were already given.
	caveats []caveat
	ownWork ownWork
}

// history is where a conversation stood when the client came to it. What is older is not news.
type history struct {
	end int
	// time is the node's latest by then.
	time time.Time
}

// caveat is the warning of the reply at a position.
type caveat struct {
	position int
	words    string
}

// turn is a message of the client's. The session's lock guards its own fields.
type turn struct {
	*conversation.Turn
	repeats
	// first says that the client had neither written nor waited here before.
	first bool
	// streamed says that the conversation was busy, so that it went by the stream route.
	streamed bool
	// callers counts the open calls that came with the message. They report its reply, and no other call does.
	callers int
	// stopped says that the client stopped it.
	stopped bool
	// cancelStop, if set, calls off the stop that waits for a safe moment.
	cancelStop context.CancelFunc
	// workNoted says that it has ended, and any work that it began is watched.
	workNoted bool
}

func (r *record) release() {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	r.users--
}

// beginAtLocked takes all up to a position for seen, if the client is new to the conversation.
func (r *record) beginAtLocked(position int) {
	if r.history == nil {
		log := r.conversation.Log()
		r.history = &history{end: log.End, time: log.LatestTime()}
		r.seen.skip(span{0, position})
	}
}

// runningLocked returns our newest turn that is running, or nil.
func (r *record) runningLocked() *turn {
	for _, t := range slices.Backward(r.turns) {
		if t.Status().State == conversation.Running {
			return t
		}
	}
	return nil
}

// unattendedLocked returns our running turn if no call has come with its message, or else nil.
func (r *record) unattendedLocked() *turn {
	if t := r.runningLocked(); t != nil && t.callers == 0 {
		return t
	}
	return nil
}

// hasSeenEndLocked reports whether the client knows how the turn ended or was deferred, from us or from reading the conversation.
func (r *record) hasSeenEndLocked(t *turn, status conversation.Status) bool {
	if len(status.ReplyAt) > 0 {
		return r.seen.knows(replyOf(t)) || r.seen.has(slices.Max(status.ReplyAt))
	}
	return status.State != conversation.Running && r.seen.knows(stateOf(t, status))
}

// unseenLocked returns our newest turn that has ended unknown to the client, and that no call is about to report.
func (r *record) unseenLocked() *turn {
	for _, t := range slices.Backward(r.turns) {
		status := t.Status()
		if status.Err != nil && r.isEarlierLocked(t) {
			continue // it is listed as Unanswered, since advice on it would pass for advice on the latest
		}
		hasEnded := status.State != conversation.Running
		if hasEnded && t.callers == 0 && !r.hasSeenEndLocked(t, status) {
			return t
		}
	}
	return nil
}

// isEarlierLocked reports whether the client has sent another message since.
func (r *record) isEarlierLocked(t *turn) bool { return t != r.turns[len(r.turns)-1] }

// notePositionsLocked notes where our turns stand in the log, as that becomes known.
func (r *record) notePositionsLocked() {
	for _, t := range r.turns {
		status := t.Status()
		if status.MessageAt > 0 {
			r.ours = r.ours.with(only(status.MessageAt))
		}
		if status.RecordAt > 0 {
			r.seen.skip(only(status.RecordAt))
		}
		if len(status.ReplyAt) == 0 {
			continue
		}
		reply := spansOf(status.ReplyAt...)
		r.ours = r.ours.with(reply...)
		if !r.seen.knows(replyOf(t)) {
			continue
		}
		r.seen.place(replyOf(t), reply)
		if status.Caveat != "" && !t.streamed {
			r.caveats = append(r.caveats, caveat{status.ReplyAt[0], status.Caveat}) // ask_clark leaves that out
		}
	}
}

// dropSeenLocked lets go of what the client has dealt with. A turn that got no
// reply goes too if next sends its message again, or it would take that for its own.
func (r *record) dropSeenLocked(next Message) {
	r.notePositionsLocked()
	keepFrom := r.seen.positions.firstGap()
	var kept []*turn
	for _, t := range r.turns {
		status := t.Status()
		resent := status.Err != nil && t.sent.text == next.Text
		inUse := t.callers > 0 || status.AwaitsReply()
		if !inUse && (resent || r.hasSeenEndLocked(t, status)) {
			t.Close()
			r.seen.forgetTurn(t)
			continue
		}
		kept = append(kept, t)
		keepFrom = min(keepFrom, t.Before)
	}
	r.turns = kept
	r.conversation.Forget(keepFrom)
	r.ours = r.ours.without(span{0, keepFrom - oursKept})
}

func (r *record) closeTurnsLocked() {
	for _, t := range r.turns {
		t.Close()
	}
}

func stateOf(t *turn, status conversation.Status) event {
	return event{kind: turnReached, turn: t, state: status.State}
}

func replyOf(t *turn) event { return event{kind: turnReplied, turn: t} }
