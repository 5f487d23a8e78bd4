package session

import (
	"slices"
	"time"

	"clarkcant/internal/node/conversation"
)

const (
	// meantTwiceWithin is how soon the same message again is meant twice, while the call of the
	// first is still open. Later it is a retry by a client that gave up and sent no cancellation.
	meantTwiceWithin = time.Second
	// repeatWithin is how long after a turn has ended unseen the same message is still a retry.
	// It is five minutes, and the time between two reads, within which the end may lie.
	repeatWithin = 5*time.Minute + 30*time.Second
)

// identity is what makes two messages the same. Only a message that opens a conversation has a title.
type identity struct{ text, question, moreArguments, title string }

func identityOf(message Message) identity {
	return identity{text: message.Text, question: message.Question, moreArguments: message.MoreArguments}
}

// repeats tells whether a later message is a retry of a turn's.
type repeats struct {
	// sent is the turn's message. asked is what the client sent, which differs for an answer that the person gave in a form.
	sent, asked identity
	// repeatableFrom is when the same words begin to count as a retry. Before that, the client meant to send them twice.
	repeatableFrom time.Time
	// reportedAt is when the latest result about the turn was ready. Words written before that had not seen it.
	reportedAt time.Time
}

// repeatedLocked returns the turn whose outcome the client is asking for again, or nil.
func (r *record) repeatedLocked(message Message) *turn {
	for _, t := range slices.Backward(r.turns) {
		if !r.hasSameWords(t, message) {
			continue
		}
		if r.isRetryLocked(t, message.WrittenAt) {
			return t
		}
		return nil
	}
	return nil
}

func (r *record) hasSameWords(t *turn, message Message) bool {
	if t.Adopted != nil {
		return t.Adopted.Says(r.session.Node.Redact(message.Text))
	}
	words := identityOf(message)
	return t.sent == words || t.asked == words
}

func (r *record) isRetryLocked(t *turn, writtenAt time.Time) bool {
	status := t.Status()
	switch {
	case t.stopped, !writtenAt.After(t.repeatableFrom):
		return false
	case status.State == conversation.NotSent && t.asked == t.sent:
		return false
	case status.AwaitsReply(), writtenAt.Before(t.reportedAt):
		return true
	case r.hasSeenEndLocked(t, status), r.hasBeenWrittenAfter(status):
		return false
	}
	return time.Since(t.AwaitedAt()) < repeatWithin
}

// hasBeenWrittenAfter reports whether someone wrote to Clark after a turn's reply. Only a reply shows where a
// turn ended. One that has none may have done its work all the same, as background work does.
func (r *record) hasBeenWrittenAfter(status conversation.Status) bool {
	if len(status.ReplyAt) == 0 {
		return false
	}
	later := r.conversation.Log().After(slices.Max(status.ReplyAt))
	return slices.ContainsFunc(later, func(e conversation.Entry) bool { return e.Kind == conversation.Said })
}

// adoptSameLocked takes an unanswered message with these words for ours, if it was stored before the client came.
func (r *record) adoptSameLocked(text string) {
	node := r.session.Node
	for _, entry := range r.conversation.Log().Unanswered() {
		if r.history != nil && entry.Position > r.history.end {
			return
		}
		if entry.CameBy(node.Origin()) && entry.Says(node.Redact(text)) {
			r.adoptLocked(entry)
			return
		}
	}
}

// adoptNewestLocked takes the newest of the entries that is a message of our origin for ours.
func (r *record) adoptNewestLocked(entries []conversation.Entry) {
	for _, entry := range slices.Backward(entries) {
		if entry.Kind == conversation.Said && entry.CameBy(r.session.Node.Origin()) {
			r.adoptLocked(entry)
			return
		}
	}
}

// adoptLocked takes a message that an earlier process may have sent for ours, unless a turn has it already.
func (r *record) adoptLocked(message conversation.Entry) {
	if slices.ContainsFunc(r.turns, func(t *turn) bool { return t.Status().MessageAt == message.Position }) {
		return
	}
	r.beginAtLocked(message.Position)
	r.turns = append(r.turns, &turn{Turn: r.conversation.Adopt(message)})
	slices.SortStableFunc(r.turns, func(a, b *turn) int { return a.Before - b.Before })
}
