package conversation

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// State is where a turn stands.
type State int

const (
	// Running means that the node has the message, or may have.
	Running State = iota
	// Deferred means that the node took it, and a result comes later.
	Deferred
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

// arrivalGrace is how long after a lost request its message may still reach the log.
const arrivalGrace = 5 * time.Second

// Why a turn has no reply.
var (
	ErrNeverArrived = errors.New("the connection was lost, and the message is not in the conversation")
	ErrNodeWentDown = errors.New("the node went down while Clark was working, and no reply is stored")
	ErrNotRunning   = errors.New("no reply is stored, and Clark is no longer working on the message")
	ErrUnreadable   = errors.New("the reply may be stored, but that part of the conversation is too large to read")
)

// Status is where a message of ours stands. It is worked out from the facts each
// time and never stored, so a late reply or a failed read needs no undoing.
type Status struct {
	State State
	// Resolution, TaskID and AppIntent are the node's, or what the stored reply amounts to.
	Resolution, TaskID, AppIntent string
	// Err is why the turn is NotSent or Lost, or Failed without a reply.
	Err error
	// MessageAt and ReplyAt are the positions of the message and its reply, once they have been read.
	MessageAt int
	ReplyAt   []int
	// RecordAt is the position of the host's record of an answer.
	RecordAt int
	// Inferred says that the reply is tied to the message only by their order.
	Inferred bool
	// Caveat is what the stored reply warns of, and Others holds what the node answered that we do not know.
	Caveat string
	Others rawjson.Object
	// WorkID names the background work that the message became, if the node said.
	WorkID string
	// Steered says that the message joined another turn, whose reply is its own too.
	Steered bool
	// Queued says that another turn ended while it waited.
	Queued bool
	// MayHaveRestarted says that a connection was refused, either by the node or by a tunnel to it.
	MayHaveRestarted bool
}

// AwaitsReply reports whether a model's reply is still to come.
func (s Status) AwaitsReply() bool {
	awaitsShared := s.State == Deferred && s.Steered && len(s.ReplyAt) == 0
	return s.State == Running || awaitsShared
}

// endedBy returns s in a state that has an error in place of a reply.
func (s Status) endedBy(state State, err error) Status {
	s.State = state
	s.Err = err
	return s
}

// with returns s for a turn that has that outcome. The node's own resolution stays, unless it was only that it steered.
func (s Status) with(o outcome) Status {
	if !s.Steered {
		o.resolution = cmp.Or(s.Resolution, o.resolution)
	}
	s.State = o.state()
	s.Resolution = o.resolution
	s.TaskID = cmp.Or(s.TaskID, o.taskID)
	return s
}

// facts are all that a Status depends on.
type facts struct {
	message Message
	origin  string
	// before is where the log ended before the message was sent.
	before int
	// adopted says that an earlier process sent the message, which directly follows before.
	adopted  bool
	request  request
	log      Log
	evidence evidence
}

// evidence is what was known when the latest complete read of the log began. The log is
// newer than any of it, so a reply that it lacks was not stored before these things happened.
type evidence struct {
	// read counts the reads, and readAt is when this one began.
	read   int
	readAt time.Time
	// refusedAt is when a connection was last refused, and nodeWasOff whether the port was the node's own.
	refusedAt  time.Time
	nodeWasOff bool
	// idleAt is when the latest stop was sent that found nothing running, or whose turns have had time to end.
	idleAt time.Time
	// unreadable is set if a later read failed in a way that will not pass.
	unreadable error
}

func (f facts) status() Status {
	response := f.request.response
	s := Status{Resolution: response.Resolution, TaskID: response.TaskID, WorkID: response.WorkID, AppIntent: response.AppIntent, Others: response.Others}
	if err := f.request.err; err != nil && !mayHaveArrived(err) {
		return s.endedBy(NotSent, err)
	}

	s, replies := f.placeInLog(s)
	logHasTold := f.readSinceRequest() || f.evidence.unreadable != nil
	switch {
	case len(replies) > 0:
		last := replies[len(replies)-1]
		s.Caveat = last.Caveat
		return s.with(last.outcome)
	case s.Steered:
		s.State = Deferred
		s.Resolution = timeline.Steered
		return f.unlessLost(s)
	case f.request.answered() && (response.Complete || logHasTold):
		return s.with(f.request.outcome)
	case f.request.answered():
		return s // the next read tells
	case brokeDown(f.request.err) && logHasTold:
		return s.endedBy(Failed, f.request.err)
	}
	return f.unlessLost(s)
}

// placeInLog fills in where the message and its replies are, and returns those.
func (f facts) placeInLog(s Status) (Status, []Entry) {
	s.MessageAt, s.RecordAt = f.findMessage()
	replies := f.findReplies(s.MessageAt)
	if len(replies) == 0 {
		replies, s.Steered = f.findSharedReply(s.MessageAt)
		s.Inferred = len(replies) > 0 && (!f.request.answered() || replies[0].Answers == 0)
	}
	for _, reply := range replies {
		s.ReplyAt = append(s.ReplyAt, reply.Position)
		s.Inferred = s.Inferred || reply.Inferred
	}
	if s.MessageAt > 0 && !s.Steered {
		_, s.Queued = f.log.first(s.MessageAt, func(e Entry) bool { return e.EndsTurn && e.Answers < s.MessageAt })
	}
	return s, replies
}

// unlessLost returns s as it is, unless there is evidence that no reply will come. Age is never evidence.
func (f facts) unlessLost(s Status) Status {
	refused := f.request.sent() && f.evidence.refusedAt.After(f.request.sentAt)
	wentDown := refused && f.evidence.nodeWasOff
	foundIdle := f.request.sent() && f.evidence.idleAt.After(f.request.sentAt)
	graceOver := f.readSinceRequest() && f.evidence.readAt.Sub(f.request.endedAt) >= arrivalGrace
	cannotArrive := wentDown || foundIdle || graceOver
	missing := s.MessageAt == 0 && !s.Steered
	switch {
	case f.request.ended() && isGone(f.evidence.unreadable):
		return s.endedBy(Failed, errors.Join(f.request.err, f.evidence.unreadable))
	case f.readSinceRequest() && f.log.tooLarge > f.before:
		return s.endedBy(Failed, ErrUnreadable)
	case missing && cannotArrive:
		return s.endedBy(Lost, ErrNeverArrived)
	case wentDown:
		return s.endedBy(Lost, ErrNodeWentDown)
	case foundIdle, f.overtaken(s.MessageAt):
		return s.endedBy(Lost, ErrNotRunning)
	}
	s.MayHaveRestarted = refused
	return s
}

// overtaken reports whether a later turn has ended since our request did. While the request is open
// that proves nothing, since a turn that moves to a fallback model lets a later one go first.
func (f facts) overtaken(messageAt int) bool {
	if messageAt == 0 || !f.request.ended() {
		return false
	}
	// The node's answer that it steered the message shows that no turn of its own is running.
	isNew := f.log.settled > f.request.settledBefore || f.request.answered()
	return isNew && f.log.settled >= messageAt
}

func (f facts) readSinceRequest() bool {
	return f.request.ended() && f.evidence.read > f.request.readsBefore
}

// findMessage returns our message's position, or 0, and that of an answer's record. The node gives no id for it.
func (f facts) findMessage() (messageAt, recordAt int) {
	switch {
	case f.adopted:
		return f.before + 1, 0
	case timeline.Unstored(f.request.response.Resolution):
		return 0, 0
	case f.message.Question == "":
		found, _ := f.log.first(f.before, func(e Entry) bool { return e.CameBy(f.origin) && e.Says(f.message.Text) })
		return found.Position, 0
	}
	// The node stores the record of an answer, and then the answer in words of its own.
	record, recorded := f.log.first(f.before, func(e Entry) bool { return e.answeredQuestion == f.message.Question })
	words, _ := f.log.first(record.Position, func(e Entry) bool { return e.Kind == Said })
	if recorded && words.CameBy(f.origin) {
		return words.Position, record.Position
	}
	return 0, 0
}

func (f facts) findReplies(messageAt int) (replies []Entry) {
	// Of a message that the host answers itself, only that answer is stored.
	if resolution := f.request.response.Resolution; timeline.Unstored(resolution) && resolution != timeline.Background {
		mayBeIt := func(e Entry) bool {
			return e.Kind == FromHost && (f.request.replyTime.IsZero() || e.At.Equal(f.request.replyTime))
		}
		if answer, found := f.log.first(f.before, mayBeIt); found && f.readSinceRequest() {
			return []Entry{answer}
		}
	}
	if messageAt == 0 {
		return nil
	}
	for _, entry := range f.log.After(messageAt) {
		if entry.Answers == messageAt {
			replies = append(replies, entry)
		}
	}
	return replies
}

// findSharedReply serves a message that has no reply of its own. The node steers bare
// text into a running turn of the same origin, and stores only that turn's reply.
func (f facts) findSharedReply(messageAt int) (_ []Entry, steered bool) {
	// The answer route does not say that it steered, but otherwise it waits for a reply.
	answerHasNoReply := f.message.Question != "" && f.request.answered() && f.readSinceRequest()
	if f.request.response.Resolution == timeline.Steered || answerHasNoReply {
		shared := func(e Entry) bool {
			isReply := e.EndsTurn || e.Answers > 0
			beganEarlier := messageAt == 0 || e.Answers < messageAt
			return isReply && beganEarlier && e.CameBy(f.origin)
		}
		if reply, found := f.log.first(max(messageAt, f.before), shared); found {
			return []Entry{reply}, true
		}
		return nil, true
	}
	// The request is lost or silent, so only the order tells.
	bare := f.message.Question == "" && len(f.message.Attachments) == 0
	if !bare || f.request.answered() || f.request.working {
		return nil, false
	}
	if reply, found := f.log.SharedReply(Entry{Position: messageAt, Origin: f.origin}); found {
		return []Entry{reply}, true
	}
	return nil, false
}

func mayHaveArrived(err error) bool { return rpc.IsFault(err, rpc.OutcomeUnknown, rpc.Unusable) }

// brokeDown reports whether the node has finished with the turn, although we have no answer to use.
func brokeDown(err error) bool {
	fault, ok := errors.AsType[*rpc.Fault](err)
	return ok && (fault.TooLarge || slices.Contains([]string{"INTERNAL_ERROR", "RESPONSE_NOT_WRITTEN", "TURN_FAILED"}, fault.NodeCode))
}

// isGone reports whether a failure to read means that the reply can never be read.
func isGone(err error) bool {
	fault, ok := errors.AsType[*rpc.Fault](err)
	return errors.Is(err, ErrNoLog) || (ok && fault.NodeCode == rpc.NotFound)
}
