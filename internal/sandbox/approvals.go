package sandbox

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"clarkcant/internal/node/timeline"
)

// approval is a command, or a task's next step, that waits for the person. No route can decide it.
type approval struct {
	waitingItem
	decided bool
	// grant says what follows when a command is approved.
	grant grantScript
	// task is nil for a command.
	task *job
}

func (n *Node) pending(a *approval) bool {
	if a.task != nil && !a.task.active() {
		return false
	}
	return !a.decided && a.ExpiresAt > instant(n.now())
}

// addApprovalLocked puts an approval in the inbox. Unless givenAfter is zero, a
// pretend person gives it after that time.
func (n *Node) addApprovalLocked(c *conversation, a *approval, givenAfter time.Duration) {
	a.ApprovalID = n.newIDLocked("approval")
	a.ConversationID = c.ID
	a.OperationDigest = digest(a.Description)
	a.RequestedAt = instant(n.now())
	a.ExpiresAt = instant(n.now().Add(waitingLife))
	n.approvals = append(n.approvals, a)
	if givenAfter == 0 {
		return
	}
	n.afterLocked(givenAfter, func() {
		if n.pending(a) {
			n.grantLocked(a, readScript(a.Description))
		}
	})
}

// requestCommandLocked asks to run a command, and returns the card. Only the card's payload has the command.
func (n *Node) requestCommandLocked(c *conversation, t *turn) block {
	description := cmp.Or(t.script.rest, commandLabel)
	a := &approval{
		waitingItem: waitingItem{Kind: "command-approval", Description: description, Command: approvedCommand},
		grant:       t.script.grant,
	}
	n.addApprovalLocked(c, a, t.script.later)
	return block{
		Type: timeline.ApprovalCard, ApprovalID: a.ApprovalID, OperationDescription: description,
		OperationDigest: a.OperationDigest, Decision: "pending", ExpiresAt: a.ExpiresAt,
		Payload:        fmt.Sprintf(`{"command":%q,"cwd":%q}`, approvedCommand, commandFolder),
		EffectCategory: "destructive", Origin: t.message.origin,
	}
}

// requestStepLocked makes a task wait for approval. The note that it stores names the task and is not its result.
func (n *Node) requestStepLocked(task *job) {
	a := &approval{
		waitingItem: waitingItem{Kind: "task-approval", TaskID: task.id, Description: "Let the task go on", EffectCategory: "external-write"},
		task:        task,
	}
	n.addApprovalLocked(task.conversation, a, task.script.approvedAfter)
	n.storeHostLocked(task.conversation, textBlock("Task "+task.id+" is waiting for approval."))
	n.afterLocked(waitingLife, func() {
		if !a.decided && task.active() {
			n.endJobLocked(task, jobFailed, "Nobody approved it in time.")
		}
	})
}

// oldestPendingLocked returns nil if nothing in the conversation waits for approval.
func (n *Node) oldestPendingLocked(c *conversation) *approval {
	i := slices.IndexFunc(n.approvals, func(a *approval) bool { return a.ConversationID == c.ID && n.pending(a) })
	if i < 0 {
		return nil
	}
	return n.approvals[i]
}

// denyLocked stores the receipt at once; the card is never edited.
func (n *Node) denyLocked(a *approval) {
	a.decided = true
	if a.task != nil {
		n.endJobLocked(a.task, jobFailed, "The person did not approve it.")
		return
	}
	n.storeHostLocked(n.conversations[a.ConversationID], a.receipt("denied", "done", ""))
}

// grantLocked takes the approval out of the inbox at once. A command's receipt is
// stored only when the command has ended, and carryOn then scripts Clark's reply.
func (n *Node) grantLocked(a *approval, carryOn script) {
	a.decided = true
	if a.task != nil {
		n.afterJobLocked(a.task, a.task.script.afterApproval, func() { n.finishJobLocked(a.task) })
		return
	}
	command := n.addJobLocked(n.conversations[a.ConversationID], commandJob, approvedCommand)
	command.state = jobRunning
	command.approval = a
	command.carryOn = carryOn
	if a.grant.runs == 0 {
		n.endJobLocked(command, jobDone, "")
		return
	}
	n.afterJobLocked(command, a.grant.runs, func() { n.endJobLocked(command, jobDone, "") })
}

// reportCommandLocked stores an ended command's receipt and a message in the person's
// place, and has Clark carry on. A command that the node refused leaves nothing.
func (n *Node) reportCommandLocked(command *job) {
	a := command.approval
	if a.grant.refused {
		return
	}
	activity := a.receipt("granted", "done", "removed 12 files")
	if command.state == jobStopped {
		activity = a.receipt("granted", "failed", "the command was stopped")
	}
	receipt := n.storeHostLocked(command.conversation, activity, evidenceFor(activity))
	message := incoming{text: "Approved: " + a.Description, origin: "person", byHost: true, stamp: receipt.CreatedAt}
	n.startTurnLocked(command.conversation, message, command.carryOn)
}

func (a *approval) receipt(decision, status, output string) block {
	activity := commandActivity(a.Command, status, output)
	activity.ToolCallID = a.ApprovalID
	activity.Label = a.Description + " (" + decision + ")"
	activity.Args.ApprovalID = a.ApprovalID
	activity.Args.Decision = decision
	return activity
}
