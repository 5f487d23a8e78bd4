package conversation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"clarkcant/internal/node/timeline"
)

// Sequel follows what one turn began: its work, its approvals, and Clark's carrying on from those.
// The turn's work is what the node lists after it, and did not list before, unless the node named it. Only one goroutine may use it.
type Sequel struct {
	// Conversation is the log from the turn on. The caller refreshes it before each Look.
	Conversation *Conversation
	watch        *Watch
	before       Activity
	// handedOver says that the node took the message for work.
	handedOver bool

	// ours holds the ids of the turn's work and approvals.
	ours map[string]bool
	// claiming says that a turn has just ended, so that what is new at the next look is ours.
	claiming bool
	// cards are the approvals that Clark asked for in a reply, and decisions what their receipts say.
	cards     []timeline.Block
	decisions map[string]string
	// carryingOn holds the positions of the host's messages to Clark that have no reply.
	carryingOn []int
	// next gathers what the next Look hands over.
	next Progress
	// held has the host's messages of which it is not yet clear whether they are results.
	held []heldMessage
	// results counts the messages that were handed over as results of work, and ended the work that was seen to end.
	results, ended int
}

type heldMessage struct {
	Stored
	readAt time.Time
}

// Progress is what one look at a Sequel found.
type Progress struct {
	// Results has what the host stored as the work ended, and Clark's replies as it carries on.
	Results []Stored
	// Asides has the host's other messages, such as receipts.
	Asides []Stored
	// Running and Approvals are what the Sequel still waits for.
	Running   []Work
	Approvals []Approval
	// Unconfirmed says that it waits for work which the node does not show.
	Unconfirmed bool
	Done        bool
}

// SequelEnd is how a Sequel ended.
type SequelEnd struct {
	// Failure says why the work or an approval came to nothing.
	Failure error
	// Mixed says that a result may be another's: several came at once, or the turn's work is not known.
	Mixed bool
	// Silent says that work ended and nothing was stored.
	Silent bool
}

// Sequel begins to follow a turn that ended with that reply. before is what went on before its message was sent.
func (t *Turn) Sequel(source ActivitySource, reply []timeline.Message, before Activity) *Sequel {
	s := &Sequel{before: before, handedOver: t.HandedOver(), ours: map[string]bool{}, claiming: true, decisions: map[string]string{}}
	status := t.Status()
	if named := cmp.Or(status.TaskID, status.WorkID); named != "" && s.handedOver {
		s.ours[named] = true
		s.claiming = false
	}
	for _, message := range reply {
		s.noteCards(message)
	}
	s.Conversation = OpenAfter(t.conversation.node, t.conversation.ID, t.Before, func(stored Stored) {
		inReply := slices.ContainsFunc(reply, func(m timeline.Message) bool { return m.MessageID == stored.Message.MessageID })
		if !inReply {
			s.take(stored)
		}
	})
	s.watch = s.Conversation.Watch(source, before)
	if s.handedOver {
		s.watch.Expect(t.conversation.Log().LatestTime())
	}
	return s
}

func (s *Sequel) noteCards(message timeline.Message) {
	for _, block := range message.Blocks {
		if isApproval(block) {
			s.cards = append(s.cards, block)
			s.ours[block.ApprovalID] = true
		}
	}
}

// take notes a newly stored message. Other people's exchanges are no part of a Sequel.
func (s *Sequel) take(stored Stored) {
	switch {
	case stored.Kind == Continuation && len(s.cards) > 0:
		s.carryingOn = append(s.carryingOn, stored.Position)
	case stored.Kind == CarriedOn && slices.Contains(s.carryingOn, stored.Answers):
		s.carryingOn = slices.DeleteFunc(s.carryingOn, func(position int) bool { return position == stored.Answers })
		s.noteCards(stored.Message)
		s.claiming = true
		s.next.Results = append(s.next.Results, stored)
	case stored.IsRecord():
		for _, block := range stored.Message.Blocks {
			if block.Args.ApprovalID != "" {
				s.decisions[block.Args.ApprovalID] = block.Args.Decision
			}
		}
		s.next.Asides = append(s.next.Asides, stored)
	case stored.Kind == FromHost && LoneQuestion(stored.Message) == "":
		s.held = append(s.held, heldMessage{stored, time.Now()})
	}
}

// Look asks the node once.
func (s *Sequel) Look(ctx context.Context) (Progress, error) {
	began, claiming := time.Now(), s.claiming
	s.claiming = false
	if err := s.watch.Look(ctx); err != nil {
		s.claiming = s.claiming || claiming
		return Progress{}, err
	}
	activity := s.watch.Activity()
	if claiming {
		s.claimNew(activity)
	}
	if len(s.ours) == 0 && !s.handedOver {
		return Progress{Done: true}, nil
	}

	s.sortHeld(activity, began)
	progress := s.next
	s.next = Progress{}
	progress.Unconfirmed = activity.Unconfirmed
	for _, work := range activity.Running() {
		if s.ours[work.ID] || (work.IsCommand && len(s.cards) > 0) {
			progress.Running = append(progress.Running, work)
		}
	}
	for _, approval := range activity.Approvals {
		if s.ours[approval.ID] || s.ours[approval.TaskID] {
			progress.Approvals = append(progress.Approvals, approval)
		}
	}
	waits := len(progress.Running) > 0 || len(progress.Approvals) > 0 || progress.Unconfirmed
	mayFollow := activity.Changing || s.claiming || s.isCarryingOn()
	progress.Done = !waits && !mayFollow
	return progress, nil
}

// sortHeld decides what the held messages are, after a look that began at that time. A result is stored
// as its work ends, so a message is none if the work went on for a while after it.
func (s *Sequel) sortHeld(activity Activity, began time.Time) {
	ended := s.endedWork(activity)
	justEnded := len(ended) > s.ended || activity.Changing
	s.ended = len(ended)
	if justEnded && slices.ContainsFunc(ended, func(work Work) bool { return !work.NoResult }) {
		for _, message := range s.held {
			s.next.Results = append(s.next.Results, message.Stored)
		}
		s.results += len(s.held)
		s.held = nil
	}
	for len(s.held) > 0 && began.Sub(s.held[0].readAt) >= changeTime {
		s.next.Asides = append(s.next.Asides, s.held[0].Stored)
		s.held = s.held[1:]
	}
}

// endedWork returns the turn's work that has ended. Where the node lists none, any that has ended may be it.
func (s *Sequel) endedWork(activity Activity) []Work {
	anyMayBeOurs := activity.Unlisted && s.handedOver
	return slices.DeleteFunc(endedSince(s.before, activity), func(work Work) bool {
		return work.IsCommand || (!s.ours[work.ID] && !anyMayBeOurs)
	})
}

// claimNew takes all that was not there before for the turn's.
func (s *Sequel) claimNew(activity Activity) {
	for _, work := range activity.Work {
		if _, known := s.before.Find(work.ID); !known {
			s.ours[work.ID] = true
		}
	}
	for _, approval := range activity.Approvals {
		if s.before.Waits(approval.ID) {
			continue
		}
		s.ours[approval.ID] = true
		if approval.TaskID != "" {
			s.ours[approval.TaskID] = true
		}
	}
}

func (s *Sequel) isCarryingOn() bool {
	return slices.ContainsFunc(s.Conversation.Log().Open(), func(e Entry) bool { return slices.Contains(s.carryingOn, e.Position) })
}

// End says how a Sequel that is Done ended.
func (s *Sequel) End() SequelEnd {
	activity := s.watch.Activity()
	own := s.endedWork(activity)
	knowsOwn := len(own) == 1 && !activity.Unlisted
	failure := errors.Join(s.workFailure(own), s.approvalFailure())
	return SequelEnd{
		Failure: failure,
		Mixed:   s.results > 1 || (s.results == 1 && !knowsOwn),
		Silent:  len(own) > 0 && s.results == 0 && failure == nil,
	}
}

func (s *Sequel) workFailure(own []Work) error {
	if s.handedOver && len(own) == 0 {
		return errors.New("the node lists no work for this message; its answer says whether it refused it")
	}
	for _, work := range own {
		switch {
		case work.State == Unsuccessful && len(own) > 1:
			return fmt.Errorf("%s, which may be this message's work, did not succeed: %s", work.ID, work.Cause)
		case work.State == Unsuccessful:
			return errors.New("the work did not succeed: " + work.Cause)
		case work.State == Gone && s.results == 0:
			return errors.New("the work has ended with no result and no notice; the node may have restarted")
		}
	}
	return nil
}

func (s *Sequel) approvalFailure() error {
	for _, card := range s.cards {
		switch decision, hasReceipt := s.decisions[card.ApprovalID]; {
		case decision == "denied", decision == "expired":
			return fmt.Errorf("approval %s was %s", card.ApprovalID, decision)
		case hasReceipt:
		case card.Expired(s.Conversation.node.Now()):
			return fmt.Errorf("approval %s has expired, and no decision is stored", card.ApprovalID)
		default:
			return fmt.Errorf("approval %s no longer waits, and nothing is running or stored for it; the node may have refused the command, or restarted", card.ApprovalID)
		}
	}
	if len(s.carryingOn) > 0 {
		return errors.New("Clark began to carry on after the approval, and is no longer working on it")
	}
	return nil
}
