package sandbox

import (
	"context"
	"slices"
	"strings"

	"clarkcant/internal/node/timeline"
)

// turn is Clark's work on one message.
type turn struct {
	message   incoming
	messageID string
	script    script
	// updateOrder is the conversation's place in the list once the reply is stored.
	updateOrder int
	// steered holds the later messages that the turn took in.
	steered []string

	// released is closed when the turn may start, or has been steered into another.
	released chan struct{}
	// gaveWay marks a turn that began, and then let later ones go first.
	gaveWay bool
	// stoppedWaiting marks a turn that was stopped while another ran.
	stoppedWaiting bool
	// ctx ends when the turn is stopped, or with errGone when the node is.
	ctx  context.Context
	stop context.CancelFunc
	// written is the reply's text so far. Only the turn's goroutine uses it.
	written strings.Builder

	// done is closed once outcome and err are set.
	done    chan struct{}
	outcome outcome
	err     error
}

func endedTurn(o outcome) *turn {
	t := &turn{outcome: o, done: make(chan struct{})}
	close(t.done)
	return t
}

func (t *turn) wait(ctx context.Context) (outcome, error) {
	select {
	case <-t.done:
		return t.outcome, t.err
	case <-ctx.Done():
		return outcome{}, ctx.Err()
	}
}

// runningTurn returns the first turn that has not been stopped, or nil. It needs the node's lock.
func (c *conversation) runningTurn() *turn {
	for _, t := range c.turns {
		if t.ctx.Err() == nil {
			return t
		}
	}
	return nil
}

// startTurnLocked queues a turn behind the conversation's others. The message
// is stored at once, even if its turn must wait.
func (n *Node) startTurnLocked(c *conversation, message incoming, s script) *turn {
	stored := n.storeUserLocked(c, message)
	message.stamp = stored.CreatedAt
	if n.options.Older && len(c.messages) > olderFileWindow {
		// An older node looks for a message's files only at the start of the conversation.
		message.attachments = nil
	}
	t := &turn{message: message, messageID: stored.MessageID, script: s, updateOrder: n.nextUpdateLocked(), done: make(chan struct{})}
	t.released = make(chan struct{})
	t.ctx, t.stop = context.WithCancel(n.life)
	life := n.life
	c.turns = append(c.turns, t)
	if len(c.turns) == 1 {
		close(t.released)
	}

	n.work.Go(func() {
		defer close(t.done)
		defer t.stop()
		n.runTurn(life, c, t)
	})
	return t
}

// runTurn waits for the turn's place, writes its reply and stores it. life ends when the node does.
func (n *Node) runTurn(life context.Context, c *conversation, t *turn) {
	select {
	case <-t.released:
		if t.outcome.resolution == timeline.Steered {
			return
		}
	case <-life.Done():
	}

	delay := t.script.delay
	if t.script.act == actFallback {
		// The first model fails without a word, and the turn queues again for the second.
		pause(t.ctx, delay)
		n.giveWay(life, c, t, func(*turn) bool { return t.ctx.Err() == nil })
		delay = t.script.later
	}
	t.write(delay)
	if n.options.StopWaitingFirst {
		n.giveWay(life, c, t, func(waiting *turn) bool { return waiting.stoppedWaiting && !t.stoppedWaiting })
	}

	n.mu.Lock()
	defer n.mu.Unlock()
	t.err = context.Cause(life)
	if t.err != nil {
		return
	}
	t.outcome, t.err = n.finishLocked(c, t)
	c.turns = slices.Delete(c.turns, 0, 1)
	n.startNextLocked(c)
}

// giveWay moves the first turn behind those after it that may pass, and waits until it is first again.
func (n *Node) giveWay(life context.Context, c *conversation, t *turn, passes func(*turn) bool) {
	n.mu.Lock()
	place := 0
	for life.Err() == nil && place+1 < len(c.turns) && passes(c.turns[place+1]) {
		place++
	}
	if place > 0 {
		t.gaveWay = true
		t.released = make(chan struct{})
		c.turns = slices.Insert(c.turns[1:], place, t)
		n.startNextLocked(c)
	}
	n.mu.Unlock()

	select {
	case <-t.released:
	case <-life.Done():
	}
}

// startNextLocked starts the turn that has waited longest.
func (n *Node) startNextLocked(c *conversation) {
	if len(c.turns) == 0 {
		return
	}
	next := c.turns[0]
	if n.options.SteerWaiting && next.ctx.Err() == nil {
		n.steerWaitingLocked(c, next)
	}
	close(next.released)
}

// steerWaitingLocked steers into a turn each waiting message that it takes.
func (n *Node) steerWaitingLocked(c *conversation, into *turn) {
	c.turns = slices.DeleteFunc(c.turns, func(t *turn) bool {
		if t == into || t.gaveWay || !into.takes(t.message) {
			return false
		}
		n.steerLocked(into, t.message.text, t.messageID)
		t.outcome.resolution = timeline.Steered
		close(t.released)
		return true
	})
}

// steerLocked adds text to a turn. storedID is "" for a message that is not stored.
func (n *Node) steerLocked(into *turn, text, storedID string) {
	into.steered = append(into.steered, text)
	if n.options.OnSteer != nil && storedID != "" {
		n.options.OnSteer(storedID, into.messageID)
	}
}

// takes reports whether the message can be steered into the turn.
func (t *turn) takes(message incoming) bool {
	if message.isAnswer || message.byHost || message.sensitive {
		return false
	}
	return message.bare() && message.origin == t.message.origin
}
