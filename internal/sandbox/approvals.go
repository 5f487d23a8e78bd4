package sandbox

import (
	"crypto/sha256"
	"fmt"
	"time"

	"clarkcant/internal/node/timeline"
)

type approval struct {
	waitingItem
	decided bool
}

func (a *approval) pending() bool { return !a.decided && a.ExpiresAt > instant(time.Now()) }

// requestApprovalLocked asks for an approval, which no route can give, and returns its card.
// Unless givenAfter is zero, a pretend person gives it after that time.
func (n *Node) requestApprovalLocked(c *conversation, description string, givenAfter time.Duration) timeline.Block {
	a := &approval{waitingItem: waitingItem{
		Kind: "command-approval", ConversationID: c.ID,
		RequestedAt: instant(time.Now()), ExpiresAt: instant(time.Now().Add(waitingLife)),
		ApprovalID: n.newIDLocked("approval"), Description: description,
		OperationDigest: fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(description))),
	}}
	n.approvals = append(n.approvals, a)
	if givenAfter > 0 {
		n.approveLaterLocked(a, givenAfter)
	}
	return timeline.Block{
		Type: timeline.ApprovalCard, ApprovalID: a.ApprovalID, OperationDescription: description,
		OperationDigest: a.OperationDigest, Decision: "pending", ExpiresAt: a.ExpiresAt,
	}
}

func (n *Node) approveLaterLocked(a *approval, delay time.Duration) {
	life := n.life
	n.work.Go(func() {
		pause(life, delay)
		n.mu.Lock()
		defer n.mu.Unlock()
		if life.Err() == nil && a.pending() {
			n.approveLocked(a, readScript(a.Description))
		}
	})
}

// decideLocked stores the receipt of a decision; the card is never edited.
func (n *Node) decideLocked(a *approval, decision string) timeline.Message {
	a.decided = true
	return n.storeHostLocked(n.conversations[a.ConversationID], timeline.Block{
		Type: timeline.ToolActivity, ToolCallID: a.ApprovalID, Name: "run_command", Label: a.Description + " (" + decision + ")",
		Status: "done", Args: timeline.ToolArgs{ApprovalID: a.ApprovalID, Decision: decision},
	})
}

// approveLocked stores the receipt and a message in the person's place, and has Clark carry on.
func (n *Node) approveLocked(a *approval, carryOn script) {
	receipt := n.decideLocked(a, "granted")
	message := incoming{text: "Approved: " + a.Description, origin: "person", byHost: true, stamp: receipt.CreatedAt}
	n.startTurnLocked(n.conversations[a.ConversationID], message, carryOn)
}
