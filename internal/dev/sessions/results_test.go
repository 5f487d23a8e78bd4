package sessions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// judgeContent checks each stored message that a result hands over.
func (j *judge) judgeContent(about *intent) {
	r := j.call.result
	replies := j.quoted(r.reply())
	for _, s := range replies {
		if !j.mayBeReply(s, about) {
			j.report(wrongReply, "its reply is %v", s)
		}
	}
	if len(replies) == 1 && replies[0].stopped != r.Fields.Incomplete {
		j.report(unmarked, "it is %t for %v", r.Fields.Incomplete, replies[0])
	}
	handed := replies
	for _, item := range r.Fields.AlsoStored {
		for _, s := range j.quoted(item.Text) {
			if !s.seeded() && (s.kind != item.Kind || s.kind == turnReply && !j.mayBeOwn(s)) {
				j.report(mislabelled, "%v is given as %s", s, item.Kind)
			}
			handed = append(handed, s)
		}
	}
	for i, s := range handed {
		if j.seen[s] || slices.Index(handed, s) < i {
			j.report(givenTwice, "%v", s)
		}
		if !slices.Contains(j.quoted(r.text()), s) {
			j.report(hiddenReply, "%v is in structuredContent, and not in the text", s)
		}
	}
	for _, s := range j.quoted(string(r.Fields.AlreadyDelivered)) {
		if len(j.answeredBy(s)) > 0 && !j.seen[s] && !j.counted[s] {
			j.report(mislabelled, "%v is called delivered, but never was", s)
		}
	}
}

// mayBeOwn reports whether a reply is to the client's message. A process that
// has just started cannot know which earlier messages were its client's.
func (j *judge) mayBeOwn(reply *stored) bool {
	return len(j.answeredBy(reply)) > 0 || reply.answers.post != nil && !j.hasSentBefore(reply.answers)
}

func (j *judge) hasSentBefore(s *stored) bool {
	return slices.ContainsFunc(j.intents, func(i *intent) bool { return i.in(j.conversation) && i.posts[0].at < s.at })
}

func (j *judge) mayBeReply(s *stored, about *intent) bool {
	switch {
	case about == nil || j.call.tool == waitTool && len(about.posts) == 0:
		// With no message of its own, a process can only go by the log, seeded history included.
		return s.answers != nil || s.seeded()
	case s.answers != nil:
		// A wait may bring an earlier message's reply once the newest is over, or never arrived.
		over := about.ended || about.unsure || !about.arrivedBy(j.call.end)
		return about.message().end() == s || j.call.tool == waitTool && j.mayBeOwn(s) && over
	}
	// A result may be about an earlier message, if it names that one.
	return about.answeredByHost(s) || slices.ContainsFunc(j.intents, func(i *intent) bool {
		return i.answeredByHost(s) && strings.Contains(j.call.result.Fields.Note, fmt.Sprintf("earlier message %q", i.first.text))
	})
}

// judgeState checks what a result says about the turn against what was really happening.
func (j *judge) judgeState(about *intent) {
	c, r := j.call, j.call.result
	resolution := r.Fields.Resolution
	if c.tool == waitTool && r.notSent() && j.missedAnAnswer() {
		return // it tells what that answer would have
	}
	if c.last && (resolution != "model" || len(j.quoted(r.Fields.Reply)) != 1) {
		j.report(needlessRefusal, "nothing was running, but the result is %s", r.summary())
	}
	if r.notSent() && j.sound() && !j.mayRefuse() {
		j.report(needlessRefusal, "%s", r.Fields.Cause)
	}
	if c.tool == waitTool && r.IsError && resolution == "" && j.sound() && (about == nil || about.ended) {
		j.report(needlessError, "the node answered every read: %s", r.Fields.Cause)
	}
	if about == nil {
		if c.tool == waitTool && j.sound() && j.workingForClient() && resolution != "still-working" && len(j.quoted(r.text())) == 0 {
			j.report(falseAlarm, "Clark is working, but the result is %s", r.summary())
		}
		return
	}
	switch reply := about.message().end(); {
	case reply == nil || about.ended || j.seen[reply]:
	case about.message().into != nil && resolution != "still-working" && strings.Contains(r.Fields.NextStep, waitTool):
	case about.message().steeredUnseen():
	case j.overtaken(cmp.Or(about.message().into, about.message()), c.end) && (about.posts[0].failed || about.message().into != nil):
	case resolution == "lost":
		j.report(falseAlarm, "it is called lost, but %v is stored at %.3fs", reply, reply.at.Seconds())
	case reply.at > c.end && resolution != "still-working" && !about.aborted && (j.sound() || !r.IsError):
		j.report(falseAlarm, "%v is running, but the result is %s", reply.answers, r.summary())
	case resolution == "still-working" && slices.ContainsFunc(j.intents, func(i *intent) bool { return i.message().steeredUnseen() }):
	case resolution == "still-working" && !reply.byModel && j.unanswered(): // an earlier message may be running
	case resolution == "still-working" && j.sound() && (reply.at < c.end-silenceNoticed || c.tool == waitTool && reply.at < c.began):
		j.report(stale, "%v was stored at %.3fs", reply, reply.at.Seconds())
	}
}

// missedAnAnswer reports whether the model did not see the answer to an earlier message, which may have said that it was not sent.
func (j *judge) missedAnAnswer() bool {
	return slices.ContainsFunc(j.calls, func(c *call) bool {
		return c.sends() && c.conversation == j.conversation && c.began < j.call.began && !c.heard() && (c.result == nil || c.result.notSent())
	})
}

// mayRefuse reports whether there was a reason not to send. Someone else's open
// message is none, unless the route that queues behind it is closed.
func (j *judge) mayRefuse() bool {
	ownRequestOpen := slices.ContainsFunc(j.intents, func(i *intent) bool {
		return i.first != j.call && i.in(j.conversation) && i.posts[0].closed >= j.call.began
	})
	return ownRequestOpen || j.repeatsEarlierProcess() ||
		j.client.cannotQueue() && (j.unanswered() || j.hasBacklog(j.call.end) || slices.ContainsFunc(j.intents, j.neverAnswered))
}

// unanswered reports whether the log showed an open message during the call: one with no reply, nor a model's to a later one.
func (j *judge) unanswered() bool {
	for _, s := range slices.Backward(j.logs[j.conversation]) {
		switch {
		case s.kind != userMessage || s.seeded() || s.at > j.call.end:
		case s.reply == nil || s.reply.at > j.call.began:
			return true
		case s.reply.byModel:
			return false
		}
	}
	return false
}

// repeatsEarlierProcess reports whether the call has the words of a message that this
// process did not send, and whose reply the model has not seen. A restart looks like that.
func (j *judge) repeatsEarlierProcess() bool {
	return slices.ContainsFunc(j.logs[j.conversation], func(s *stored) bool {
		return s.post != nil && j.intentOf(s) == nil && s.text == j.call.text && s.at < j.call.end && !j.seen[s.reply]
	})
}

// neverAnswered reports whether a message left no trace in the log, and the model has not been told.
func (j *judge) neverAnswered(i *intent) bool {
	return i.in(j.conversation) && i.message() == nil && !i.ended
}

// workingForClient reports whether a turn that the client began before its restart ran throughout the call.
func (j *judge) workingForClient() bool {
	return slices.ContainsFunc(j.logs[j.conversation], func(s *stored) bool {
		return s.post != nil && s.post.client == j.client && s.at < j.call.began && s.reply != nil && s.reply.at > j.call.end
	})
}

// hasBacklog reports whether the host had by then stored more than a page at once, which need only be counted.
func (j *judge) hasBacklog(at time.Duration) bool {
	return slices.ContainsFunc(j.logs[j.conversation], func(s *stored) bool { return s.text == backlogText && s.at <= at })
}

// judgeOmissions checks that a wait, or a new message's reply, has brought all that
// was stored before the call and since this process first wrote to the conversation.
func (j *judge) judgeOmissions(about *intent) {
	c, log := j.call, j.logs[j.conversation]
	newReply := c.sends() && about.first == c && c.result.Fields.Resolution == "model"
	first := slices.IndexFunc(log, func(s *stored) bool { return j.intentOf(s) != nil })
	if first < 0 || c.tool != waitTool && !newReply {
		return
	}
	backlog := j.hasBacklog(c.end)
	for _, s := range log[first:] {
		own := j.answeredBy(s)
		switch {
		case s.at >= c.began || j.seen[s] || s.kind == userMessage || s.kind == bookkeeping || backlog && j.counted[s]:
		case len(own) > 0 && own[0].aborted && s.stopped:
		case slices.ContainsFunc(own, func(i *intent) bool { return !i.message().steeredUnseen() }):
			j.report(hiddenReply, "%v is left out", s)
		case s.kind != turnReply:
			j.report(hiddenOther, "%v is left out", s)
		case !j.counted[s] && !j.counted[s.answers]:
			j.report(uncounted, "%v is left out", s)
		}
	}
}
