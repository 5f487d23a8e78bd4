package session

import (
	"slices"

	"clarkcant/internal/node/conversation"
)

// maxRevocable is how many of a conversation's latest results can still be taken back.
// A client's time-out comes as its result is written, and not many results later.
const maxRevocable = 32

// seen is what a client has been given in one conversation: all that its results held, except
// for the results that did not reach it. It has no lock of its own. The zero value is ready for use.
type seen struct {
	// positions is the union of all that follows.
	positions spans

	// firmPositions and firmEvents can no longer be taken back.
	firmPositions spans
	firmEvents    map[event]bool
	// revocable is oldest first.
	revocable []*contents
}

// contents is what one result held.
type contents struct {
	// positions are those of stored messages that it gave, or told the count of.
	positions spans
	events    []event
}

// event is something to tell the client that has no position in the log.
type event struct {
	kind eventKind
	// turn and state belong to the kinds about a turn, and id to the others.
	turn  *turn
	state conversation.State
	id    string
}

type eventKind int

const (
	// turnReached says that a turn is in a state.
	turnReached eventKind = iota
	// turnReplied is a reply that was given before its position was known.
	turnReplied
	caveatFound
	approvalWaits
	workEnded
	// workFailed is apart from workEnded, because a notice may show it only after the work has gone.
	workFailed
)

func (s *seen) has(position int) bool { return s.positions.has(position) }

func (s *seen) knows(e event) bool {
	if s.firmEvents[e] {
		return true
	}
	return slices.ContainsFunc(s.revocable, func(result *contents) bool { return slices.Contains(result.events, e) })
}

// skip notes positions that are never news, such as the history before the client came.
func (s *seen) skip(positions ...span) {
	s.firmPositions = s.firmPositions.with(positions...)
	s.positions = s.positions.with(positions...)
}

// give notes a result, before it is written.
func (s *seen) give(result *contents) {
	if len(result.positions) == 0 && len(result.events) == 0 {
		return
	}
	s.positions = s.positions.with(result.positions...)
	s.revocable = append(s.revocable, result)
	if len(s.revocable) > maxRevocable {
		s.makeFirm(s.revocable[0])
		s.revocable = slices.Delete(s.revocable, 0, 1)
	}
}

func (s *seen) makeFirm(result *contents) {
	s.firmPositions = s.firmPositions.with(result.positions...)
	if s.firmEvents == nil {
		s.firmEvents = map[event]bool{}
	}
	for _, e := range result.events {
		s.firmEvents[e] = true
	}
}

// takeBack notes that a result did not arrive. What another result held too stays seen.
func (s *seen) takeBack(result *contents) {
	s.leaveOut(result, contents{positions: result.positions, events: slices.Clone(result.events)})
}

// leaveOut is takeBack for a part of a result.
func (s *seen) leaveOut(result *contents, part contents) {
	if !slices.Contains(s.revocable, result) {
		// It is better to give a message twice than never.
		s.firmPositions = s.firmPositions.without(part.positions...)
		for _, e := range part.events {
			delete(s.firmEvents, e)
		}
	}
	result.positions = result.positions.without(part.positions...)
	result.events = slices.DeleteFunc(result.events, func(e event) bool { return slices.Contains(part.events, e) })
	s.positions = s.firmPositions
	for _, other := range s.revocable {
		s.positions = s.positions.with(other.positions...)
	}
}

// place replaces an event by the positions that it has turned out to have.
func (s *seen) place(e event, positions spans) {
	if s.firmEvents[e] {
		delete(s.firmEvents, e)
		s.skip(positions...)
	}
	for _, result := range s.revocable {
		if i := slices.Index(result.events, e); i >= 0 {
			result.events = slices.Delete(result.events, i, i+1)
			result.positions = result.positions.with(positions...)
			s.positions = s.positions.with(positions...)
		}
	}
}

// forgetTurn lets go of the events about a turn that the session no longer holds.
func (s *seen) forgetTurn(t *turn) {
	isAboutIt := func(e event) bool { return e.turn == t }
	for e := range s.firmEvents {
		if isAboutIt(e) {
			delete(s.firmEvents, e)
		}
	}
	for _, result := range s.revocable {
		result.events = slices.DeleteFunc(result.events, isAboutIt)
	}
}
