// Package sandbox is a practice ClarkCant node. It speaks the real node's HTTP
// and MCP, keeps everything in memory, and has a scripted Clark (see script.go).
//
// It takes its time from the time package alone, so it also runs inside
// testing/synctest.
package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"clarkcant/internal/node/timeline"
)

// Options configure a node. The zero value is a current node with a random token.
type Options struct {
	Token string
	// Older imitates an earlier node: its timeline has no window and knows only
	// "after", and read_conversation gives the oldest page with an event cursor.
	// It also lacks the routes that are outside the node's stable API.
	Older bool
	// NoQueue imitates a node too old to queue: a message streamed during a turn
	// ends both turns. Such a node is also Older.
	NoQueue bool
	// NoModel imitates a node with no model, which parks every message as a task.
	NoModel bool
	// ClockSkew is how far the node's clock is ahead of ours; it may be negative.
	ClockSkew time.Duration
	// English words a stopped reply's card in English. A node's default is Vietnamese.
	English bool
	// DoubleCards stores each question's card twice, alone and in the reply, as some nodes do.
	DoubleCards bool
	// RestampReplies gives a reply the time when it was stored, instead of the
	// time of the message that it answers. The node does not promise the latter.
	RestampReplies bool
	// SteerWaiting steers a waiting message into the turn before it, when that starts
	// and has the same origin. The node may do this; otherwise each gets its own turn.
	SteerWaiting bool
	// StopWaitingFirst stores, on a stop, the waiting messages' cards before the running turn's.
	StopWaitingFirst bool
	// AttachmentQuota is how many bytes of attachments are kept; zero is the node's 1 GiB.
	AttachmentQuota int
	// BeforeStore lets a test see and edit each message. For a turn's reply, answers
	// is the id of the user's message. It must not call the node.
	BeforeStore func(message *timeline.Message, answers string)
	// OnSteer tells a test that a stored message was steered into the turn of another. It must not call the node.
	OnSteer func(messageID, intoMessageID string)
}

// Node is the practice node, an http.Handler.
type Node struct {
	options Options
	started time.Time

	// work counts the goroutines of turns and deferred results.
	work sync.WaitGroup

	// mu guards the fields below and all that they point to. Nothing waits while
	// holding it. Methods named ...Locked need it held.
	mu sync.Mutex
	// life ends, with errGone, when the node restarts or closes.
	life          context.Context
	end           context.CancelCauseFunc
	closed        bool
	serials       map[string]int
	updates       int
	lastCreation  time.Time
	conversations map[string]*conversation
	jobs          []*job
	questions     []*question
	approvals     []*approval
	notices       []*notice
	skipped       []skippedVersion
	attachments   map[string]*attachment
	attachedBytes int
	// unindexed holds the ids of the replies that a search does not find.
	unindexed map[string]bool
}

const tokenPrefix = "sandbox_"

// IsToken reports whether a sandbox made the token, even one that has since stopped.
func IsToken(token string) bool { return strings.HasPrefix(token, tokenPrefix) }

// errGone ends the work and the requests that a restart or Close cut off.
var errGone = errors.New("the node stopped")

// New returns a node with no conversations and a few notices to practise on.
func New(options Options) *Node {
	secret := make([]byte, 32)
	rand.Read(secret)
	options.Token = cmp.Or(options.Token, tokenPrefix+hex.EncodeToString(secret))
	options.Older = options.Older || options.NoQueue
	n := &Node{
		options:       options,
		serials:       map[string]int{},
		conversations: map[string]*conversation{},
		attachments:   map[string]*attachment{},
		unindexed:     map[string]bool{},
	}
	n.started = n.now()
	n.notices = practiceNotices(n.started)
	n.life, n.end = context.WithCancelCause(context.Background())
	return n
}

// Token returns the bearer token that the node accepts.
func (n *Node) Token() string { return n.options.Token }

// Restart acts as a crash and a new boot: running work stores no reply, the
// requests that wait for it lose their connections, and what is stored stays.
func (n *Node) Restart() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.end(errGone)
	n.jobs = nil
	n.approvals = slices.DeleteFunc(n.approvals, func(a *approval) bool { return a.task != nil })
	for _, c := range n.conversations {
		c.turns = nil
	}
	if !n.closed {
		n.life, n.end = context.WithCancelCause(context.Background())
	}
}

// Close drops all running work and returns once its goroutines have ended.
func (n *Node) Close() {
	n.mu.Lock()
	n.closed = true
	n.mu.Unlock()
	n.Restart()
	n.work.Wait()
}

// Seed adds a conversation and returns its id. Its messages read "message 1",
// "message 2" and so on; the odd ones are the user's and the even ones Clark's.
// They are an hour old. An odd number leaves a last message with no reply, as a crash does.
func (n *Node) Seed(title string, messages int) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	c := n.openLocked(title)
	last := n.now().Add(-time.Hour)
	for i := range messages {
		// A message and its reply share a time, a millisecond before that of the next pair.
		pairsLeft := messages/2 - i/2
		stamp := instant(last.Add(-time.Duration(pairsLeft) * time.Millisecond))
		role := [...]string{timeline.User, timeline.Assistant}[i%2]
		n.storeLocked(c, storedMessage{Role: role, CreatedAt: stamp, Blocks: []block{textBlock(fmt.Sprint("message ", i+1))}})
	}
	return c.ID
}

// ConversationIDs returns the id of every conversation, oldest first.
func (n *Node) ConversationIDs() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	var ids []string
	for id := range n.conversations {
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return ids
}

// Messages returns all that a conversation has stored, or nil for an unknown id.
func (n *Node) Messages(conversationID string) []timeline.Message {
	n.mu.Lock()
	defer n.mu.Unlock()
	if c := n.conversations[conversationID]; c != nil {
		return convert[[]timeline.Message](c.messages)
	}
	return nil
}

// newIDLocked numbers each kind of thing from 1.
func (n *Node) newIDLocked(kind string) string {
	n.serials[kind]++
	return fmt.Sprintf("%s_%d", kind, n.serials[kind])
}

// now reads the node's clock.
func (n *Node) now() time.Time { return time.Now().Add(n.options.ClockSkew) }

// afterLocked runs a step under the lock once the delay has passed, unless the node restarts first.
func (n *Node) afterLocked(delay time.Duration, stepLocked func()) {
	if n.closed {
		return
	}
	life := n.life
	n.work.Go(func() {
		pause(life, delay)
		n.mu.Lock()
		defer n.mu.Unlock()
		if life.Err() == nil {
			stepLocked()
		}
	})
}

// instant writes a time as the node does.
func instant(t time.Time) string {
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}
