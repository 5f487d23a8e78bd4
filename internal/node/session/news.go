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
func (r *record) newsLocked(subject *turn) (n news) {
	log := r.conversation.Log()
	r.notePositionsLocked()
	n.covered = spans{}.with(span{0, log.End}).without(r.seen.positions...)
	for _, t := range r.turns {
		if t == subject || t.callers > 0 {
			n.covered = n.covered.without(spansOf(t.Status().ReplyAt...)...)
		}
	}
	if r.history == nil || len(n.covered) == 0 {
		return news{}
	}

	var notCounted []int
	spokeLast := false // whether the newest message that a person or a client wrote is ours
	for _, entry := range log.Entries {
		own := r.isOursLocked(entry)
		if entry.Kind == conversation.Said {
			spokeLast = own
		}
		isExchange := entry.Kind == conversation.Said || entry.Kind == conversation.Reply
		carriesOnOurs := entry.Kind == conversation.CarriedOn && spokeLast
		isHidden := r.session.OwnOnly && !own && !carriesOnOurs
		fitsPage := len(n.given) == 0 || entry.Position < n.given[0].Position+maxGiven
		switch {
		case !n.covered.has(entry.Position): // it is not news
		case isExchange && !own: // another's exchange is only counted
		case entry.IsPrompt(), isHidden:
			notCounted = append(notCounted, entry.Position)
		case own, fitsPage:
			n.given = append(n.given, entry)
			notCounted = append(notCounted, entry.Position)
		}
	}
	n.counted = n.covered.without(spansOf(notCounted...)...)
	return n
}

func (r *record) isOursLocked(entry conversation.Entry) bool {
	return r.ours.has(entry.Position) || r.ours.has(entry.Answers)
}

// lastReplyAt returns the position of the newest reply that the client was given, or 0.
func (r *record) lastReplyAt() int {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	r.notePositionsLocked()
	for _, entry := range slices.Backward(r.conversation.Log().Entries) {
		isOurReply := r.isOursLocked(entry) && entry.Kind != conversation.Said
		isCarriedOn := entry.Kind == conversation.CarriedOn && !r.session.OwnOnly
		if (isOurReply || isCarriedOn) && r.seen.has(entry.Position) {
			return entry.Position
		}
	}
	return 0
}
