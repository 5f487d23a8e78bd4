package sandbox

import (
	"context"
	"net/http"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
)

// incoming is a message on its way to Clark.
type incoming struct {
	text        string
	origin      string
	surface     string
	attachments []*attachment
	// interrupts marks the plain route, which stops a running turn. A streamed
	// message is steered into a turn of the same origin, and waits for any other.
	interrupts bool
	// byHost marks a message that the node writes in the person's place.
	byHost bool
	// isAnswer marks the note that follows the answer to a question.
	isAnswer bool
	// sensitive marks text that looks like a credential, which the model is not given.
	sensitive bool
	// stamp is the message's time, if it is not a new one.
	stamp string
	// listener gets the turn's events as they happen; nil means that nobody listens.
	listener *listener
}

// bare reports whether the message has no files. One with files is never steered or sent to the background.
func (m incoming) bare() bool { return len(m.attachments) == 0 }

// outcome is what became of a message.
type outcome struct {
	// resolution is empty for a host command.
	resolution string
	// replies are the messages stored in answer.
	replies []storedMessage
	// intent is set when the host took the message for a command to the app.
	intent *appIntent
	// jobID names the task or the background session, if there is one.
	jobID string
	// state and position tell whether background work runs or is queued.
	state    string
	position int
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
	message.text = tools.Cut(tools.Trim(message.text), tools.MaxText)
	if message.text == "" {
		return nil, invalid("text must be a string that is not blank")
	}
	message.sensitive = holdsCredential(message)
	s := readScript(message.text)

	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed {
		return nil, errGone
	}
	if answered := n.answerAsHostLocked(c, message, s); answered != nil {
		return answered, nil
	}
	if n.options.NoModel {
		s = script{act: actPark}
	}
	switch {
	case !message.bare():
	case s.act == actBackground || s.act == actRefuse:
		return endedTurn(n.sendToBackgroundLocked(c, message.text, s.act == actRefuse)), nil
	case s.act == actSteer && c.runningTurn() == nil:
		// Only a running turn can take a message in, so one is made up.
		n.startTurnLocked(c, incoming{text: "An earlier message", origin: message.origin}, script{delay: s.later})
	}
	return n.placeLocked(c, message, s), nil
}

// placeLocked gives a message a turn, or steers it into the one that runs.
func (n *Node) placeLocked(c *conversation, message incoming, s script) *turn {
	running := c.runningTurn()
	switch {
	case running == nil:
	case message.interrupts && s.act != actSteer:
		c.stopTurns()
	case n.options.NoQueue && !message.interrupts:
		t := n.startTurnLocked(c, message, s)
		c.stopTurns()
		return t
	case running.takes(message):
		var storedID string
		if !message.interrupts {
			storedID = n.storeUserLocked(c, message).MessageID
		}
		n.steerLocked(running, message.text, storedID)
		return endedTurn(outcome{resolution: timeline.Steered})
	}
	return n.startTurnLocked(c, message, s)
}

// sendToBackgroundLocked starts background work, or stores why it cannot.
func (n *Node) sendToBackgroundLocked(c *conversation, text string, refused bool) outcome {
	if !refused {
		if j, err := n.startBackgroundLocked(c, text); err == nil {
			return outcome{resolution: timeline.Background, jobID: j.id, state: j.state, position: n.positionLocked(j)}
		}
	}
	return outcome{resolution: timeline.BackgroundRefused, replies: []storedMessage{n.storeHostLocked(c, textBlock(queueFull))}}
}

// storeUserLocked stores the user's message.
func (n *Node) storeUserLocked(c *conversation, message incoming) storedMessage {
	stored := storedMessage{Role: timeline.User, Origin: message.origin, Surface: message.surface, CreatedAt: message.stamp}
	stored.Blocks = []block{textBlock(message.text)}
	for _, a := range message.attachments {
		stored.Blocks = append(stored.Blocks, a.block())
	}
	if message.byHost {
		stored.HostWritten = []byte(`{"kind":"host-continuation","version":1}`)
	}
	return n.storeLocked(c, stored)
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
	Resolution string     `json:"resolution"`
	TaskID     *string    `json:"taskId"`
	MessageIDs []string   `json:"messageIds"`
	Timeline   *page      `json:"timeline"`
	AppIntent  *appIntent `json:"appIntent,omitempty"`
}

// acceptedBody is the short account of a message that got no turn of its own.
type acceptedBody struct {
	Accepted   bool       `json:"accepted"`
	Resolution string     `json:"resolution,omitempty"`
	MessageID  string     `json:"messageId,omitempty"`
	MessageIDs []string   `json:"messageIds,omitempty"`
	SessionID  string     `json:"sessionId,omitempty"`
	State      string     `json:"state,omitempty"`
	Position   int        `json:"position,omitempty"`
	AppIntent  *appIntent `json:"appIntent,omitempty"`
}

func (n *Node) turnBody(c *conversation, o outcome) turnBody {
	return turnBody{o.resolution, o.taskID(), o.messageIDs(), n.latestPage(c), o.intent}
}

// messageBody returns the body of the messages route, whose shape depends on the resolution.
func (n *Node) messageBody(c *conversation, o outcome) any {
	switch o.resolution {
	case "":
		return acceptedBody{Accepted: true, MessageID: o.replies[0].MessageID, AppIntent: o.intent}
	case timeline.Background:
		return acceptedBody{Accepted: true, Resolution: o.resolution, SessionID: o.jobID, State: o.state, Position: o.position}
	case timeline.Steered, timeline.BackgroundRefused:
		return acceptedBody{Accepted: true, Resolution: o.resolution, MessageIDs: o.messageIDs()}
	}
	return n.turnBody(c, o)
}
