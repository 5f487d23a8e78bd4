package sandbox

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
)

const maxListed = 50

// address names a conversation. It never changes, so it is read without the lock.
type address struct {
	ID         string `json:"conversationId"`
	HomeNodeID string `json:"homeNodeId"`
}

type summary struct {
	address
	Title     string `json:"title,omitempty"`
	CreatedAt string `json:"createdAt"`
	UpdatedAt string `json:"updatedAt"`
}

type conversation struct {
	summary
	// messages[i] has sequence i+1.
	messages []storedMessage
	// turns holds the running turn, then those that wait for it.
	turns []*turn
	// uncertainTasks have ended, and stay active because only the person can settle them.
	uncertainTasks []string
	// updateOrder orders updates that fall in the same millisecond.
	updateOrder int
	// lastStamp is the newest message time given out, in Unix milliseconds.
	lastStamp int64
}

func conversationID(created time.Time) string {
	return "conv_" + nodeID[len("node_"):][:8] + "_" + strconv.FormatInt(created.UnixMilli(), 36)
}

// createConversation fails when another creation began in the same millisecond,
// as on the real node, whose ids are made from the time. It takes a millisecond,
// so creations made one after another never collide.
func (n *Node) createConversation(title string) (*conversation, error) {
	defer time.Sleep(time.Millisecond)
	n.mu.Lock()
	defer n.mu.Unlock()
	now := n.now()
	if n.lastCreation.UnixMilli() == now.UnixMilli() {
		return nil, errors.New("two conversations created in the same millisecond have the same id")
	}
	n.lastCreation = now
	return n.openLocked(title), nil
}

// openLocked adds a conversation under the first free id.
func (n *Node) openLocked(title string) *conversation {
	now := n.now()
	idTime := now
	for n.conversations[conversationID(idTime)] != nil {
		idTime = idTime.Add(time.Millisecond)
	}
	id := conversationID(idTime)
	c := &conversation{summary: summary{address: address{id, nodeID}, Title: tools.Cut(title, tools.MaxTitle), CreatedAt: instant(now)}}
	n.conversations[id] = c
	c.updateOrder = n.nextUpdateLocked()
	c.UpdatedAt = c.CreatedAt
	return c
}

// nextUpdateLocked numbers the creations and the turns' starts, in order.
func (n *Node) nextUpdateLocked() int {
	n.updates++
	return n.updates
}

func (n *Node) conversation(id string) (*conversation, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if c := n.conversations[id]; c != nil {
		return c, nil
	}
	return nil, notFound("conversation")
}

type conversationList struct {
	Conversations []summary `json:"conversations"`
}

func (n *Node) listConversations() conversationList {
	n.mu.Lock()
	defer n.mu.Unlock()
	newestFirst := slices.SortedFunc(maps.Values(n.conversations), func(a, b *conversation) int {
		return cmp.Compare(b.updateOrder, a.updateOrder)
	})
	list := conversationList{[]summary{}}
	for _, c := range newestFirst[:min(len(newestFirst), maxListed)] {
		list.Conversations = append(list.Conversations, c.summary)
	}
	return list
}

// nextStamp returns the time for a new message. Each is at least a millisecond
// after the last, since requests take no time on a fake clock.
func (c *conversation) nextStamp(now time.Time) string {
	c.lastStamp = max(c.lastStamp+1, now.UnixMilli())
	return instant(time.UnixMilli(c.lastStamp))
}

// storeLocked completes a message, appends it and returns it.
func (n *Node) storeLocked(c *conversation, message storedMessage) storedMessage {
	return n.storeReplyLocked(c, message, "")
}

// storeReplyLocked stores a message that answers the user's message with that id.
func (n *Node) storeReplyLocked(c *conversation, message storedMessage, answers string) storedMessage {
	message.MessageID = n.newIDLocked("msg")
	message.ConversationID = c.ID
	message.AuthorNodeID = nodeID
	message.Delivery = "accepted"
	if message.CreatedAt == "" {
		message.CreatedAt = c.nextStamp(n.now())
	}
	if n.options.BeforeStore != nil {
		message = message.edited(func(m *timeline.Message) { n.options.BeforeStore(m, answers) })
	}
	c.messages = append(c.messages, message)
	return message
}

// storeHostLocked stores a message from Clark's side that answers no user message.
func (n *Node) storeHostLocked(c *conversation, blocks ...block) storedMessage {
	return n.storeLocked(c, storedMessage{Role: timeline.Assistant, Blocks: blocks})
}
