package conversation

import (
	"cmp"
	"context"
	"slices"
	"time"

	"clarkcant/internal/node/timeline"
)

// requestState is what became of the HTTP request. It does not say whether the turn has ended.
type requestState int

const (
	open requestState = iota
	// streaming is open, and has shown that the running turn is this one.
	streaming
	lost
	// answered means that the node has said that the turn is over.
	answered
)

// clientState is what the client knows of a turn.
type clientState int

const (
	waits clientState = iota
	// leftWaiting means that a call ended before the turn did, so the same message again is a repeat.
	leftWaiting
	stoppedIt
	// told means that it has seen how the turn ended, or that it was deferred.
	told
)

// identity is what is kept of a Message, to know it again in the log or in a repeat.
type identity struct{ Text, Question, Title string }

// turn is one message of ours, from the moment that it may be sent.
type turn struct {
	message identity
	// asked is what the client sent: the message, or the one whose question this answers on the person's word.
	asked   identity
	created bool // its conversation was created for it
	adopted bool // an earlier process sent it
	before  int  // where the log ended before it
	began   time.Time

	state   State
	outcome Outcome
	cause   string // of Failed, in the node's words
	err     error  // why it is NotSent, Lost or Failed, or why its request was lost
	client  clientState
	// The same message, written between these two times, is a repeat.
	repeatableFrom, toldAt time.Time

	request      requestState
	sentAt       time.Time
	requestEnded time.Time
	response     Response
	closeRequest context.CancelFunc

	// What the log has shown of it.
	findable  bool      // its message may yet be met there
	foundIdle time.Time // when a stop found nothing running
	recorded  bool      // the record of an answer is stored
	prompt    *Prompt
	replyAt   []int
	inferred  bool
	// longReply says that the request brought a reply which is not worth reading a second time.
	longReply bool

	waiters  int
	senders  int // those of the waiters that came with the message
	watch    *watcher
	sent     chan struct{}
	looked   chan struct{} // closed, and replaced, after each of the watcher's looks
	finished chan struct{} // closed when it is no longer Waiting or Running
}

func newTurn(message identity, before int) *turn {
	return &turn{message: message, asked: message, before: before, began: time.Now(), findable: true, closeRequest: func() {},
		sent: make(chan struct{}), looked: make(chan struct{}), finished: make(chan struct{})}
}

func (t *turn) unfinished() bool  { return t.state == Waiting || t.state == Running }
func (t *turn) requestOpen() bool { return t.request == open || t.request == streaming }
func (t *turn) arrived() bool     { return t.prompt != nil }

// endedUnanswered reports whether the turn is over with no reply of its own to come.
func (t *turn) endedUnanswered() bool {
	return t.err != nil || t.response.Resolution == timeline.Steered
}

// dropLargeBodyIfUnwanted frees a reply that nobody is waiting for. The log has it too.
func (t *turn) dropLargeBodyIfUnwanted() {
	if t.waiters == 0 && len(t.response.Body) > keptBytes {
		t.response.dropBody()
		t.response.Reply = nil
	}
}

// repliedLocked notes a stored reply to the turn's message.
func (c *thread) repliedLocked(t *turn, entry Entry) {
	late := t.outcome == Lost || t.endedUnanswered()
	if t.client == told && late {
		return // it is news, and goes to the client as an earlier reply
	}
	t.replyAt, t.inferred = append(t.replyAt, entry.Position), entry.Inferred
	switch {
	case t.client == told:
		c.shown = c.shown.with(only(entry.Position))
	case t.unfinished() || late:
		t.err = nil
		c.concludeLocked(t, []timeline.Message{entry.Message})
	}
}

// concludeLocked ends or defers the turn by its resolution and its reply.
func (c *thread) concludeLocked(t *turn, reply []timeline.Message) {
	t.response.Resolution = cmp.Or(t.response.Resolution, resolutionOf(reply))
	if len(reply) > 0 {
		t.response.TaskID = cmp.Or(t.response.TaskID, reply[len(reply)-1].TaskID)
	}
	outcome, cause := OutcomeOf(t.response.Resolution, reply)
	if t.cause = cause; t.response.Stopped {
		outcome = Stopped
	}
	c.endLocked(t, outcome, nil)
	if outcome == NoOutcome {
		t.state, c.deferred = Deferred, append(c.deferred, t)
	}
}

func (c *thread) endLocked(t *turn, outcome Outcome, err error) {
	if t.unfinished() {
		close(t.finished)
	}
	t.state, t.outcome, t.err = Ended, outcome, err
	t.closeRequest()
	if t.prompt != nil && t.endedUnanswered() {
		t.prompt.open = false
	}
	c.deferred = slices.DeleteFunc(c.deferred, func(other *turn) bool { return other == t })
}
