package sessions

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"clarkcant/internal/node/timeline"
)

// The kinds of stored message. Those that a result can label are named as it names them.
const (
	userMessage = "user"
	turnReply   = "earlier-reply"
	carriedOn   = "carried-on"
	hostMessage = "host-message"
	// bookkeeping is a receipt or a lone card, which a client need not be shown.
	bookkeeping = "bookkeeping"
)

// stored is one message of the node's log, with what only the test knows about it.
type stored struct {
	id, conversation, kind, text string
	sequence                     int
	at                           time.Duration
	byHost, stopped              bool
	// byModel marks a reply with a closing card. Only that shows that earlier turns are over.
	byModel bool
	// post is the bridge's request that stored a user message.
	post *post
	// answers and reply tie a reply to its user message. One that was steered,
	// left by a voice session or lost in a crash never gets a reply.
	answers, reply *stored
	// into is the message whose turn took this one in.
	into *stored
	// waited is set if that happened only after another turn had ended.
	waited bool
}

// post is a tool call that a bridge sent towards the node.
type post struct {
	client                   *client
	tool, conversation, text string
	// at and closed are when the request began and ended, as the network saw it.
	at, closed time.Duration
	// streamed marks a message that went by the stream route.
	streamed bool
	// looked is when the node last served this bridge a read of the conversation.
	looked time.Duration
	// arrived is false if the network dropped it, and failed is set if its answer did not get back.
	arrived, failed bool
	// turnedBack says that a rate limit refused it.
	turnedBack bool
	// message is what the node stored of it, and hostAnswer what it stored instead.
	message, hostAnswer *stored
	// cutOff holds the messages whose turns it stopped, the running one first.
	cutOff []*stored
}

func (p *post) String() string {
	if p.streamed {
		return fmt.Sprintf("stream %q", p.text)
	}
	return fmt.Sprintf("%s %q", p.tool, p.text)
}

// record is all that happened in a session.
type record struct {
	began time.Time

	mu       sync.Mutex
	messages map[string]*stored
	logs     map[string][]*stored
	posts    []*post
	// arriving is the post that the node is taking in at this instant.
	arriving *post
	events   []event
}

type event struct {
	at           time.Duration
	conversation string
	text         string
}

func (r *record) now() time.Duration { return time.Since(r.began) }

func (r *record) locked(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

// note adds a line to the story that a failure prints.
func (r *record) note(conversation, format string, args ...any) {
	r.locked(func() { r.events = append(r.events, event{r.now(), conversation, fmt.Sprintf(format, args...)}) })
}

// store records a message. It writes the id into each one from Clark's side, so
// that replies to the same words can be told apart wherever they turn up.
func (r *record) store(message *timeline.Message, answers string) {
	first, last := &message.Blocks[0], message.Blocks[len(message.Blocks)-1]
	s := &stored{
		id: message.MessageID, conversation: message.ConversationID, kind: hostMessage, text: first.Content, at: r.now(),
		byModel: last.Subject == "connection",
		byHost:  message.HostWritten != nil, stopped: last.Title == "Stopped on request" || last.Title == "Đã dừng theo yêu cầu",
	}
	r.locked(func() {
		switch s.answers = r.messages[answers]; {
		case message.Role == "user":
			s.kind = userMessage
			if message.Origin == "mcp" {
				s.post, r.arriving.message = r.arriving, s
			}
		case s.answers != nil:
			s.kind, s.answers.reply = turnReply, s
			if s.answers.byHost {
				s.kind = carriedOn
			}
			if s.stopped && r.arriving != nil {
				r.arriving.cutOff = append(r.arriving.cutOff, s.answers)
			}
		case first.Type != "text":
			s.kind = bookkeeping
		case r.arriving != nil && r.arriving.tool == askTool:
			r.arriving.hostAnswer = s
		}
		r.messages[s.id], r.logs[s.conversation] = s, append(r.logs[s.conversation], s)
		s.sequence = len(r.logs[s.conversation])
	})

	switch tag := "{" + s.id + "} "; {
	case s.kind == userMessage || s.kind == bookkeeping:
	case first.Type == "text":
		first.Content = tag + first.Content
	case first.Status == "blocked":
		first.Title, first.Detail = tag+first.Title, tag+first.Detail
	default:
		message.Blocks = slices.Insert(message.Blocks, 0, timeline.Block{Type: "text", Content: tag})
	}
	if s.text != backlogText {
		r.note(s.conversation, "stored %d: %v", s.sequence, s)
	}
}

func (r *record) steer(id, into string) {
	var s *stored
	r.locked(func() {
		s = r.messages[id]
		s.into, s.waited = r.messages[into], s.at < r.now()
	})
	r.note(s.conversation, "%s is steered into %s", id, into)
}

var tags = regexp.MustCompile(`\{(msg_\d+)\}`)

// quoted returns the messages whose text is in text.
func (r *record) quoted(text string) []*stored {
	var found []*stored
	for _, match := range tags.FindAllStringSubmatch(text, -1) {
		if s := r.messages[match[1]]; !slices.Contains(found, s) {
			found = append(found, s)
		}
	}
	return found
}

// end returns the reply that ended a user message's turn, or the turn that took it in. It may be nil.
func (s *stored) end() *stored {
	if s == nil {
		return nil
	}
	return cmp.Or(s.into, s).reply
}

// steeredUnseen reports whether the message was steered in, the answer that said so was lost, and the log
// cannot show it: it had waited first, or the turn was stopped. It then looks like one whose own turn is running.
func (s *stored) steeredUnseen() bool {
	return s != nil && s.into != nil && s.post.failed && (s.waited || s.end() != nil && s.end().stopped)
}

// overtaken reports whether a later message had its model's reply by that time, while this one's turn went on with a
// fallback model. Only a request that is still open can then show that it runs.
func (r *record) overtaken(s *stored, at time.Duration) bool {
	return s != nil && strings.Contains(s.text, "fallback") && slices.ContainsFunc(r.logs[s.conversation][s.sequence:], func(later *stored) bool {
		return later.reply != nil && later.reply.byModel && later.reply.at <= at && (s.reply == nil || later.reply.sequence < s.reply.sequence)
	})
}

// seeded reports whether the message is history from before the session, whose writer is unknown.
func (s *stored) seeded() bool { return s.at == 0 }

func (s *stored) String() string {
	switch {
	case s.answers != nil:
		return fmt.Sprintf("%s (reply to %v, stopped=%t)", s.id, s.answers, s.stopped)
	case s.post != nil:
		return fmt.Sprintf("%s (%s's %q)", s.id, s.post.client.name, s.text)
	}
	return fmt.Sprintf("%s (%s %.30q)", s.id, s.kind, s.text)
}

// story returns the last events in a conversation up to a time.
func (r *record) story(conversation string, until time.Duration) string {
	var lines []string
	for _, e := range r.events {
		if e.at <= until && cmp.Or(e.conversation, conversation) == conversation {
			lines = append(lines, fmt.Sprintf("%9.3fs %s", e.at.Seconds(), e.text))
		}
	}
	return strings.Join(lines[max(0, len(lines)-*storyLines):], "\n")
}
