package sandbox

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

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
		select {
		case <-t.released:
			if t.outcome.resolution == timeline.Steered {
				return
			}
		case <-life.Done():
		}
		if t.ctx.Err() == nil {
			t.write()
		}

		n.mu.Lock()
		defer n.mu.Unlock()
		if t.err = context.Cause(life); t.err != nil {
			return
		}
		t.outcome, t.err = n.finishLocked(c, t)
		c.turns = slices.Delete(c.turns, 0, 1)
		n.startNextLocked(c)
	})
	return t
}

// startNextLocked starts the turn that has waited longest.
func (n *Node) startNextLocked(c *conversation) {
	if len(c.turns) == 0 {
		return
	}
	next := c.turns[0]
	c.turns = slices.DeleteFunc(c.turns, func(t *turn) bool {
		steered := n.options.SteerWaiting && t != next && next.ctx.Err() == nil && next.takes(t.message)
		if steered {
			n.steerLocked(next, t.message.text, t.messageID)
			t.outcome.resolution = timeline.Steered
			close(t.released)
		}
		return steered
	})
	close(next.released)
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
	return message.bare() && !message.isAnswer && !message.byHost && message.origin == t.message.origin
}

// write takes the scripted time and writes the reply's text, until stopped.
func (t *turn) write() {
	s := t.script
	silent := s.act == actCrash || s.act == actPark || s.act == actDispatch || s.failure() != ""
	if s.delay > 0 && !silent && s.act != actBig {
		t.say(fmt.Sprintf("Working on it for %s.\n", s.delay))
	}
	pause(t.ctx, s.delay)
	switch {
	case silent:
	case s.act == actBig:
		t.say(filler(s.size))
	case s.act == actDrip:
		t.drip(t.replyText(), s.later)
	case s.act == actMarkdown && s.vietnamese:
		t.drip(vietnameseSample, s.later)
	case s.act == actMarkdown:
		t.drip(englishSample, s.later)
	case s.act == actReason:
		t.emit("reasoning", delta{reasoning})
		t.say(t.replyText())
	case s.act == actTool:
		t.emit("tool-start", toolStart{ToolCallID: toolCallID, Name: toolName, Label: toolLabel, Args: map[string]string{"command": "ls -la"}})
		t.emit("tool-end", toolEnd{ToolCallID: toolCallID, Status: s.toolStatus(), Result: "nothing"})
		fallthrough
	default:
		t.say(t.replyText())
	}
}

func (t *turn) replyText() string {
	return scriptedReply(t.message.text) + describeAttachments(t.message.attachments)
}

// drip writes text three characters at a time, spread over the duration.
func (t *turn) drip(text string, duration time.Duration) {
	pieces := slices.Collect(slices.Chunk([]rune(text), 3))
	began := time.Now()
	for i, piece := range pieces {
		t.say(string(piece))
		pause(t.ctx, duration/time.Duration(len(pieces))*time.Duration(i+1)-time.Since(began))
	}
}

const reasoning = "The script says what comes next."

// The tool that the scripted Clark pretends to use.
const (
	toolCallID = "call_1"
	toolName   = "look_around"
	toolLabel  = "Looking around"
)

func (t *turn) say(text string) {
	for line := range strings.Lines(text) {
		if t.ctx.Err() != nil {
			return
		}
		t.written.WriteString(line)
		t.emit("delta", delta{line})
	}
}

// pause waits for the delay to pass or for ctx to end.
func pause(ctx context.Context, delay time.Duration) {
	select {
	case <-time.After(delay):
	case <-ctx.Done():
	}
}
