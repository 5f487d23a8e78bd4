package sessions

import (
	"slices"
	"time"
)

// judgeContent checks each stored message that a result hands over.
func (j *judge) judgeContent(about *intent) {
	r := j.call.result
	replies := j.quoted(r.Fields.Reply)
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
			// A process that has just started cannot know which earlier messages were its client's.
			foreign := s.kind == turnReply && j.intentOf(s.answers) == nil && (s.answers.post == nil || j.hasSentBefore(s.answers))
			if !s.seeded() && (s.kind != item.Kind || foreign) {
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
		if j.intentOf(s.answers) != nil && !j.seen[s] && !j.counted[s] {
			j.report(mislabelled, "%v is called delivered, but never was", s)
		}
	}
}

func (j *judge) hasSentBefore(s *stored) bool {
	return slices.ContainsFunc(j.intents, func(i *intent) bool { return i.in(j.conversation) && i.posts[0].at < s.at })
}

func (j *judge) mayBeReply(s *stored, about *intent) bool {
	switch {
	case about == nil:
		// With no message of its own, a process can only go by the log, seeded history included.
		return s.answers != nil || s.seeded()
	case s.answers != nil:
		return j.intentOf(s.answers) == about || j.call.tool == waitTool && j.intentOf(s.answers) != nil && (about.ended || about.unsure)
	}
	return about.answeredByHost(s)
}

// judgeState checks what a result says about the turn against what was really happening.
func (j *judge) judgeState(about *intent) {
	c, r := j.call, j.call.result
	resolution := r.Fields.Resolution
	if c.last && (resolution != "model" || len(j.quoted(r.Fields.Reply)) != 1) {
		j.report(needlessRefusal, "nothing was running, but the result is %s", r.summary())
	}
	if r.notSent() && j.sound() && !j.unanswered() && !slices.ContainsFunc(j.intents, j.neverAnswered) && !j.repeatsEarlierProcess() {
		j.report(needlessRefusal, "every message had its reply: %s", r.Fields.Cause)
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
	if about.message() == nil || about.message().reply == nil {
		return
	}
	switch reply := about.message().reply; {
	case about.ended || j.seen[reply]:
	case resolution == "lost":
		j.report(falseAlarm, "it is called lost, but %v is stored at %.3fs", reply, reply.at.Seconds())
	case reply.at > c.end && resolution != "still-working" && !about.aborted && (j.sound() || !r.IsError):
		j.report(falseAlarm, "%v is running, but the result is %s", reply.answers, r.summary())
	case resolution == "still-working" && j.sound() && (reply.at < c.end-silenceNoticed || c.tool == waitTool && reply.at < c.began):
		j.report(stale, "%v was stored at %.3fs", reply, reply.at.Seconds())
	}
}

// unanswered reports whether the log showed a message with no reply just before the call ended.
func (j *judge) unanswered() bool {
	return slices.ContainsFunc(j.logs[j.conversation], func(s *stored) bool {
		return s.kind == userMessage && !s.seeded() && s.at <= j.call.end && (s.reply == nil || s.reply.at > j.call.end-silenceNoticed)
	})
}

// repeatsEarlierProcess reports whether the call has the words of a message that this
// process did not send, and whose reply the model has not seen. A restart looks like that.
func (j *judge) repeatsEarlierProcess() bool {
	return slices.ContainsFunc(j.logs[j.conversation], func(s *stored) bool {
		return s.post != nil && j.intentOf(s) == nil && s.text == j.call.text && s.at < j.call.began && !j.seen[s.reply]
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
		own := j.intentOf(s.answers)
		switch {
		case s.at >= c.began || j.seen[s] || s.kind == userMessage || s.kind == bookkeeping || backlog && j.counted[s]:
		case own != nil && own.aborted && s.stopped:
		case own != nil:
			j.report(hiddenReply, "%v is left out", s)
		case s.kind != turnReply:
			j.report(hiddenOther, "%v is left out", s)
		case !j.counted[s] && !j.counted[s.answers]:
			j.report(uncounted, "%v is left out", s)
		}
	}
}
