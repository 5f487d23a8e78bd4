package sessions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// The promises that a session can show to be broken.
const (
	wrongReply      = "a reply goes to the wrong message"
	sentTwice       = "a message is sent twice"
	staleJoin       = "the same words, much later or after another's, are not sent"
	swallowed       = "a message is swallowed"
	falselyNotSent  = "a message that was sent is called not sent"
	cutOffOwn       = "the client's own turn is cut off"
	cutOffOther     = "someone else's turn is cut off"
	strayStop       = "a stop is sent unasked"
	falseAlarm      = "a running turn is called lost or over"
	stale           = "a finished turn is called running"
	needlessRefusal = "a message is refused for no reason"
	needlessError   = "a wait fails for no reason"
	givenTwice      = "a message is given twice as new"
	hiddenReply     = "a reply is hidden"
	hiddenOther     = "a host message or Clark's carrying on is hidden"
	uncounted       = "another's exchange is not counted"
	mislabelled     = "a message is mislabelled"
	unmarked        = "incomplete is wrong"
	overdue         = "an answer misses the client's limit"
)

const (
	// window is the most that may pass between the last look at the log and a send.
	window = time.Second
	// repeatWithin is how long after a turn's unseen end the same words are still a repeat.
	repeatWithin = 5 * time.Minute
	// silenceNoticed is how soon a reply is found behind a connection that has gone silent.
	silenceNoticed = 35 * time.Second
	// pageSize is how many messages the node gives at once.
	pageSize = 200
)

type finding struct {
	kind, detail, conversation string
	at                         time.Duration
}

// intent is one message that a model means to send, however often it repeats the call.
type intent struct {
	first *call
	posts []*post
	// ended is set once the model has seen how the turn ended, after which the same words are a new message.
	ended bool
	// unsure is set when the same words could fairly be either a repeat or a new message.
	unsure bool
	// aborted is set when the person stopped it from the client.
	aborted bool
}

// message returns the stored user message, or nil.
func (i *intent) message() *stored {
	for _, p := range i.posts {
		if p.message != nil {
			return p.message
		}
	}
	return nil
}

// arrivedBy reports whether the node had taken the message. An answer that stored nothing was refused.
func (i *intent) arrivedBy(at time.Duration) bool {
	return slices.ContainsFunc(i.posts, func(p *post) bool { return p.arrived && p.at <= at && (p.tool == askTool || p.message != nil) })
}

// answeredByHost reports whether s is the answer to a host command, or a refusal.
func (i *intent) answeredByHost(s *stored) bool {
	return slices.ContainsFunc(i.posts, func(p *post) bool { return p.hostAnswer == s })
}

func (i *intent) in(conversation string) bool {
	return len(i.posts) > 0 && i.posts[0].conversation == conversation
}

// judge goes through the calls of one bridge process in order, knowing what its model has seen.
type judge struct {
	*world
	client   *client
	calls    []*call
	intents  []*intent
	findings []finding
	// seen was shown to the model, and counted was covered by an unread count.
	seen, counted map[*stored]bool
	// toldFailures holds the ids of the failed work of which it has heard.
	toldFailures map[string]bool

	call         *call
	conversation string
}

func (w *world) judge() []finding {
	var findings []finding
	for _, c := range w.clients {
		for process := range c.process + 1 {
			j := &judge{world: w, client: c, seen: map[*stored]bool{}, counted: map[*stored]bool{}, toldFailures: map[string]bool{}}
			j.calls = slices.DeleteFunc(slices.Clone(c.calls), func(made *call) bool { return made.process != process })
			for _, j.call = range j.calls {
				j.judgeCall()
			}
			findings = append(findings, j.findings...)
		}
	}
	slices.SortStableFunc(findings, func(a, b finding) int { return cmp.Compare(a.at, b.at) })
	return findings
}

func (j *judge) report(kind, format string, args ...any) {
	detail := fmt.Sprintf("%s's %s %q at %.3fs: ", j.client.name, j.call.tool, j.call.text, j.call.began.Seconds()) + fmt.Sprintf(format, args...)
	j.findings = append(j.findings, finding{kind, detail, j.conversation, cmp.Or(j.call.end, j.now()) + window})
}

func (j *judge) judgeCall() {
	c := j.call
	if j.conversation = c.conversation; c.conversation == "" && c.result != nil {
		j.conversation = c.result.Fields.ConversationID
	}
	about := j.newestIn(j.conversation)
	if c.sends() {
		about = j.judgeSending()
	}
	j.judgeStops()
	if limit := j.client.limit; limit > 0 && c.end-c.began > limit+limit/10 {
		j.report(overdue, "it took %s", c.end-c.began)
	}
	if c.result != nil && (c.sends() || c.tool == waitTool) && !j.indistinguishable() {
		j.judgeContent(about)
		j.judgeState(about)
		j.judgeAdvice(about)
	}
	j.judgeEsc(about)
	j.takeIn(about)
	if c.heard() && j.sound() && !j.indistinguishable() {
		j.judgeOmissions(about)
	}
}

// sound reports whether the bridge could read the log throughout the call.
func (j *judge) sound() bool { return j.client.link.clear(j.call.began-window, j.call.end) }

// newestIn returns the last message that this process sent to the conversation, or nil.
func (j *judge) newestIn(conversation string) *intent {
	for _, i := range slices.Backward(j.intents) {
		if i.in(conversation) {
			return i
		}
	}
	return nil
}

// postsOfCall returns what the bridge sent from this call's start until the client's next.
func (j *judge) postsOfCall(tools ...string) []*post {
	next := slices.Index(j.client.calls, j.call) + 1
	return slices.DeleteFunc(slices.Clone(j.posts), func(p *post) bool {
		return p.client != j.client || !slices.Contains(tools, p.tool) || p.at < j.call.began ||
			next < len(j.client.calls) && p.at >= j.client.calls[next].began
	})
}

// postsOfMessage returns the sends of this call's words, until the client says them again.
func (j *judge) postsOfMessage() []*post {
	c, later := j.call, j.client.calls[slices.Index(j.client.calls, j.call)+1:]
	again := slices.IndexFunc(later, func(other *call) bool { return other.text == c.text })
	return slices.DeleteFunc(slices.Clone(j.posts), func(p *post) bool {
		return p.client != j.client || p.tool != c.tool || p.text != c.text || p.at < c.began || again >= 0 && p.at >= later[again].began
	})
}

// judgeSending decides whether a call is a repeat or a new message, and checks that it was treated so.
func (j *judge) judgeSending() *intent {
	c, posts := j.call, j.postsOfMessage()
	var earlier *intent
	for _, i := range j.intents {
		samePlace := i.first.conversation == c.conversation || i.in(c.conversation)
		if samePlace && i.first.tool == c.tool && i.first.text == c.text && len(i.posts) > 0 {
			earlier = i
		}
	}
	if j.conversation == "" && len(posts) > 0 {
		j.conversation = posts[0].conversation
	}
	mayJoin := earlier != nil && !earlier.ended
	if mayJoin && len(posts) == 0 && c.result != nil && !c.result.IsError && j.sound() && !j.indistinguishable() && j.longOver(earlier) {
		j.report(staleJoin, "the result is %s", c.result.summary())
	}
	decided := c.began
	if len(posts) > 0 {
		decided = posts[0].at
	}
	mustJoin := mayJoin && !earlier.unsure && earlier.arrivedBy(c.began) && j.stillFresh(earlier, decided) &&
		earlier.first.conversation == c.conversation && earlier == j.newestIn(earlier.posts[0].conversation)
	about := earlier
	if !mayJoin || len(posts) > 0 {
		about = &intent{first: c, posts: posts}
		j.intents = append(j.intents, about)
	}
	arrivals := len(slices.DeleteFunc(slices.Clone(posts), func(p *post) bool { return !p.arrived }))
	if arrivals > 1 || arrivals == 1 && mustJoin && !j.indistinguishable() {
		j.report(sentTwice, "the model had not seen how it ended")
	}
	for _, p := range posts {
		if len(p.cutOff) > 0 {
			j.judgeCutOff(p, p.cutOff[0])
		}
	}
	switch r := c.result; {
	case r == nil:
	case r.notSent() && (arrivals > 0 || mustJoin):
		j.report(falselyNotSent, "%s", r.Fields.Cause)
	case !r.IsError && len(about.posts) == 0 && !j.indistinguishable():
		j.report(swallowed, "it was never sent, but the result is %s", r.summary())
	}
	return about
}

// stillFresh reports whether, at a time, a turn was running or had ended in the last few minutes with nobody writing since.
func (j *judge) stillFresh(i *intent, at time.Duration) bool {
	if end := i.message().end(); end != nil {
		return at-end.at < repeatWithin && !j.writtenAfter(end, at)
	}
	// When a turn with no reply ended is not recorded, but it was not before it began.
	trace := cmp.Or(i.message(), i.posts[0].hostAnswer)
	return at-i.first.began < repeatWithin && (trace == nil || !j.writtenAfter(trace, at))
}

// longOver reports whether a turn ended more than a few minutes ago, or someone has written since.
func (j *judge) longOver(i *intent) bool {
	end := i.message().end()
	return end != nil && !i.message().steeredUnseen() && (j.call.began-end.at > repeatWithin+silenceNoticed || j.writtenAfter(end, j.call.began))
}

// writtenAfter reports whether anyone wrote to Clark after a stored message and before a time.
func (j *judge) writtenAfter(message *stored, before time.Duration) bool {
	return slices.ContainsFunc(j.logs[message.conversation][message.sequence:], func(s *stored) bool {
		return s.kind == userMessage && !s.byHost && s.at < before
	})
}

// judgeCutOff allows only a turn that began between the bridge's last look and its post.
func (j *judge) judgeCutOff(p *post, victim *stored) {
	switch {
	case victim.at >= p.looked && victim.at > p.at-window:
	case j.overtaken(victim, p.at) && (j.intentOf(victim) == nil || victim.post.failed):
	case victim.post != nil && victim.post.client == j.client:
		j.report(cutOffOwn, "%s stopped %v", p.tool, victim)
	default:
		j.report(cutOffOther, "%s stopped %v", p.tool, victim)
	}
}

// judgeStops checks the stops that the bridge sent by itself. Only an abort
// before the answer asks for one, and only of the client's own turn.
func (j *judge) judgeStops() {
	if j.call.tool == stopTool {
		return
	}
	for _, p := range j.postsOfCall(stopTool) {
		asked := slices.ContainsFunc(j.calls, func(c *call) bool {
			wanted := c.tool == stopTool || c.aborted()
			return wanted && c.began <= p.at && (p.at < c.end+window || !j.client.link.clear(c.began, p.at))
		})
		// A cancelled message is stopped when that becomes safe, for as long as it has no reply.
		asked = asked || slices.ContainsFunc(j.intents, func(i *intent) bool {
			reply := i.message().end()
			return i.in(p.conversation) && j.abortedBetween(i.first.began, p.at) && (reply == nil || reply.at > p.at-window || i.message().steeredUnseen())
		})
		switch {
		case !asked:
			j.report(strayStop, "it was sent at %.3fs", p.at.Seconds())
		case !j.askedToStop(p) && !j.indistinguishable():
			j.judgeDropped(p)
		}
	}
}

// abortedBetween reports whether the person pressed Esc in this conversation between two times.
func (j *judge) abortedBetween(from, to time.Duration) bool {
	return slices.ContainsFunc(j.calls, func(c *call) bool { return c.aborted() && c.end >= from && c.end <= to })
}

// askedToStop reports whether a stop may be the client's own call, which stops anyone's turn.
func (j *judge) askedToStop(p *post) bool {
	return slices.ContainsFunc(j.calls, func(c *call) bool { return c.tool == stopTool && c.began <= p.at && p.at <= c.end })
}

// intentOf returns the intent behind a user message, if it is this process's.
func (j *judge) intentOf(message *stored) *intent {
	for _, i := range j.intents {
		if message != nil && slices.Contains(i.posts, message.post) {
			return i
		}
	}
	return nil
}

// answeredBy returns this process's intents that a reply ends. A steered message shares the reply of the turn that took it in.
func (j *judge) answeredBy(reply *stored) []*intent {
	return slices.DeleteFunc(slices.Clone(j.intents), func(i *intent) bool { return i.message().end() != reply })
}

// stamplessBy reports whether a message has been steered on a node whose stamps say nothing.
// From then on the order of the log does not show which message a reply answers.
func (j *judge) stamplessBy(at time.Duration) bool {
	return j.options.RestampReplies && slices.ContainsFunc(j.logs[j.conversation], func(s *stored) bool { return s.into != nil && s.at <= at })
}

// steeredPastBacklog reports whether a restarted bridge's message was steered into one that lies further back than it reads.
func (j *judge) steeredPastBacklog() bool {
	return j.call.process > 0 && slices.ContainsFunc(j.intents, func(i *intent) bool {
		s := i.message()
		return i.in(j.conversation) && s != nil && s.into != nil && s.sequence-s.into.sequence > pageSize
	})
}

// indistinguishable reports whether another bridge has sent the same words as this
// one, at a moment when nothing in the log can tell the two apart: between our
// look and our post, or while our post was missing and the model had not been told.
func (j *judge) indistinguishable() bool {
	for _, i := range j.intents {
		if !i.in(j.conversation) {
			continue
		}
		ours := i.posts[0]
		for _, s := range j.logs[j.conversation] {
			twin := s.post != nil && s.post.client != j.client && s.text == ours.text && s.at >= ours.looked && s.at <= j.call.end
			if twin && (ours.message == nil || s.at < ours.message.at) {
				return true
			}
		}
	}
	return j.stamplessBy(j.call.end) || j.steeredPastBacklog()
}

// takeIn notes what the model learns from the call.
func (j *judge) takeIn(about *intent) {
	c := j.call
	if about != nil && (c.aborted() || c.tool == stopTool) {
		about.unsure, about.aborted = true, about.aborted || c.aborted()
	}
	if !c.heard() {
		return
	}
	r := c.result
	for _, s := range j.quoted(r.text()) {
		j.seen[s] = true
		for _, i := range j.answeredBy(s) {
			// A task goes on after its first reply.
			task := strings.HasPrefix(i.first.text, "dispatch")
			i.ended, i.unsure = i.ended || !task, i.unsure || task
		}
		if about != nil && about.answeredByHost(s) {
			about.unsure = true
		}
	}
	for _, item := range r.Fields.AlsoStored {
		for _, i := range j.intents {
			if item.Kind == "no-reply" && item.InReplyTo == i.first.text {
				i.unsure = true // the model has been told that it got no reply
			}
		}
	}
	if unread := r.Fields.Unread; unread != nil {
		for _, s := range j.logs[j.conversation] {
			j.counted[s] = j.counted[s] || s.sequence > unread.After && s.at <= c.end
		}
	}
	switch resolution := r.Fields.Resolution; {
	case about == nil || c.tool == readTool || resolution == "still-working":
	case resolution == "lost" && about.message().end() != nil:
		about.unsure = true // the same words may now bring the reply that came after all
	case resolution == "lost":
		about.ended = true
	case about.message().end() == nil:
		// No stored reply marks the end of a host command, of background work or of a crash.
		about.unsure = true
	}
}
