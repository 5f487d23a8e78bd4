package session

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/wire/rawjson"
)

const (
	// maxText is how much text one Report holds, unless the turn's own reply is longer. The rest is counted.
	maxText = 4 << 20
	// lastMoment is how long a call that has waited to its limit still has to bring what is stored.
	lastMoment = 500 * time.Millisecond
)

// Receipt stands for what one result told the client. The zero value stands for nothing.
type Receipt struct {
	record   *record
	contents *contents
	// turns are those that the result spoke of.
	turns []*turn
}

// TakeBack makes it all news again, for a result that did not reach the client.
func (rc Receipt) TakeBack() {
	if rc.record == nil {
		return
	}
	rc.record.session.mu.Lock()
	defer rc.record.session.mu.Unlock()
	rc.record.seen.takeBack(rc.contents)
	for _, t := range rc.turns {
		t.repeatableFrom = time.Time{}
	}
}

// draft is a Report whose text has yet to be read.
type draft struct {
	Report
	record *record
	news   news
	// subject is the turn that it is about, or nil.
	subject *turn
}

// report hands over what the client has not seen. It is about t, or else about the turn that is most news.
func (r *record) report(ctx context.Context, t *turn, failure error) Report {
	extended, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastMoment, func() { cancel(context.Cause(ctx)) }) })()

	d := r.newDraft(t)
	d.Err = failure
	if d.subject != nil && d.Turn.State != conversation.Running {
		d.addReply(extended)
	}
	if len(d.news.given) > 0 {
		d.addStored(extended)
	} else if d.subject == nil && !d.HasNews() && failure == nil {
		d.Delivered = r.lastReply(extended)
	}
	if counted := d.news.counted; len(counted) > 0 && !r.session.OwnOnly {
		d.Unread = Unread{Count: counted.count(), After: counted[0].start}
	}

	// Reading the text took time, in which the client may have written its message again.
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	for _, t := range d.Receipt.turns {
		t.reportedAt = time.Now()
	}
	return d.Report
}

// newDraft marks the news as seen before its text is read, so that two calls never both give it.
func (r *record) newDraft(t *turn) *draft {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	d := &draft{record: r, subject: t}
	if t == nil {
		d.subject = cmp.Or(r.unattendedLocked(), r.unseenLocked())
	}
	d.news = r.newsLocked(d.subject)
	d.Conversation = r.conversation.ID
	d.Receipt = Receipt{record: r, contents: &contents{positions: d.news.covered}}

	d.addTurnsLocked()
	d.addActivityLocked()
	d.addCaveatsLocked()
	d.Expected, d.Since = r.expectedLocked()
	r.seen.give(d.Receipt.contents)
	return d
}

// addTurnsLocked tells of the subject, and of earlier turns that will get no reply.
func (d *draft) addTurnsLocked() {
	if t := d.subject; t != nil {
		d.Turn = &Turn{Status: t.Status(), Quote: t.Quote(), Began: t.Began, Adopted: t.Adopted != nil, record: d.record, turn: t}
		d.Turn.Earlier = d.record.isEarlierLocked(t)
		d.tellOfLocked(t, d.Turn.Status)
	}
	for _, t := range d.record.turns {
		if t == d.subject || t.callers > 0 {
			continue
		}
		if status := t.Status(); status.Err != nil && !d.record.hasSeenEndLocked(t, status) {
			d.Unanswered = append(d.Unanswered, Unanswered{t.Quote(), status.Err})
			d.tellOfLocked(t, status)
		}
	}
}

func (d *draft) tellOfLocked(t *turn, status conversation.Status) {
	d.Receipt.turns = append(d.Receipt.turns, t)
	told := contentsOf(t, status)
	d.Receipt.contents.positions = d.Receipt.contents.positions.with(told.positions...)
	d.tell(told.events...)
	if status.AwaitsReply() {
		t.repeatableFrom = time.Time{}
	}
}

// contentsOf returns what the client learns when it is told of a turn with that status.
func contentsOf(t *turn, status conversation.Status) contents {
	told := contents{positions: spansOf(status.ReplyAt...)}
	if status.State != conversation.Running {
		told.events = append(told.events, stateOf(t, status))
	}
	hasReply := status.Err == nil && !status.AwaitsReply()
	if hasReply && len(status.ReplyAt) == 0 {
		told.events = append(told.events, replyOf(t))
	}
	return told
}

func (d *draft) tell(events ...event) {
	d.Receipt.contents.events = append(d.Receipt.contents.events, events...)
}

func (d *draft) addActivityLocked() {
	r := d.record
	d.Activity = r.activityLocked()
	d.Ended = r.untoldEndsLocked(d.Activity)
	for _, work := range d.Ended {
		d.tell(endOf(work))
	}
	d.NewApprovals = r.untoldApprovalsLocked(d.Activity)
	for _, approval := range d.NewApprovals {
		d.tell(requestOf(approval))
	}
	if cards := r.conversation.Log().Cards; len(cards) > 0 {
		isDecided := func(card timeline.Block) bool { return slices.Contains(d.Activity.Decided, card.ApprovalID) }
		d.Open = slices.DeleteFunc(timeline.OpenCards([]timeline.Message{{Blocks: cards}}, r.session.Node.Now()), isDecided)
	}
}

func (d *draft) addCaveatsLocked() {
	for _, c := range d.record.caveats {
		if found := (event{kind: caveatFound, id: strconv.Itoa(c.position)}); !d.record.seen.knows(found) {
			d.Caveats = append(d.Caveats, c.words)
			d.tell(found)
		}
	}
}

// leaveOut keeps a part of the draft for a later report.
func (d *draft) leaveOut(part contents) {
	d.record.session.mu.Lock()
	defer d.record.session.mu.Unlock()
	d.record.seen.leaveOut(d.Receipt.contents, part)
}

// addReply adds the subject's reply. One that cannot be read just now is still to come, as far as the client can tell.
func (d *draft) addReply(ctx context.Context) {
	reply, err := d.subject.TakeReply(ctx)
	d.Turn.Reply = reply
	if err == nil {
		return
	}
	d.leaveOut(contentsOf(d.subject, d.Turn.Status))
	d.Turn.State = conversation.Running
	d.Err = err
	d.record.session.mu.Lock()
	defer d.record.session.mu.Unlock()
	d.subject.repeatableFrom = time.Time{}
}

// addStored adds the text of the news, as far as there is room. What cannot be read just now stays news.
func (d *draft) addStored(ctx context.Context) {
	var positions, unread []int
	for _, entry := range d.news.given {
		positions = append(positions, entry.Position)
	}
	found, err := d.record.conversation.Fetch(ctx, positions)
	d.Err = cmp.Or(err, d.Err)
	mayPass := err != nil && !conversation.Lasting(err)

	room := maxText - textSize(d.Messages()...)
	for _, entry := range d.news.given {
		message, wasRead := found[entry.Position]
		switch size := textSize(message); {
		case !wasRead && mayPass:
			unread = append(unread, entry.Position)
		case !wasRead || size > room:
			d.news.counted = d.news.counted.with(only(entry.Position))
		default:
			room -= size
			d.Stored = append(d.Stored, conversation.Stored{Entry: entry, Message: message})
		}
	}
	d.dropRepeatedQuestions()
	if len(unread) > 0 {
		d.leaveOut(contents{positions: spansOf(unread...)})
	}
}

// dropRepeatedQuestions serves the nodes that store a question's card by itself, and again in the reply.
func (d *draft) dropRepeatedQuestions() {
	replies := slices.DeleteFunc(d.Messages(), func(message timeline.Message) bool { return !message.EndsTurn() })
	d.Stored = slices.DeleteFunc(d.Stored, func(stored conversation.Stored) bool {
		return conversation.LoneQuestion(stored.Message) != "" && timeline.HasCard(replies, stored.Message.Blocks[0])
	})
}

// lastReply reads the newest reply that the client was given. It can be done without.
func (r *record) lastReply(ctx context.Context) *conversation.Stored {
	r.conversation.RefreshBriefly(ctx) // another call may have been given it just now
	position := r.lastReplyAt()
	if position == 0 {
		return nil
	}
	found, _ := r.conversation.Fetch(ctx, []int{position})
	if message, ok := found[position]; ok && textSize(message) <= maxText {
		return &conversation.Stored{Entry: conversation.Entry{Position: position}, Message: message}
	}
	return nil
}

// textSize is the length of the messages' text as a JSON string.
func textSize(messages ...timeline.Message) int {
	return len(rawjson.Quote(timeline.FullReply(messages)))
}
