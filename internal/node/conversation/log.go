package conversation

import (
	"slices"
	"sort"
	"time"

	"clarkcant/internal/node/timeline"
)

const (
	// keptEntries is how far back a reply's message is looked for once it is no longer open.
	keptEntries = 64
	// maxOpen bounds the memory of a log in which nothing is ever answered.
	maxOpen = 200
)

// Log is a window of a conversation's stored messages. It does no I/O. A copy stays
// as it was while the original grows, so a copy can be read without a lock.
type Log struct {
	// Entries are in order. Positions that were skipped or forgotten have none.
	Entries []Entry
	// End is the position of the newest message that is known.
	End int
	// Cards are the questions and approvals that were open when the log last grew.
	Cards []timeline.Block

	// open holds the user messages that have no reply, and no later one has.
	// Each may be running, waiting, steered into another turn or lost in a crash.
	open []Entry
	// skipped is the newest position that was passed over unread, and tooLarge the newest that could not be read.
	skipped, tooLarge int
	// settled is the position up to which no turn is running.
	settled int
	// stopped is the position up to which a stop has ended every turn. Their replies may still come.
	stopped int
}

// Add takes in a page that follows position start, and returns its messages that are new.
func (l *Log) Add(messages []timeline.Message, start int, now time.Time) (added []Stored) {
	if start > l.End {
		l.skipped = start
		l.End = start
	}
	for _, message := range messages[min(l.End-start, len(messages)):] {
		l.End++
		entry := l.interpret(message, l.End)
		l.Entries = append(l.Entries, entry)
		l.Cards = timeline.OpenCards([]timeline.Message{{Blocks: l.Cards}, message}, now)
		added = append(added, Stored{Entry: entry, Message: message})
		switch {
		case entry.IsPrompt():
			l.open = append(l.open[max(0, len(l.open)-maxOpen+1):], entry)
		case entry.EndsTurn:
			l.Settle(entry.Answers) // only a turn that moved to a fallback model ends after a later one
		case entry.Kind != FromHost:
			// A task's acknowledgement needs no model, so it may come while an earlier turn runs.
			l.closeWhere(func(prompt Entry) bool { return prompt.Position == entry.Answers })
		}
	}
	return added
}

// Settle notes that no message up to a position is running.
func (l *Log) Settle(position int) {
	l.settled = max(l.settled, position)
	l.closeWhere(func(prompt Entry) bool { return prompt.Position <= position })
}

func (l *Log) closeWhere(closed func(Entry) bool) {
	l.open = slices.DeleteFunc(slices.Clone(l.open), closed)
}

// Forget drops the entries up to a position, except for the newest few.
func (l *Log) Forget(position int) {
	l.Entries = l.After(min(position, l.End-keptEntries))
}

// After returns the entries that follow a position.
func (l Log) After(position int) []Entry {
	return l.Entries[sort.Search(len(l.Entries), func(i int) bool { return l.Entries[i].Position > position }):]
}

// Open returns the user messages whose turns may be running, oldest first.
func (l Log) Open() []Entry { return l.open }

// CarryingOn returns the open messages that the host wrote to make Clark carry on.
func (l Log) CarryingOn() []Entry {
	return slices.DeleteFunc(slices.Clone(l.open), func(e Entry) bool { return e.Kind != Continuation })
}

// LatestTime returns the latest of the node's times in the log, or zero.
func (l Log) LatestTime() (latest time.Time) {
	for _, entry := range l.Entries {
		if entry.At.After(latest) {
			latest = entry.At
		}
	}
	return latest
}

// Unanswered is Open without the messages that the node has steered into a turn which has ended.
func (l Log) Unanswered() []Entry {
	return slices.DeleteFunc(slices.Clone(l.open), func(message Entry) bool {
		_, steered := l.SharedReply(message)
		return steered
	})
}

// MayBeBusy reports whether a turn may be running that no stop has ended.
func (l Log) MayBeBusy() bool {
	return l.hasUnreadTurns() || slices.ContainsFunc(l.open, func(e Entry) bool { return e.Position > l.stopped })
}

// hasUnreadTurns reports whether a message that was skipped may be open.
func (l Log) hasUnreadTurns() bool { return l.skipped > max(l.settled, l.stopped) }

// SharedReply returns the reply of a turn into which the node would have steered this message.
// That is the next one to end, if it began earlier and has the same origin.
func (l Log) SharedReply(message Entry) (_ Entry, found bool) {
	next, found := l.first(message.Position, func(e Entry) bool { return e.EndsTurn })
	if !found || message.alwaysWaits {
		return Entry{}, false
	}
	if next.outcome.stopped {
		return Entry{}, false // it may have been stopped before it took anything in
	}
	sameOrigin := next.Origin != "" && next.Origin == message.Origin
	return next, sameOrigin && next.Answers < message.Position
}

// first returns the first entry after a position that matches.
func (l Log) first(after int, matches func(Entry) bool) (_ Entry, found bool) {
	entries := l.After(after)
	if i := slices.IndexFunc(entries, matches); i >= 0 {
		return entries[i], true
	}
	return Entry{}, false
}
