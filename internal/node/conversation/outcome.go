package conversation

import (
	"cmp"
	"slices"

	"clarkcant/internal/node/timeline"
)

// State is where our turn stands.
type State int

const (
	// Waiting is not sent: the node is off, or someone else's turn is running.
	Waiting State = iota
	// Running means that the node has the message, or may have.
	Running
	// Deferred means that the node took it, and a result comes later. It holds no other message back.
	Deferred
	// Ended has one Outcome.
	Ended
)

// Outcome is how a turn ended.
type Outcome int

const (
	// NoOutcome belongs to a turn that has not ended.
	NoOutcome Outcome = iota
	Replied
	// Stopped has a reply that was cut off.
	Stopped
	// Failed means that the node took the message and could not answer it.
	Failed
	// NotSent means that nothing ran: the message never left, or the node refused it.
	NotSent
	// Lost means that no reply is stored, and there is evidence that none will be.
	Lost
)

// OutcomeOf says what a resolution, which may be "", and a turn's stored messages
// amount to, with the cause of a failure. A Deferred resolution has NoOutcome.
func OutcomeOf(resolution string, reply []timeline.Message) (_ Outcome, cause string) {
	switch resolution = cmp.Or(resolution, resolutionOf(reply)); {
	case timeline.Deferred(resolution):
		return NoOutcome, ""
	case timeline.Failed(resolution):
		// A refused background request has only words, and no card.
		return Failed, cmp.Or(timeline.Failure(reply), timeline.Reply(reply))
	case slices.ContainsFunc(reply, timeline.Message.Stopped):
		return Stopped, ""
	}
	return Replied, ""
}

// resolutionOf returns the resolution that the node would have given with a stored reply.
func resolutionOf(reply []timeline.Message) string {
	if len(reply) == 0 {
		return ""
	}
	switch last := reply[len(reply)-1]; {
	case last.EndsTurn() && last.Blocks[len(last.Blocks)-1].Status == "blocked":
		return timeline.ModelFailed
	case last.EndsTurn():
		return timeline.Model
	case last.Failure() != "":
		return timeline.TaskParked
	case last.TaskID != "":
		return timeline.TaskDispatched
	}
	return timeline.Model
}

// unstored reports whether the node answers such a message without storing it.
func unstored(resolution string) bool {
	return resolution == timeline.Accepted || resolution == timeline.AppIntent || resolution == timeline.BackgroundRefused
}
