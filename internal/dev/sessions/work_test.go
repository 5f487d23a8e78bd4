package sessions

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	h "clarkcant/internal/dev/harness"
)

// The promises about work, approvals, advice and Esc.
const (
	toldToResend   = "a caller is told to resend what is running"
	workOverlooked = "a wait ends with nothing while work runs"
	falseUndecided = "a decided approval is called undecided"
	failureTwice   = "a failure is told twice"
	unsafeAdvice   = "stop_reply is advised without what it drops"
	escIgnored     = "a cancelled turn runs on"
	droppedBehind  = "a stop ends someone else's message"
)

// truth is what really went on in a conversation at one moment.
type truth struct {
	// running is the message that Clark was answering, and working the requests of its work.
	running   string
	working   []string
	approvals int
}

func (w *world) truthOf(conversation string) truth {
	if !slices.Contains(w.node.ConversationIDs(), conversation) {
		return truth{}
	}
	var inbox struct {
		Waiting []struct{ ConversationID, ApprovalID string }
	}
	if err := json.Unmarshal(h.Get(w.node, h.Token, "/inbox"), &inbox); err != nil {
		w.t.Error(err)
	}
	now := truth{running: w.node.Running(conversation), working: w.node.Working(conversation)}
	for _, item := range inbox.Waiting {
		if item.ConversationID == conversation && item.ApprovalID != "" {
			now.approvals++
		}
	}
	return now
}

// judgeAdvice checks what a result tells the model to do, and what it says of work and approvals.
func (j *judge) judgeAdvice(about *intent) {
	c, fields := j.call, j.call.result.Fields
	ours := fields.Note + fields.Cause + fields.NextStep
	if strings.Contains(ours, stopTool) && !strings.Contains(ours, "drops every message") && !strings.Contains(ours, "would end that other turn") {
		j.report(unsafeAdvice, "%s", ours)
	}
	if about != nil && strings.Contains(fields.NextStep, "Send the message again") && j.isRunning(about) {
		// The node stores no background request, so the advice must leave that out itself.
		if about.message() != nil || !strings.Contains(fields.NextStep, "unless it was a command or background work") {
			j.report(toldToResend, "%s", fields.NextStep)
		}
	}
	for _, item := range fields.AlsoStored {
		if item.Kind == "no-reply" && slices.Contains(c.after.working, item.InReplyTo) && !strings.Contains(item.Cause, "not in the conversation") {
			j.report(toldToResend, "%q is said to have got no reply", item.InReplyTo)
		}
		if item.Kind == "failed-work" && c.heard() {
			if j.toldFailures[item.WorkID] {
				j.report(failureTwice, "%s", item.WorkID)
			}
			j.toldFailures[item.WorkID] = true
		}
	}
	if c.tool != waitTool || !j.sound() {
		return
	}
	ranThroughout := slices.ContainsFunc(c.before.working, func(text string) bool { return slices.Contains(c.after.working, text) })
	listsWork := !j.client.link.onlyMCP && !j.options.Older
	if fields.Resolution == "no-reply" && ranThroughout && listsWork && c.before.approvals+c.after.approvals == 0 {
		j.report(workOverlooked, "%q runs", c.after.working)
	}
	if strings.Contains(fields.Note, "has not decided") && c.before.approvals == 0 && c.after.approvals == 0 && c.end-c.began < time.Second {
		j.report(falseUndecided, "nothing waits")
	}
}

// isRunning reports whether the intent's turn or its work was running when the call ended.
func (j *judge) isRunning(i *intent) bool {
	if message := i.message(); message != nil && message.end() != nil && message.end().at > j.call.end {
		return true
	}
	return i.arrivedBy(j.call.end) && slices.Contains(j.call.after.working, strings.TrimPrefix(i.first.text, "/background "))
}

// judgeEsc checks that a turn which the person cancelled did not run on, where nothing stood in the way of a stop.
func (j *judge) judgeEsc(about *intent) {
	const stopWithin = 15 * time.Second
	c := j.call
	if !c.aborted() || c.tool != askTool || about == nil || about.first != c || j.indistinguishable() {
		return
	}
	message := about.message()
	if message == nil || message.reply == nil || message.reply.at < c.end+stopWithin {
		return
	}
	deadline := c.end + stopWithin
	calledAgain := slices.ContainsFunc(j.client.calls, func(later *call) bool {
		return later.began >= c.end && later.began < deadline && (later.text == c.text || later.process != c.process)
	})
	last := j.calls[len(j.calls)-1]
	othersOpen := slices.ContainsFunc(j.logs[j.conversation], func(s *stored) bool {
		isOpen := s.reply == nil || s.reply.at > c.began
		return s.kind == userMessage && s != message && !s.seeded() && s.at < deadline && isOpen
	})
	if !calledAgain && last.began > deadline && !othersOpen && !j.hasBacklog(deadline) && j.client.link.clear(c.began, deadline) {
		j.report(escIgnored, "%v ends at %.3fs", message, message.reply.at.Seconds())
	}
}

// judgeDropped checks that a stop of the bridge's own ended no message of someone else's that it could have seen.
func (j *judge) judgeDropped(p *post) {
	for _, victim := range p.cutOff {
		seenInTime := victim.at < p.looked || victim.at < p.at-window
		if j.intentOf(victim) == nil && seenInTime {
			j.report(droppedBehind, "%v", victim)
		}
	}
}
