package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"clarkcant/internal/timeline"
)

// turn is Clark's work on one message.
type turn struct {
	message incoming
	script  script
	// steered holds the later messages that the turn took in.
	steered []string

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

// startTurnLocked queues a turn behind the conversation's others. A message is
// stored when its turn begins, so it follows the reply that it waited for.
func (n *Node) startTurnLocked(c *conversation, message incoming, s script) *turn {
	t := &turn{message: message, script: s, done: make(chan struct{})}
	t.ctx, t.stop = context.WithCancel(n.life)
	life := n.life
	var previous *turn
	if len(c.turns) == 0 {
		n.hearLocked(c, message)
	} else {
		previous = c.turns[len(c.turns)-1]
	}
	c.turns = append(c.turns, t)

	n.work.Go(func() {
		defer close(t.done)
		defer t.stop()
		if previous != nil {
			<-previous.done
		}
		t.write()

		n.mu.Lock()
		defer n.mu.Unlock()
		if t.err = context.Cause(life); t.err != nil {
			return
		}
		t.outcome, t.err = n.finishLocked(c, t)
		if c.turns = slices.Delete(c.turns, 0, 1); len(c.turns) > 0 {
			n.hearLocked(c, c.turns[0].message)
		}
	})
	return t
}

// write takes the scripted time and writes the reply's text, until stopped.
func (t *turn) write() {
	s := t.script
	fails := s.act == actCrash || s.failure() != ""
	if s.delay > 0 && !fails && s.act != actBig {
		t.say(fmt.Sprintf("Working on it for %s.\n", s.delay))
	}
	pause(t.ctx, s.delay)
	switch {
	case fails:
	case s.act == actBig:
		t.say(filler(s.size))
	case s.act == actTool:
		t.emit("tool-start", toolStart{ToolCallID: toolCallID, Name: toolName, Label: toolLabel})
		t.emit("tool-end", toolEnd{ToolCallID: toolCallID, Status: "done", Result: "nothing"})
		fallthrough
	default:
		t.say(scriptedReply(t.message.text))
	}
}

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

// finishLocked stores the reply of a turn that has ended or was stopped.
func (n *Node) finishLocked(c *conversation, t *turn) (outcome, error) {
	stopped := t.ctx.Err() != nil
	if t.script.act == actCrash && !stopped {
		return outcome{}, errors.New("the sandbox was told to crash in this turn")
	}
	resolution, blocks := timeline.Model, []timeline.Block(nil)
	if t.written.Len() > 0 {
		blocks = append(blocks, textBlock(t.written.String()))
	}
	switch cause := t.script.failure(); {
	case stopped:
		blocks = append(blocks, systemCard("connection", "done", "Stopped", "The reply was stopped before its end."))
	case cause != "":
		resolution, blocks = timeline.ModelFailed, append(blocks, systemCard("connection", "blocked", "The model did not answer", cause))
	default:
		blocks = n.completeLocked(c, t, blocks)
	}
	return outcome{resolution: resolution, replies: []timeline.Message{n.sayLocked(c, blocks...)}}, nil
}

// completeLocked adds to a reply's text what is never streamed.
func (n *Node) completeLocked(c *conversation, t *turn, blocks []timeline.Block) []timeline.Block {
	for _, text := range t.steered {
		blocks = append(blocks, textBlock("You added: \""+text+"\""))
	}
	switch s := t.script; s.act {
	case actQuestion:
		blocks = append(blocks, n.askLocked(c, s.questionType, s.rest))
	case actApproval:
		blocks = append(blocks, n.requestApprovalLocked(c, cmp.Or(s.rest, "Run a practice command")))
	case actTool:
		activity := timeline.Block{Type: timeline.ToolActivity, ToolCallID: toolCallID, Name: toolName, Label: toolLabel, Status: "done"}
		blocks = slices.Insert(blocks, 0, activity)
	}
	return append(blocks, systemCard("connection", "done", "Answered by the sandbox's script", "No model was asked."))
}

// pause waits for the delay to pass or for ctx to end.
func pause(ctx context.Context, delay time.Duration) {
	select {
	case <-time.After(delay):
	case <-ctx.Done():
	}
}
