package conversation

import (
	"cmp"
	"context"
	"errors"
	"time"
)

// behindLimit is how long a message waits for someone else's turn when nothing else bounds that.
const behindLimit = 5 * time.Minute

// Why a message was held back.
var (
	ErrOwnTurnRunning   = errors.New("Clark is still working on the previous message in this conversation, and a new one would cut that off")
	ErrOtherTurnRunning = errors.New("Clark is replying to someone else in this conversation, and a new message would cut that off")
	ErrAlreadySent      = errors.New("Clark already has this very message, sent before a restart or from another window")
	ErrTooManyTurns     = errors.New("Clark is already working on too many messages from this client")
)

// Send takes a message to a conversation, or to a new one if that is "", and waits
// until its turn has ended or is deferred. If ctx ends first, a message that was
// sent is reported as Running and goes on. The Report always has a Turn.
//
// With JoinsRepeats, a message that repeats one whose end the client has not seen joins that turn,
// and is not sent.
func (e *Engine) Send(ctx context.Context, conversation string, message Message) Report {
	maySend := cmp.Or(message.MaySend, ctx)
	if message.MaySend != nil && maySend.Err() != nil && ctx.Err() == nil {
		return notSent(conversation, context.Cause(maySend))
	}
	message.unnamed = conversation == ""
	c, created, err := e.threadFor(maySend, conversation, message)
	if err != nil {
		return notSent(conversation, err)
	}
	defer c.release()
	t, joined, err := c.begin(maySend, message, created)
	if err != nil {
		return notSent(c.id, err)
	}

	if joined && message.OnJoined != nil {
		message.OnJoined()
	}
	failure := c.await(ctx, t)
	// Running may be said only of a message that was sent, so settle that first.
	select {
	case <-t.sent:
	case <-t.finished:
	}
	report := c.report(ctx, t, failure)
	for report.Turn == nil {
		report = c.retell(ctx, t, &report)
	}
	c.mu.Lock()
	t.senders--
	c.mu.Unlock()
	report.Joined = joined
	return report
}

func notSent(conversation string, err error) Report {
	return Report{Conversation: conversation, Turn: &Turn{State: Ended, Outcome: NotSent, Err: err}}
}

// threadFor holds the thread that a message belongs in. With no conversation named,
// that is the one which the same message opened, if this repeats it, or else a new one.
func (e *Engine) threadFor(ctx context.Context, conversation string, message Message) (_ *thread, created bool, _ error) {
	if conversation != "" {
		return e.hold(conversation), false, nil
	}
	if c := e.openedBy(message); c != nil {
		// Only the log tells whether the client has read the reply meanwhile.
		_ = c.look(ctx, false)
		e.mu.Lock()
		same := c.repeatsLocked(message)
		e.mu.Unlock()
		if same {
			return c, false, nil
		}
		c.release()
	}
	conversation, err := e.node.Create(ctx, message.Title)
	if err != nil {
		return nil, false, err
	}
	c := e.hold(conversation)
	e.mu.Lock()
	defer e.mu.Unlock()
	c.position, c.caughtUp = max(c.position, 0), true
	return c, true, nil
}

// begin starts the message's turn as soon as the log allows it, or finds the
// turn that it repeats. It counts the caller among that turn's waiters.
func (c *thread) begin(maySend context.Context, message Message, created bool) (_ *turn, joined bool, _ error) {
	began := time.Now()
	var behind error
	for pace := (Backoff{Longest: waitingPause}); ; {
		var failure error
		if !created {
			failure = c.look(maySend, false)
		}
		c.mu.Lock()
		t, obstacle := c.turn, c.obstacleLocked(message)
		joined = c.repeatsLocked(message)
		switch {
		case joined && failure != nil && len(c.shown.without(span{0, c.position})) > 0:
			t, obstacle = nil, nil // the client has read further than we can, so it may have seen the reply
		case joined:
			t.waiters++
			t.senders++
			c.watchLocked(t)
		case obstacle == nil && ((failure == nil && c.caughtUp) || errors.Is(failure, ErrNoLog)):
			t = c.startLocked(maySend, message, created)
		default:
			t = nil
		}
		c.mu.Unlock()

		switch {
		case t != nil:
			return t, joined, nil
		case errors.Is(obstacle, ErrOtherTurnRunning):
			behind = obstacle
		case obstacle != nil:
			return nil, false, obstacle
		}
		if failure != nil && maySend.Err() == nil && (behind == nil || Lasting(failure)) {
			return nil, false, failure
		}
		if !pace.Wait(maySend) || (!c.limited() && time.Since(began) >= behindLimit) {
			return nil, false, errors.Join(behind, context.Cause(maySend))
		}
	}
}

// obstacleLocked says why a new message may not go now. Only ErrOtherTurnRunning is worth waiting out.
func (c *thread) obstacleLocked(message Message) error {
	t, running := c.turn, c.busyLocked()
	switch {
	case c.openTurns >= MaxOpenTurns:
		return ErrTooManyTurns
	case !c.options.Interrupts:
		return nil
	case t != nil && t.adopted && !c.seenLocked(t) && t.outcome != Lost && t.message.Text == message.Text:
		return ErrAlreadySent
	case t != nil && t.unfinished() && t.client == stoppedIt:
		return ErrOtherTurnRunning // it is about to end
	case t != nil && t.unfinished():
		return ErrOwnTurnRunning
	case running == nil || message.Question != "":
		return nil // an answer never cuts off a turn
	case t == nil && running.sameOrigin && running.Quote == quote(message.Text):
		return ErrAlreadySent
	}
	return ErrOtherTurnRunning
}

func (c *thread) startLocked(maySend context.Context, message Message, created bool) *turn {
	if previous := c.turn; previous != nil {
		// A reply that the client has not seen stays among the items. Without one, it is told that there is none.
		if previous.client == leftWaiting && previous.err != nil && previous.message.Text != message.Text {
			c.unanswered = append(c.unanswered, previous)
		}
		if previous.response.dropBody(); previous.unfinished() {
			c.endLocked(previous, NoOutcome, nil) // the node queues the new message behind it
		}
	}
	t := newTurn(identity{message.Text, message.Question, message.Title}, max(c.position, 0))
	ctx, closeRequest := context.WithCancel(c.life)
	t.created, t.closeRequest, t.waiters, t.senders, t.repeatableFrom = created, closeRequest, 1, 1, message.WrittenAt.Add(deliberateWithin)
	if previous := c.turn; message.ForPerson && previous != nil {
		t.asked, t.created = previous.asked, previous.created
	}
	c.turn = t
	c.openTurns++
	c.users++
	c.workers.Start(&sending{thread: c, turn: t, message: message, ctx: ctx, maySend: maySend})
	return t
}
