package sessions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

const notOurs = "a client that may not read is shown another's message"

// TestOverlappingCalls has each client ask and wait without awaiting the answers,
// and repeat only their newest message, while its call is open. A third of the clients are denied read_conversation.
func TestOverlappingCalls(t *testing.T) {
	forEachWorld(t, func(w *world, d dice) (findings []finding) {
		w.play(d, (*client).overlap, (*client).collect)
		for _, c := range w.clients {
			j := &judge{world: w, client: c, calls: c.calls, seen: map[*stored]bool{}}
			j.judgeOverlapping()
			findings = append(findings, j.findings...)
		}
		return findings
	})
}

func (c *client) overlap() {
	if c.oneIn(3) {
		c.filter.Deny = []string{readTool}
	}
	c.start()
	newest := map[string]*call{}
	for range 20 {
		request := call{tool: waitTool, conversation: pick(c.dice, c.conversations...)}
		if c.oneIn(2) {
			request.tool = askTool
			request.text = fmt.Sprint(pick(c.dice, "hello", "slow 2s", "slow 50s", "slow 5s fail", "approval"), " ", c.name, len(c.calls))
		}
		if open := newest[request.conversation]; open != nil && open.result == nil && c.world.now() > open.began+2*time.Second && c.oneIn(2) {
			request.tool, request.text = askTool, open.text
		}
		if made := c.send(request); made.tool == askTool {
			newest[made.conversation] = made
		}
		c.receive(c.aWhile(), func() bool { return false })
	}
	c.receive(time.Hour, func() bool {
		return !slices.ContainsFunc(c.calls, func(made *call) bool { return made.result == nil })
	})
}

func (c *client) collect() {
	for _, id := range c.conversations {
		for range 2 {
			c.await(call{tool: waitTool, conversation: id}, time.Hour, timedOut)
		}
	}
	c.link.Down() // so that a call that hangs is a finding, and not a deadlock
	_, _ = c.session.Finish()
}

func (j *judge) judgeOverlapping() {
	for _, j.call = range j.calls {
		if j.call.tool == askTool && j.callsSaying(j.call.text)[0] == j.call {
			posts := slices.DeleteFunc(slices.Clone(j.posts), func(p *post) bool { return p.text != j.call.text })
			j.intents = append(j.intents, &intent{first: j.call, posts: posts})
		}
	}
	for _, j.call = range j.calls {
		j.conversation = j.call.conversation
		switch {
		case j.stamplessBy(cmp.Or(j.call.end, j.now())):
		case j.call.result == nil:
			j.report(overdue, "it was never answered")
		default:
			j.judgeHandedOver()
		}
	}
	for _, i := range j.intents {
		if j.call, j.conversation = i.first, i.first.conversation; j.call.result != nil {
			j.judgeFate(i)
		}
	}
}

func (j *judge) callsSaying(text string) []*call {
	return slices.DeleteFunc(slices.Clone(j.calls), func(c *call) bool { return c.text != text })
}

// judgeHandedOver checks that a result's messages are new, and that its reply is its own.
func (j *judge) judgeHandedOver() {
	c, fields := j.call, j.call.result.Fields
	handed := j.quoted(c.result.reply())
	for _, s := range handed {
		if c.tool == askTool && !slices.ContainsFunc(j.answeredBy(s), func(own *intent) bool { return own.first.text == c.text }) {
			j.report(wrongReply, "its reply is %v", s)
		}
	}
	for _, item := range fields.AlsoStored {
		handed = append(handed, j.quoted(item.Text)...)
	}
	for _, s := range handed {
		// Every call that joined a message gets its reply, and so does a message that joined its turn.
		joined := slices.ContainsFunc(j.answeredBy(s), func(own *intent) bool {
			return len(j.callsSaying(own.first.text)) > 1 || own.first == c && own.message().into != nil
		})
		if j.seen[s] && !joined {
			j.report(givenTwice, "%v", s)
		}
		j.seen[s] = true
	}
	for _, s := range j.quoted(c.result.text()) {
		foreign := len(j.answeredBy(s)) == 0 && s.kind != carriedOn
		if len(j.client.filter.Deny) > 0 && foreign && !j.mayBeOwnResult(s) {
			j.report(notOurs, "%v", s)
		}
	}
}

// mayBeOwnResult reports whether the host stored a message, and an approval was asked for after the client's first
// call began and before this call ended. The node does not say whose an approval is, or what follows from it.
func (j *judge) mayBeOwnResult(s *stored) bool {
	log := j.logs[s.conversation]
	first := slices.IndexFunc(j.intents, func(own *intent) bool { return own.in(s.conversation) })
	return s.answers == nil && first >= 0 && slices.ContainsFunc(log, func(asked *stored) bool {
		return strings.HasPrefix(asked.text, "approval") && asked.reply != nil && asked.reply.at >= j.intents[first].first.began && asked.at < j.call.end
	})
}

// judgeFate checks what became of a message against what its call was told.
func (j *judge) judgeFate(i *intent) {
	arrived := slices.DeleteFunc(slices.Clone(i.posts), func(p *post) bool { return !p.arrived })
	switch r := j.call.result; {
	case len(arrived) > 1:
		j.report(sentTwice, "it arrived %d times", len(arrived))
	case len(arrived) > 0 && r.notSent() && len(j.callsSaying(j.call.text)) == 1:
		j.report(falselyNotSent, "%s", r.Fields.Cause)
	case len(i.posts) == 0 && !r.IsError:
		j.report(swallowed, "it was never sent, but the result is %s", r.summary())
	}
	for _, p := range arrived {
		if len(p.cutOff) > 0 {
			j.judgeCutOff(p, p.cutOff[0])
		}
		if reply := p.message.end(); reply != nil && !j.seen[reply] && !j.hasBacklog(j.now()) && !j.stamplessBy(j.now()) && !p.message.steeredUnseen() {
			j.report(hiddenReply, "%v never came", reply)
		}
	}
}
