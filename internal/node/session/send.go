package session

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"clarkcant/internal/node/conversation"
)

const (
	// maxOpenRequests is how many turns' requests may be open at once.
	maxOpenRequests = 256
	// meantTwiceWithin is how soon the same message again is meant twice, while the call of the
	// first is still open. Later it is a retry by a client that gave up and sent no cancellation.
	meantTwiceWithin = time.Second
	// repeatWithin is how long after a turn has ended unseen the same message is still a retry.
	// It is five minutes, and the time between two reads, within which the end may lie.
	repeatWithin = 5*time.Minute + 30*time.Second
	// quickTurn is less than a model takes to reply.
	quickTurn = 250 * time.Millisecond
)

// Why a message was not sent.
var (
	ErrOwnTurnRunning = errors.New("Clark is still working on the previous message in this conversation")
	ErrOwnTurnQueued  = errors.New("the previous message in this conversation may still be queued behind someone else's turn")
	ErrCannotQueue    = errors.New("a message in this conversation has no reply yet, a new one could cut that off, and the gateway does not pass on the route that queues")
	ErrNoQueue        = errors.New("a message in this conversation has no reply yet, a new one could cut that off, and the node may be too old to queue")
	ErrAlreadySent    = errors.New("Clark already has this very message, sent before a restart or from another window")
	ErrTooManyTurns   = errors.New("Clark is already working on too many messages from this client")
)

// Message is a client's message. Its MaySend must end when Send's context does.
type Message struct {
	conversation.Message
	// Title names the conversation, if one has to be created.
	Title string
	// WrittenAt is when the client wrote it, which may be before it could see an earlier reply.
	WrittenAt time.Time
	// ForPerson marks an answer that the person gave within the call of our last message. A repeat of that call joins this turn.
	ForPerson bool
	// OnJoined hears that the message repeats an earlier one, and will not be sent.
	OnJoined func()
}

// identity is what makes two messages the same. Only a message that opens a conversation has a title.
type identity struct{ text, question, title string }

// Send takes a message to a conversation, or to a new one if id is "", and waits until
// its turn is no longer running. If ctx ends first, a message that was sent goes on.
// The Report always has a Turn.
func (s *Session) Send(ctx context.Context, id string, message Message) Report {
	if withdrawn := message.MaySend.Err() != nil && ctx.Err() == nil; withdrawn {
		return notSent(id, context.Cause(message.MaySend))
	}
	r, created, err := s.recordFor(id, message)
	if err != nil {
		return notSent(id, err)
	}
	defer r.release()
	if !created {
		err = r.Refresh(message.MaySend)
	}
	t, joined, err := r.begin(message, err)
	if err != nil {
		return notSent(r.ID, err)
	}
	if joined {
		message.OnJoined()
	}

	failure := r.await(ctx, t)
	report := r.report(ctx, t, failure)
	report.Joined = joined
	s.mu.Lock()
	defer s.mu.Unlock()
	t.callers--
	unqueued := errors.Is(report.Turn.Err, ErrCannotQueue) || errors.Is(report.Turn.Err, ErrNoQueue)
	if t.first && unqueued && !s.OwnOnly {
		// The client is told to wait, and what is in its way may be its own message from before a restart.
		r.adoptNewestLocked(r.Log().Open())
	}
	return report
}

// await waits for a turn, and then reads what its answer leaves out: the turns that ended ahead of a queued one,
// the closing card's warning, such as that a fallback model answered, and any work that Clark began.
func (r *record) await(ctx context.Context, t *turn) (failure error) {
	failure = t.Wait(ctx, r.session.Limited)
	if t.Status().State == conversation.Running {
		return failure
	}
	// Where the reads would double the cost of the call, their news waits for the next call.
	tookAWhile := time.Since(t.Began) >= quickTurn
	var listed bool
	var reads sync.WaitGroup
	if tookAWhile {
		brief, cancel := context.WithTimeout(ctx, conversation.BriefLimit)
		defer cancel()
		reads.Go(func() { listed = r.watch.ListsWork(brief) })
	}
	if t.streamed || (tookAWhile && !t.HoldsLongReply()) {
		r.RefreshBriefly(ctx)
	}
	reads.Wait()
	r.lookBriefly(ctx, listed)
	return failure
}

func notSent(id string, err error) Report {
	return Report{Conversation: id, Turn: &Turn{Status: conversation.Status{State: conversation.NotSent, Err: err}}}
}

// recordFor holds the conversation that a message belongs in. With none named, that
// is the one which the same message opened, if this repeats it, or else a new one.
func (s *Session) recordFor(id string, message Message) (_ *record, created bool, _ error) {
	if id != "" {
		return s.hold(id, conversation.Open), false, nil
	}
	opening := identity{text: message.Text, title: message.Title}
	repeatsIn := func(r *record) bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return r != nil && r.repeatedLocked(message) != nil
	}
	s.mu.Lock()
	earlier := s.opened[opening]
	s.mu.Unlock()
	if repeatsIn(earlier) {
		// Only the log tells whether the client has read the reply meanwhile.
		if _ = earlier.Refresh(message.MaySend); repeatsIn(earlier) {
			return s.hold(earlier.ID, conversation.Open), false, nil
		}
	}

	id, err := s.Node.Create(message.MaySend, message.Title)
	if err != nil {
		return nil, false, err
	}
	r := s.hold(id, conversation.OpenEmpty)
	s.mu.Lock()
	defer s.mu.Unlock()
	r.openedBy, s.opened[opening] = opening, r
	return r, true, nil
}

// begin finds the turn that the message repeats, or starts its own. unread is the failure to read the log just now.
func (r *record) begin(message Message, unread error) (_ *turn, joined bool, _ error) {
	s := r.session
	s.mu.Lock()
	defer s.mu.Unlock()
	log := r.Log()
	if errors.Is(unread, conversation.ErrNoLog) {
		unread = nil
	}
	if unread == nil {
		r.adoptSameLocked(log, message.Text)
	}

	repeated := r.repeatedLocked(message)
	open := slices.IndexFunc(r.turns, func(t *turn) bool { return t.RequestOpen() && !t.stopped })
	// A client that has read further than we can may have seen the reply.
	readFurther := unread != nil && len(r.delivered.without(span{0, log.End})) > 0
	switch {
	case repeated != nil && repeated.Adopted != nil:
		return nil, false, ErrAlreadySent
	case repeated != nil && !readFurther:
		repeated.callers++
		repeated.letRunLocked()
		return repeated, true, nil
	case open >= 0 && r.turns[open].MayBeQueued():
		return nil, false, ErrOwnTurnQueued
	case open >= 0:
		return nil, false, ErrOwnTurnRunning
	case unread != nil:
		return nil, false, unread
	case s.openRequests.Load() >= maxOpenRequests:
		return nil, false, ErrTooManyTurns
	}

	t := &turn{sent: identity{text: message.Text, question: message.Question}, callers: 1, repeatableFrom: message.WrittenAt.Add(meantTwiceWithin)}
	t.asked, t.first = t.sent, !r.begun
	if message.ForPerson && len(r.turns) > 0 {
		t.asked = r.turns[len(r.turns)-1].asked
	}
	// The log cannot tell whether an open message is running, so the node decides. An answer never cuts off a turn.
	t.streamed = log.MayBeBusy() && message.Question == ""
	r.beginAtLocked(log.End)
	r.dropSeenLocked(message)
	s.openRequests.Add(1)
	t.Turn = r.Start(route{r, t.streamed}, message.Message)
	r.turns = append(r.turns, t)
	return t, false, nil
}

// repeatedLocked returns the turn whose outcome the client is asking for again, or nil.
func (r *record) repeatedLocked(message Message) *turn {
	same := identity{text: message.Text, question: message.Question}
	for _, t := range slices.Backward(r.turns) {
		if t.sent != same && t.asked != same && (t.Adopted == nil || !t.Adopted.Says(r.session.Node.Redact(message.Text))) {
			continue
		}
		if status := t.Status(); !t.stopped && message.WrittenAt.After(t.repeatableFrom) && r.isRetryLocked(t, status, message.WrittenAt) {
			return t
		}
		return nil
	}
	return nil
}

func (r *record) isRetryLocked(t *turn, status conversation.Status, writtenAt time.Time) bool {
	switch {
	case status.State == conversation.NotSent && t.asked == t.sent:
		return false
	case status.AwaitsReply(), writtenAt.Before(t.toldAt):
		return true
	case r.seenLocked(t, status):
		return false
	}
	// Only a reply shows where a turn ended. One that has none may have done its work all the same, as background work does.
	said := func(e conversation.Entry) bool { return e.Kind == conversation.Said }
	writtenSince := len(status.ReplyAt) > 0 && slices.ContainsFunc(r.Log().After(slices.Max(status.ReplyAt)), said)
	return !writtenSince && time.Since(t.AwaitedAt()) < repeatWithin
}

// beginAtLocked takes all up to a position for history, if the client is new to the conversation.
func (r *record) beginAtLocked(position int) {
	if !r.begun {
		r.begun = true
		r.historyEnd = position
		r.historyTime = r.Log().LatestTime()
		r.delivered = r.delivered.with(span{0, position})
	}
}

// adoptSameLocked takes an unanswered message with these words for ours, if it is older than this session's part in the conversation.
func (r *record) adoptSameLocked(log conversation.Log, text string) {
	node := r.session.Node
	for _, entry := range log.Unanswered() {
		if r.begun && entry.Position > r.historyEnd {
			return
		}
		if entry.CameBy(node.Origin()) && entry.Says(node.Redact(text)) {
			r.adoptLocked(entry)
			return
		}
	}
}

// adoptLocked takes a message that an earlier process may have sent for ours, unless a turn has it already.
func (r *record) adoptLocked(message conversation.Entry) {
	if slices.ContainsFunc(r.turns, func(t *turn) bool { return t.Status().MessageAt == message.Position }) {
		return
	}
	if !r.begun {
		r.beginAtLocked(message.Position)
		r.historyEnd = r.Log().End
	}
	adopted := &turn{Turn: r.Adopt(message)}
	r.turns = append(r.turns, adopted)
	slices.SortStableFunc(r.turns, func(a, b *turn) int { return a.Before - b.Before })
}

// dropSeenLocked lets go of what the client has dealt with. A turn that got no
// reply goes too if next sends its message again, or it would take that for its own.
func (r *record) dropSeenLocked(next Message) {
	r.notePositionsLocked()
	keepFrom := r.delivered.firstGap()
	r.turns = slices.DeleteFunc(r.turns, func(t *turn) bool {
		status := t.Status()
		resent := status.Err != nil && t.sent.text == next.Text
		if t.callers > 0 || status.AwaitsReply() || (!resent && !r.seenLocked(t, status)) {
			keepFrom = min(keepFrom, t.Before)
			return false
		}
		t.Close()
		return true
	})
	r.Forget(keepFrom)
	r.ours = r.ours.without(span{0, keepFrom - oursKept})
}

// oursKept is how far behind the news a message is still known to be ours, should its reply come late.
const oursKept = 200
