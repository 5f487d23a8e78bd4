package sandbox

import (
	"context"
	"net/http"

	"clarkcant/internal/timeline"
	"clarkcant/internal/tools"
)

// incoming is a message on its way to Clark.
type incoming struct {
	text   string
	origin string
	// interrupts stops a running turn. Otherwise the message is steered into a
	// turn of the same origin, and waits for any other.
	interrupts bool
	// listener gets the turn's events as they happen; nil means that nobody listens.
	listener *listener
}

// outcome is what became of a message.
type outcome struct {
	// resolution is empty for a host command.
	resolution string
	// replies are the messages stored in answer.
	replies []timeline.Message
	// jobID names the task or the background session, if there is one.
	jobID string
}

// send gives Clark a message and waits for its outcome. The turn goes on when ctx ends.
func (n *Node) send(ctx context.Context, c *conversation, message incoming) (outcome, error) {
	t, err := n.accept(c, message)
	if err != nil {
		return outcome{}, err
	}
	return t.wait(ctx)
}

// accept decides what to do with a message. When the outcome is known at once,
// the turn that it returns has already ended.
func (n *Node) accept(c *conversation, message incoming) (*turn, error) {
	if message.text = tools.Cut(tools.Trim(message.text), tools.MaxText); message.text == "" {
		return nil, invalid("text must be a string that is not blank")
	}
	s := readScript(message.text)

	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed {
		return nil, errGone
	}
	switch s.act {
	case actHostCommand:
		answer := n.sayLocked(c, textBlock("The sandbox host handled "+s.rest+"; Clark did not see it."))
		return endedTurn(outcome{replies: []timeline.Message{answer}}), nil
	case actPark, actRefuse, actDispatch, actBackground:
		n.hearLocked(c, message)
		return endedTurn(n.divertLocked(c, message.text, s)), nil
	}

	busy := len(c.turns) > 0 && c.turns[0].ctx.Err() == nil
	if busy && (s.act == actSteer || !message.interrupts && c.turns[0].message.origin == message.origin) {
		n.hearLocked(c, message)
		c.turns[0].steered = append(c.turns[0].steered, message.text)
		return endedTurn(outcome{resolution: timeline.Steered}), nil
	}
	if s.act == actSteer {
		// No turn is running, so one is made up to take the message in.
		message.listener = nil
		n.startTurnLocked(c, message, s)
		return endedTurn(outcome{resolution: timeline.Steered}), nil
	}
	if message.interrupts {
		c.stopTurns()
	}
	return n.startTurnLocked(c, message, s), nil
}

// hearLocked stores the user's message.
func (n *Node) hearLocked(c *conversation, message incoming) {
	n.storeLocked(c, timeline.Message{Role: timeline.User, Origin: message.origin, Blocks: []timeline.Block{textBlock(message.text)}})
}

// divertLocked handles the acts that start no turn.
func (n *Node) divertLocked(c *conversation, text string, s script) outcome {
	switch s.act {
	case actPark:
		reply := n.sayLocked(c, textBlock("The message is parked as a task."),
			systemCard("capability", "blocked", "No model is set up", "The sandbox was told to act as a node with no model."))
		return outcome{timeline.TaskParked, []timeline.Message{reply}, n.newIDLocked("task")}
	case actRefuse:
		reply := n.sayLocked(c,
			systemCard("capability", "blocked", "Background work was refused", "The sandbox was told to act as if its background queue were full."))
		return outcome{resolution: timeline.BackgroundRefused, replies: []timeline.Message{reply}}
	case actDispatch:
		id := n.startJobLocked(&job{conversation: c, text: text, isTask: true}, s.delay)
		reply := n.storeLocked(c, timeline.Message{Role: timeline.Assistant, TaskID: id, Blocks: []timeline.Block{textBlock("The message was handed to a task.")}})
		return outcome{timeline.TaskDispatched, []timeline.Message{reply}, id}
	}
	return outcome{resolution: timeline.Background, jobID: n.startJobLocked(&job{conversation: c, text: text}, s.delay)}
}

func (o outcome) status() int {
	switch o.resolution {
	case timeline.Model, timeline.ModelFailed, "":
		return http.StatusOK
	}
	return http.StatusAccepted
}

// taskID is null unless the message became a task.
func (o outcome) taskID() *string {
	if o.resolution == timeline.TaskDispatched || o.resolution == timeline.TaskParked {
		return &o.jobID
	}
	return nil
}

func (o outcome) messageIDs() []string {
	ids := []string{}
	for _, reply := range o.replies {
		ids = append(ids, reply.MessageID)
	}
	return ids
}

// turnBody is the full account of a message.
type turnBody struct {
	Resolution string   `json:"resolution"`
	TaskID     *string  `json:"taskId"`
	MessageIDs []string `json:"messageIds"`
	Timeline   *page    `json:"timeline"`
}

// acceptedBody is the short account of a message that got no turn of its own.
type acceptedBody struct {
	Accepted   bool     `json:"accepted"`
	Resolution string   `json:"resolution,omitempty"`
	MessageID  string   `json:"messageId,omitempty"`
	MessageIDs []string `json:"messageIds,omitempty"`
	SessionID  string   `json:"sessionId,omitempty"`
	State      string   `json:"state,omitempty"`
}

func (n *Node) turnBody(c *conversation, o outcome) turnBody {
	return turnBody{o.resolution, o.taskID(), o.messageIDs(), n.latestPage(c)}
}

// messageBody returns the body of the messages route, whose shape depends on the resolution.
func (n *Node) messageBody(c *conversation, o outcome) any {
	switch o.resolution {
	case "":
		return acceptedBody{Accepted: true, MessageID: o.replies[0].MessageID}
	case timeline.Background:
		return acceptedBody{Accepted: true, Resolution: o.resolution, SessionID: o.jobID, State: "running"}
	case timeline.Steered, timeline.BackgroundRefused:
		return acceptedBody{Accepted: true, Resolution: o.resolution, MessageIDs: o.messageIDs()}
	}
	return n.turnBody(c, o)
}
