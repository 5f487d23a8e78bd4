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
	// quickTurn is less than a model takes to reply.
	quickTurn = 250 * time.Millisecond
)

// Why a message was not sent.
var (
	ErrOwnTurnRunning = errors.New("Clark is still working on the previous message in this conversation")
	ErrOwnTurnQueued  = errors.New("the previous message in this conversation may still be queued behind someone else's turn")
	ErrCannotQueue    = errors.New("a message in this conversation has no reply yet, a new one could cut that off, and the gateway does not pass on the route that queues")
	ErrNoQueue        = errors.New("a message in this conversation has no reply yet, a new one could cut that off, and the node may be too old to queue")
	ErrOnlyTextQueues = errors.New("a message in this conversation has no reply yet, and the route that queues behind it takes no argument but the text")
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
		err = r.catchUp(message.MaySend)
	}
	t, joined, err := r.begin(message, err)
	if err != nil {
		return notSent(r.conversation.ID, err)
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
	if t.first && cannotQueue(report.Turn.Err) && !s.OwnOnly {
		// The client is told to wait, and what is in its way may be its own message from before a restart.
		r.adoptNewestLocked(r.conversation.Log().Open())
	}
	return report
}

// catchUp reads all that must be known before a message is sent.
func (r *record) catchUp(ctx context.Context) error {
	if r.session.OwnOnly {
		if err := r.noteOthersWork(ctx); err != nil {
			return err
		}
	}
	// The log comes last, since it decides the route.
	return r.conversation.Refresh(ctx)
}

// await waits for a turn, and then reads what its answer leaves out: the turns that ended ahead of a queued one,
// the closing card's warning, such as that a fallback model answered, and any work that Clark began.
func (r *record) await(ctx context.Context, t *turn) (failure error) {
	failure = t.Wait(ctx, r.session.Limited)
	if state := t.Status().State; state == conversation.Running || state == conversation.NotSent {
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
		r.conversation.RefreshBriefly(ctx)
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
	opening := identityOf(message)
	opening.title = message.Title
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
		_ = earlier.conversation.Refresh(message.MaySend)
		if repeatsIn(earlier) {
			return s.hold(earlier.conversation.ID, conversation.Open), false, nil
		}
	}

	id, err := s.Node.Create(message.MaySend, message.Title)
	if err != nil {
		return nil, false, err
	}
	r := s.hold(id, conversation.OpenEmpty)
	s.mu.Lock()
	defer s.mu.Unlock()
	r.openedBy = opening
	s.opened[opening] = r
	return r, true, nil
}

// begin finds the turn that the message repeats, or starts its own. unread is the failure to read the log just now.
func (r *record) begin(message Message, unread error) (_ *turn, joined bool, _ error) {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	if errors.Is(unread, conversation.ErrNoLog) {
		unread = nil
	}
	if unread == nil {
		r.adoptSameLocked(message.Text)
	}

	repeated := r.repeatedLocked(message)
	// A client that has read further than we can may have seen the reply.
	readFurther := unread != nil && len(r.seen.positions.without(span{0, r.conversation.Log().End})) > 0
	switch {
	case repeated != nil && repeated.Adopted != nil:
		return nil, false, ErrAlreadySent
	case repeated != nil && !readFurther:
		repeated.callers++
		repeated.letRunLocked()
		return repeated, true, nil
	}
	if err := r.obstacleLocked(unread); err != nil {
		return nil, false, err
	}
	return r.startLocked(message), false, nil
}

// obstacleLocked returns why no new message can be sent now, or nil.
func (r *record) obstacleLocked(unread error) error {
	open := slices.IndexFunc(r.turns, func(t *turn) bool { return t.RequestOpen() && !t.stopped })
	switch {
	case open >= 0 && r.turns[open].MayBeQueued():
		return ErrOwnTurnQueued
	case open >= 0:
		return ErrOwnTurnRunning
	case unread != nil:
		return unread
	case r.session.openRequests.Load() >= maxOpenRequests:
		return ErrTooManyTurns
	}
	return nil
}

func (r *record) startLocked(message Message) *turn {
	log := r.conversation.Log()
	words := identityOf(message)
	t := &turn{
		repeats: repeats{sent: words, asked: words, repeatableFrom: message.WrittenAt.Add(meantTwiceWithin)},
		first:   r.history == nil,
		// The log cannot tell whether an open message is running, so the node decides. An answer never cuts off a turn.
		streamed: log.MayBeBusy() && message.Question == "",
		callers:  1,
	}
	if message.ForPerson && len(r.turns) > 0 {
		t.asked = r.turns[len(r.turns)-1].asked
	}
	r.beginAtLocked(log.End)
	r.dropSeenLocked(message)
	r.session.openRequests.Add(1)
	t.Turn = r.conversation.Start(route{r, t.streamed}, message.Message)
	r.turns = append(r.turns, t)
	return t
}
