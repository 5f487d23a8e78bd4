package conversation

import (
	"cmp"
	"slices"
	"strings"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/wire/problem"
)

// outcome is what a stored reply says of its turn.
type outcome struct {
	resolution, taskID string
	stopped            bool
}

// outcomeOf finds the resolution that the node would have given with a stored reply.
func outcomeOf(reply []timeline.Message) outcome {
	if len(reply) == 0 {
		return outcome{}
	}
	last := reply[len(reply)-1]
	o := outcome{resolution: timeline.Model, taskID: last.TaskID, stopped: slices.ContainsFunc(reply, timeline.Message.Stopped)}
	switch {
	case last.EndsTurn() && last.Blocks[len(last.Blocks)-1].Failed():
		o.resolution = timeline.ModelFailed
	case last.EndsTurn():
	case last.Failure() != "":
		o.resolution = timeline.TaskParked
	case last.TaskID != "":
		o.resolution = timeline.TaskDispatched
	}
	return o
}

func (o outcome) state() State {
	switch {
	case timeline.Deferred(o.resolution):
		return Deferred
	case timeline.Failed(o.resolution):
		return Failed
	case o.stopped:
		return Stopped
	}
	return Replied
}

// StateOf says how the turn with that stored reply ended.
func StateOf(reply []timeline.Message) State { return outcomeOf(reply).state() }

// Cause says why a turn with that reply failed, in the node's words.
// A refused background request has only words, and no card.
func Cause(reply []timeline.Message) string {
	return cmp.Or(timeline.Failure(reply), timeline.Reply(reply))
}

// HandedOver reports whether the node took the message for work, whose result it stores later.
func (t *Turn) HandedOver() bool {
	status := t.Status()
	if timeline.HostCommand(status.Resolution) {
		return IsBackgroundCommand(t.Quote())
	}
	return status.State == Deferred && !status.AwaitsReply()
}

// IsBackgroundCommand reports whether text is "/background" and a request.
func IsBackgroundCommand(text string) bool {
	words := strings.Fields(text)
	return len(words) > 1 && strings.EqualFold(words[0], "/background")
}

// CommandAdvice explains a message that the node took for a command to its app, so that
// no model ran. refused says that the node certainly did not understand it. For any
// other message, and for a slash command that needs no app, the advice is nil.
func CommandAdvice(text string, status Status) (advice *problem.Error, refused bool) {
	const longer = "To reach Clark, say it in nine words or more"
	slash := strings.HasPrefix(text, "/")
	switch {
	case !timeline.HostCommand(status.Resolution), slash && status.AppIntent == "":
		return nil, false
	case status.AppIntent == "refused":
		return problem.Newf("the node took these words for a command to its app and did not understand them, so Clark did not see them").Fixf(longer), true
	case slash:
		return problem.Newf("nothing was done: the node only announces this, and the ClarkCant app carries it out when it is typed there"), false
	}
	return problem.Newf("the node took these words for a command to its app, so Clark did not see them, and nothing was done unless they asked for a stop").Fixf(longer), false
}
