package conversation

import (
	"slices"
	"strings"
	"time"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
)

// Kind is what a stored message is.
type Kind int

const (
	// Said is a message that someone wrote to Clark.
	Said Kind = iota
	// Continuation is a user message that the host wrote to make Clark carry on.
	Continuation
	// Reply answers a Said.
	Reply
	// CarriedOn answers a Continuation.
	CarriedOn
	// FromHost is a background result, a receipt or the like. It never ends a turn.
	FromHost
)

// Entry is a stored message and its meaning.
type Entry struct {
	Position int
	Kind     Kind
	Message  timeline.Message
	// Raw is the message as the node wrote it. Only Follow sets it, and it is valid until the next Entry.
	Raw []byte
	// Prompt is the user message that this is or answers. It is nil for the host's,
	// and for a reply whose message lies before what was read.
	Prompt *Prompt
	// Inferred says that the reply is tied to Prompt only by order.
	Inferred bool
}

// Prompt is a user message, which starts a turn.
type Prompt struct {
	Position int
	// Quote is the start of its text.
	Quote string
	At    time.Time

	byHost bool
	// open says that its turn is running, as far as the log tells.
	open bool
	// sameOrigin says that it came by our route, and ours that it is our own.
	sameOrigin, ours bool
}

const (
	// abandonedAfter is the age at which a message without a reply no longer counts as
	// running. One that was steered into another turn, or lost in a crash, never gets one.
	abandonedAfter = 30 * time.Minute
	// keptPrompts is how many user messages back a reply is still recognised.
	keptPrompts = 64
	quoteLength = 200
)

func (p *Prompt) runningAt(now time.Time) bool {
	return p.open && (p.At.IsZero() || now.Sub(p.At) < abandonedAfter)
}

// prompts are the latest user messages of a log, oldest first. They are all
// that the meaning of its next message depends on.
type prompts []*Prompt

// Interpret says what each message of a stretch of log is. The stretch begins after start.
func Interpret(messages []timeline.Message, start int) []Entry {
	var earlier prompts
	entries := make([]Entry, len(messages))
	for i, message := range messages {
		entries[i] = earlier.interpret(message, start+i+1)
	}
	return entries
}

func (ps *prompts) interpret(message timeline.Message, position int) Entry {
	entry := Entry{Position: position, Kind: FromHost, Message: message}
	at, _ := time.Parse(time.RFC3339, message.CreatedAt)
	if message.Role == timeline.User {
		entry.Kind = Said
		if message.ByHost() {
			entry.Kind = Continuation
		}
		entry.Prompt = &Prompt{Position: position, Quote: quote(words(message)), At: at, byHost: message.ByHost(), open: true}
		ps.add(entry.Prompt)
		return entry
	}
	if loneQuestion(message) != "" {
		return entry
	}

	// The node gives a reply the time of the message that it answers.
	entry.Prompt = ps.stamped(at)
	switch {
	case entry.Prompt == nil && !message.EndsTurn():
		return entry
	case entry.Prompt == nil:
		entry.Prompt = ps.first(func(p *Prompt) bool { return p.runningAt(at) && !p.At.After(at) })
		entry.Inferred = entry.Prompt != nil
	}
	entry.Kind = Reply
	if answered := entry.Prompt; answered != nil {
		if answered.open = false; answered.byHost {
			entry.Kind = CarriedOn
		}
		// Turns end in order, so an earlier message will get no reply now.
		if message.EndsTurn() {
			ps.settle(answered.Position)
		}
	}
	return entry
}

func (ps *prompts) add(p *Prompt) { *ps = append((*ps)[max(0, len(*ps)-keptPrompts+1):], p) }

// stamped prefers an open message, since two can share a millisecond.
func (ps prompts) stamped(at time.Time) (found *Prompt) {
	for _, p := range ps {
		if !at.IsZero() && p.At.Equal(at) {
			if found = p; p.open {
				break
			}
		}
	}
	return found
}

func (ps prompts) first(matches func(*Prompt) bool) *Prompt {
	if i := slices.IndexFunc(ps, matches); i >= 0 {
		return ps[i]
	}
	return nil
}

// settle ends the turns of the messages up to a position.
func (ps prompts) settle(position int) {
	for _, p := range ps {
		p.open = p.open && p.Position > position
	}
}

// loneQuestion returns the question's id if the message is only a question card.
// Some nodes store the card like that in mid-turn, and then again in the reply.
func loneQuestion(message timeline.Message) string {
	if len(message.Blocks) == 1 && message.Blocks[0].Type == timeline.QuestionCard {
		return message.Blocks[0].QuestionID
	}
	return ""
}

// words returns what was typed, without attachments and references.
func words(message timeline.Message) string {
	var texts []string
	for _, block := range message.Blocks {
		if block.Type == timeline.TextBlock {
			texts = append(texts, block.Content)
		}
	}
	return tools.Trim(strings.Join(texts, "\n"))
}

// quote copies, so that the whole text can be freed.
func quote(text string) string { return strings.Clone(tools.Cut(text, quoteLength)) }
