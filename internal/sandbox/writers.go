package sandbox

import (
	"slices"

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

// PersonApproves grants the conversation's oldest pending approval, and reports
// whether there was one. The node stores a receipt, then the host-written user
// message "Approved: DESCRIPTION", then Clark's reply to it. carryOn scripts that
// reply, as "slow 5s" does, and may be empty.
func (n *Node) PersonApproves(conversationID, carryOn string) bool {
	return n.decideOldest(conversationID, func(a *approval) { n.approveLocked(a, readScript(carryOn)) })
}

// PersonDenies is like PersonApproves, but only the receipt is stored.
func (n *Node) PersonDenies(conversationID string) bool {
	return n.decideOldest(conversationID, func(a *approval) { n.decideLocked(a, "denied") })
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

func (n *Node) decideOldest(conversationID string, decide func(*approval)) bool {
	c := n.mustFind(conversationID)
	n.mu.Lock()
	defer n.mu.Unlock()
	i := slices.IndexFunc(n.approvals, func(a *approval) bool { return a.ConversationID == c.ID && a.pending() })
	if i >= 0 {
		decide(n.approvals[i])
	}
	return i >= 0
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
