package session

import (
	"cmp"
	"context"
	"slices"
	"time"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/wire/rawjson"
)

// maxText is how much text one Report holds, unless the turn's own reply is longer. The rest is counted.
const maxText = 4 << 20

// delivery is what one report marks as seen.
type delivery struct {
	news
	// subject is the turn that it is about, or nil.
	subject *turn
	status  conversation.Status
	// told are the subject and the earlier turns that it speaks of.
	told []*turn
	// events are the approvals and the ends of work that it is the first to tell of.
	events []event
	// caveats were taken from the record, and go back if the report does not arrive.
	caveats []string
}

// report hands over what the client has not seen. It is about t, or else about the turn that is most news.
func (r *record) report(ctx context.Context, t *turn, failure error) Report {
	// A call that has waited to its limit still gets a moment to bring what is stored.
	extended, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	defer context.AfterFunc(ctx, func() { time.AfterFunc(time.Second/2, func() { cancel(context.Cause(ctx)) }) })()

	report := Report{Conversation: r.ID, Err: failure}
	d := r.claim(t, &report)
	if d.subject != nil && d.status.State != conversation.Running {
		r.addReply(extended, d, &report)
	}
	if len(d.given) > 0 {
		r.addStored(extended, d, &report)
	} else if d.subject == nil && !report.HasNews() && failure == nil {
		report.Delivered = r.lastReply(extended)
	}
	if len(d.counted) > 0 && !r.session.OwnOnly {
		report.Unread = Unread{Count: d.counted.count(), After: d.counted[0].start}
	}
	report.TakeBack = func() { r.takeBack(d) }

	// Reading the text took time, in which the client may have written its message again.
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	for _, t := range d.told {
		t.toldAt = time.Now()
	}
	return report
}

// claim marks the news as delivered before its text is read, so that two calls never both give it.
func (r *record) claim(t *turn, report *Report) *delivery {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	if running := r.runningLocked(); t == nil && running != nil && running.callers == 0 {
		t = running
	}
	d, log := &delivery{subject: cmp.Or(t, r.unseenLocked())}, r.Log()
	d.news = r.newsLocked(log, d.subject)
	r.delivered = r.delivered.with(d.covered...)
	if t = d.subject; t != nil {
		d.status = t.Status()
		report.Turn = &Turn{Status: d.status, Quote: t.Quote(), Began: t.Began, Adopted: t.Adopted != nil}
		r.markToldLocked(t, d.status)
		d.told = append(d.told, t)
	}

	r.claimEventsLocked(d, report)
	for _, earlier := range r.turns {
		if status := earlier.Status(); status.Err != nil && earlier.callers == 0 && !r.seenLocked(earlier, status) {
			report.Unanswered = append(report.Unanswered, Unanswered{earlier.Quote(), status.Err.Error()})
			r.markToldLocked(earlier, status)
			d.told = append(d.told, earlier)
		}
	}
	d.caveats, r.caveats = r.caveats, nil
	report.Caveats = slices.Clone(d.caveats)
	if len(log.Cards) > 0 {
		report.Open = timeline.OpenCards([]timeline.Message{{Blocks: log.Cards}}, r.session.Node.Now())
		report.Open = slices.DeleteFunc(report.Open, func(card timeline.Block) bool {
			return slices.Contains(report.Activity.Decided, card.ApprovalID)
		})
	}
	report.Expected, report.Since = r.expectedLocked()
	return d
}

func (r *record) claimEventsLocked(d *delivery, report *Report) {
	activity := r.activityLocked()
	report.Activity = activity
	report.Ended = r.untoldEndsLocked(activity)
	report.NewApprovals = r.untoldApprovalsLocked(activity)
	for _, work := range report.Ended {
		d.events = append(d.events, endOf(work))
	}
	for _, approval := range report.NewApprovals {
		d.events = append(d.events, requestOf(approval))
	}
	for _, e := range d.events {
		r.toldOf[e] = true
	}
}

func (r *record) markToldLocked(t *turn, status conversation.Status) {
	t.told = status.State
	r.giveReplyLocked(t, status)
	t.givenEarly = len(status.ReplyAt) == 0 && status.Err == nil && !status.AwaitsReply()
	if status.AwaitsReply() {
		t.repeatableFrom = time.Time{}
	}
}

// giveReplyLocked marks the turn's reply as delivered. The client may have it already, from reading or as another turn's.
func (r *record) giveReplyLocked(t *turn, status conversation.Status) {
	added := spansOf(status.ReplyAt...).without(r.delivered...)
	t.gave, r.delivered = t.gave.with(added...), r.delivered.with(added...)
}

func (r *record) markUntoldLocked(t *turn) {
	r.delivered, t.gave = r.delivered.without(t.gave...), nil
	t.told, t.givenEarly, t.repeatableFrom = conversation.Running, false, time.Time{}
}

func (r *record) takeBack(d *delivery) {
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	r.delivered = r.delivered.without(d.covered...)
	for _, e := range d.events {
		delete(r.toldOf, e)
	}
	r.caveats = append(d.caveats, r.caveats...)
	for _, t := range d.told {
		if t != d.subject || d.status.State != conversation.Running {
			r.markUntoldLocked(t)
		}
	}
}

// addReply adds the subject's reply. One that cannot be read just now is still to come, as far as the client can tell.
func (r *record) addReply(ctx context.Context, d *delivery, report *Report) {
	reply, err := d.subject.TakeReply(ctx)
	if report.Turn.Reply = reply; err == nil {
		return
	}
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	r.markUntoldLocked(d.subject)
	report.Turn.State, report.Err = conversation.Running, err
}

// addStored adds the text of the news, as far as there is room. What cannot be read just now stays news.
func (r *record) addStored(ctx context.Context, d *delivery, report *Report) {
	room := maxText - textSize(report.Messages()...)
	var positions, unread []int
	for _, entry := range d.given {
		positions = append(positions, entry.Position)
	}
	found, err := r.Fetch(ctx, positions)
	report.Err = cmp.Or(err, report.Err)
	for _, entry := range d.given {
		message, ok := found[entry.Position]
		switch size := textSize(message); {
		case !ok && err != nil && !conversation.Lasting(err):
			unread = append(unread, entry.Position)
		case !ok || size > room:
			d.counted = d.counted.with(only(entry.Position))
		default:
			room -= size
			report.Stored = append(report.Stored, conversation.Stored{Entry: entry, Message: message})
		}
	}
	// Some nodes store a question's card by itself, and again in the reply.
	replies := report.Messages()
	report.Stored = slices.DeleteFunc(report.Stored, func(stored conversation.Stored) bool {
		return conversation.LoneQuestion(stored.Message) != "" && slices.ContainsFunc(replies, func(reply timeline.Message) bool {
			return reply.EndsTurn() && reply.Holds(stored.Message.Blocks[0])
		})
	})
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	r.delivered = r.delivered.without(spansOf(unread...)...)
}

// lastReply reads the newest reply that the client was given. It can be done without.
func (r *record) lastReply(ctx context.Context) *timeline.Message {
	r.RefreshBriefly(ctx) // another call may have been given it just now
	position := r.lastReplyAt()
	if position == 0 {
		return nil
	}
	found, _ := r.Fetch(ctx, []int{position})
	if message, ok := found[position]; ok && textSize(message) <= maxText {
		return &message
	}
	return nil
}

// textSize is the length of the messages' text as a JSON string.
func textSize(messages ...timeline.Message) int {
	return len(rawjson.Quote(timeline.FullReply(messages)))
}
