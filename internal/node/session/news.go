package session

import (
	"slices"

	"clarkcant/internal/node/conversation"
)

// maxGiven is how long a stretch of the log one report hands over, which is one page. The rest is counted.
const maxGiven = conversation.PageSize

// news sorts the positions that the client has not been given.
type news struct {
	// given are handed over: our earlier replies, Clark's carrying on and the host's messages.
	given []conversation.Entry
	// counted are other people's exchanges, and any backlog.
	counted spans
	// covered is all that a report of this news deals with, which includes our own messages.
	covered spans
}

// newsLocked leaves out the reply of subject, which may be nil, and of any turn that a call is about to report.
func (r *record) newsLocked(log conversation.Log, subject *turn) (n news) {
	r.notePositionsLocked()
	n.covered = spans{}.with(span{0, log.End}).without(r.delivered...)
	for _, t := range r.turns {
		if t == subject || t.callers > 0 {
			n.covered = n.covered.without(spansOf(t.Status().ReplyAt...)...)
		}
	}
	if !r.begun || len(n.covered) == 0 {
		return news{}
	}

	var notCounted []int
	spokeLast := false // whether the newest message that a person or a client wrote is ours
	for _, entry := range log.Entries {
		own := r.ours.has(entry.Position) || r.ours.has(entry.Answers)
		if entry.Kind == conversation.Said {
			spokeLast = own
		}
		isGiven := own || !r.session.OwnOnly || (entry.Kind == conversation.CarriedOn && spokeLast)
		switch {
		case !n.covered.has(entry.Position): // it is not news
		case !own && (entry.Kind == conversation.Said || entry.Kind == conversation.Reply): // another's exchange is only counted
		case entry.Kind == conversation.Said, entry.Kind == conversation.Continuation, !isGiven:
			notCounted = append(notCounted, entry.Position)
		case own || len(n.given) == 0 || entry.Position < n.given[0].Position+maxGiven:
			n.given, notCounted = append(n.given, entry), append(notCounted, entry.Position)
		}
	}
	n.counted = n.covered.without(spansOf(notCounted...)...)
	return n
}

// notePositionsLocked notes where our turns stand in the log, as that becomes known.
func (r *record) notePositionsLocked() {
	for _, t := range r.turns {
		status := t.Status()
		if status.MessageAt > 0 {
			r.ours = r.ours.with(only(status.MessageAt))
		}
		if status.RecordAt > 0 {
			r.delivered = r.delivered.with(only(status.RecordAt))
		}
		if len(status.ReplyAt) == 0 {
			continue
		}
		r.ours = r.ours.with(spansOf(status.ReplyAt...)...)
		if t.givenEarly {
			t.givenEarly = false
			if status.Caveat != "" && !t.streamed {
				r.caveats = append(r.caveats, status.Caveat) // ask_clark leaves that out
			}
			r.giveReplyLocked(t, status)
		}
	}
}

// lastReplyAt returns the position of the newest reply that the client was given, or 0.
func (r *record) lastReplyAt() int {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	r.notePositionsLocked()
	for _, entry := range slices.Backward(r.Log().Entries) {
		own := r.ours.has(entry.Position) || r.ours.has(entry.Answers)
		isReply := (own && entry.Kind != conversation.Said) || (entry.Kind == conversation.CarriedOn && !r.session.OwnOnly)
		if isReply && r.delivered.has(entry.Position) {
			return entry.Position
		}
	}
	return 0
}
