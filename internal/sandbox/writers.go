package sandbox

import (
	"cmp"

	"clarkcant/internal/node/timeline"
)

// The methods here let a test play a conversation's other writers. None waits for
// Clark. An unknown conversation is a mistake in the test, so they panic on it.

// PersonSays sends a message as the app does. It waits behind a running turn, or
// is steered into one that is the person's own.
func (n *Node) PersonSays(conversationID, text string) {
	n.mustAccept(conversationID, incoming{text: text, origin: "person"})
}

// PersonHangsUp closes a voice session in mid-sentence. Its last words are stored, and never answered.
func (n *Node) PersonHangsUp(conversationID, words string) {
	c := n.mustFind(conversationID)
	n.mu.Lock()
	defer n.mu.Unlock()
	n.storeUserLocked(c, incoming{text: words, origin: "person", surface: timeline.Voice})
}

// PersonInterrupts sends a message by the plain route, which stops a running turn.
func (n *Node) PersonInterrupts(conversationID, text string) {
	n.mustAccept(conversationID, incoming{text: text, origin: "person", interrupts: true})
}

// PersonStops presses the app's stop button, and reports whether a turn was running.
func (n *Node) PersonStops(conversationID string) bool {
	return n.stopReply(n.mustFind(conversationID)).Stopped
}

// PersonApproves grants the conversation's oldest pending approval, a command's or a
// task's, and reports whether there was one. When the command has ended, the node stores
// a receipt, then the host-written user message "Approved: DESCRIPTION", then Clark's reply.
//
// then may be empty. It may start with "runs DURATION" and "refused", which replace those of
// the "approval" script. The rest scripts Clark's reply, as "slow 5s" does.
func (n *Node) PersonApproves(conversationID, then string) bool {
	grant, carryOn := readGrant(then)
	return n.decideOldest(conversationID, func(a *approval) {
		a.grant = cmp.Or(grant, a.grant)
		n.grantLocked(a, readScript(carryOn))
	})
}

// PersonDenies is like PersonApproves, but only the receipt is stored, at once. A task fails.
func (n *Node) PersonDenies(conversationID string) bool {
	return n.decideOldest(conversationID, n.denyLocked)
}

// PersonOpensTerminal lists an idle shell as running work, and returns its work id.
// With an empty conversationID it belongs to no conversation.
func (n *Node) PersonOpensTerminal(conversationID string) string {
	var c *conversation
	if conversationID != "" {
		c = n.mustFind(conversationID)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.openTerminalLocked(c).id
}

// PersonCancels stops a piece of work or closes a terminal, and reports whether it was still active.
func (n *Node) PersonCancels(workID string) bool {
	cancelled, err := n.cancelWork(workID)
	return err == nil && cancelled.Outcome != "already-ended"
}

// PersonDismissesNotices dismisses every notice in the inbox.
func (n *Node) PersonDismissesNotices() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, t := range n.notices {
		if t.dismissed.IsZero() {
			t.dismissed = n.now()
		}
	}
}

// PeerNotifies leaves a notice that comes from the node PeerNodeID.
func (n *Node) PeerNotifies(title, body string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.notifyFromPeerLocked(title, body)
}

// HostSays stores a message as the host does for a background result, even mid-turn.
func (n *Node) HostSays(conversationID, text string) {
	c := n.mustFind(conversationID)
	n.mu.Lock()
	defer n.mu.Unlock()
	n.storeHostLocked(c, textBlock(text))
}

// Running returns the text of the message that Clark is answering, or "". No
// route of the node tells this.
func (n *Node) Running(conversationID string) string {
	c := n.mustFind(conversationID)
	n.mu.Lock()
	defer n.mu.Unlock()
	if t := c.runningTurn(); t != nil {
		return t.message.text
	}
	return ""
}

// Working returns the whole text of each request or command that runs or is queued
// in the conversation, oldest first. Terminals and parked tasks are not counted.
func (n *Node) Working(conversationID string) []string {
	c := n.mustFind(conversationID)
	n.mu.Lock()
	defer n.mu.Unlock()
	var texts []string
	for _, j := range n.jobs {
		idle := j.kind == terminalJob || j.parked()
		if j.conversation == c && j.active() && !idle {
			texts = append(texts, j.text)
		}
	}
	return texts
}

func (n *Node) decideOldest(conversationID string, decideLocked func(*approval)) bool {
	c := n.mustFind(conversationID)
	n.mu.Lock()
	defer n.mu.Unlock()
	a := n.oldestPendingLocked(c)
	if a == nil {
		return false
	}
	decideLocked(a)
	return true
}

func (n *Node) mustAccept(conversationID string, message incoming) {
	if _, err := n.accept(n.mustFind(conversationID), message); err != nil {
		panic(err)
	}
}

func (n *Node) mustFind(conversationID string) *conversation {
	c, err := n.conversation(conversationID)
	if err != nil {
		panic(err)
	}
	return c
}
