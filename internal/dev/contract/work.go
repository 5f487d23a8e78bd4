package main

import (
	"slices"
	"time"
)

// The checks here are about work that goes on outside a turn.

type work struct{ WorkID, Kind, State string }

// work returns the conversation's newest work of that kind, finished or not.
func (t *trial) work(kind string) (work, bool) {
	var list struct{ Work []work }
	t.get("/work?includeFinished=1&conversationId="+t.conversation(), &list)
	i := slices.IndexFunc(list.Work, func(w work) bool { return w.Kind == kind })
	if i < 0 {
		return work{}, false
	}
	return list.Work[i], true
}

func (w work) active() bool { return w.State == "queued" || w.State == "running" }

type inbox struct {
	Waiting []waitingItem
	Notices []notice
}

type waitingItem struct{ ApprovalID string }

type notice struct {
	Body, Severity string
	Subject        struct{ WorkID string }
}

func (t *trial) inbox() (box inbox) {
	t.get("/inbox", &box)
	return box
}

func checkBackground(t *trial) {
	answer := t.reply(t.send("", "/background "+shortPrompt))
	job, listed := t.work("background")
	if !listed {
		t.failf("no background work is listed, and the host said %q", answer.text())
	}

	told := t.awaitNotice(job)
	// The log is read after the inbox, so a result that it lacks comes later than the notice.
	stored := t.log()
	if told.Severity == "error" || told.Body == "" {
		t.skipf("the work failed, or had no result: %q", told.Body)
	}
	if stored[len(stored)-1].MessageID == answer.MessageID {
		t.failf("the notice has come, and the conversation holds only %v", stored)
	}
}

// awaitNotice returns the notice that names the work, as soon as there is one.
func (t *trial) awaitNotice(job work) notice {
	lastActive := time.Now()
	var notices []notice
	namesJob := func(n notice) bool { return n.Subject.WorkID == job.WorkID }
	came := t.poll(checkLimit/2, func() bool {
		if now, _ := t.work(job.Kind); now.active() {
			lastActive = time.Now()
		}
		if time.Since(lastActive) > settleTime {
			t.failf("the work has ended, and no notice has its workId")
		}
		notices = t.inbox().Notices
		return slices.ContainsFunc(notices, namesJob)
	})
	if !came {
		t.post("/work/"+job.WorkID+"/cancel", object{}, new(struct{}))
		t.skipf("the model was still working after %v", checkLimit/2)
	}
	return notices[slices.IndexFunc(notices, namesJob)]
}

// checkApproval waits for the person. It never decides the approval itself.
func checkApproval(t *trial) {
	t.printf("      Clark will ask to run a command. Do not approve it until you are told to.\n")
	prompt := scripted("approval 3s runs 6s", "Use run_command once, for a command that sleeps for ten seconds and then deletes",
		"the file clarkcant-contract-check.tmp if it exists. When it has run, reply with one word.")
	card, asked := t.modelReply(t.send("mcp", prompt)).block(func(b block) bool { return b.Type == "approval-card" })
	if !asked {
		t.skipf("the model asked for no approval; the node's policy may let the command run without one")
	}
	if !t.waitsForPerson(card) {
		t.failf("the inbox does not list the undecided approval")
	}
	t.printf("      Now open \"Contract check: %s\" in the ClarkCant app. Read the command, and approve it if it is harmless.\n", t.name)
	t.awaitDecision(card)
	receipt := t.awaitReceipt(card)

	var later log
	continued := t.poll(settleTime, func() bool {
		later = t.log()[receipt:]
		return later.index(func(m message) bool { return m.isUser() && m.HostWritten != nil }) >= 0
	})
	if !continued {
		t.failf("no host-written user message follows the receipt: %v", later)
	}
	t.awaitReply(receipt)
}

func (t *trial) waitsForPerson(card block) bool {
	return slices.Contains(t.inbox().Waiting, waitingItem{card.ApprovalID})
}

func (t *trial) commandRuns() bool {
	command, _ := t.work("command")
	return command.active()
}

// awaitDecision returns when the approval has left the inbox.
func (t *trial) awaitDecision(card block) {
	const patience = 4 * time.Minute
	decided := t.poll(patience, func() bool {
		// The work is read first, so a click between the two reads cannot look like a fault.
		running := t.commandRuns()
		waiting := t.waitsForPerson(card)
		if running && waiting {
			t.failf("the command runs, and the inbox still lists its approval")
		}
		return !waiting
	})
	if !decided {
		t.skipf("nobody approved the command in %v", patience)
	}
}

// awaitReceipt returns the receipt's place in the log.
func (t *trial) awaitReceipt(card block) (place int) {
	decidedAt := time.Now()
	wasListed := false
	came := t.poll(time.Minute, func() bool {
		wasListed = wasListed || t.commandRuns()
		place = t.log().index(func(m message) bool {
			return m.has(func(b block) bool { return b.Args.ApprovalID == card.ApprovalID })
		})
		return place >= 0
	})
	switch took := time.Since(decidedAt); {
	case wasListed && !came && t.commandRuns():
		t.skipf("the command was still running after a minute")
	case wasListed && !came:
		t.failf("the command has ended, and no receipt names its approval")
	case wasListed:
	case !came:
		t.skipf("the node did not run the command")
	case took < margin:
		t.skipf("the approval was denied, or its command ended at once")
	default:
		t.failf("the receipt took %v, and meanwhile no command was listed as work", took.Round(time.Second))
	}
	return place
}
