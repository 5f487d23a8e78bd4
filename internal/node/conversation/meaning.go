package conversation

import (
	"hash/maphash"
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

// Entry is what a stored message means. It does not hold the message's text.
type Entry struct {
	Position int
	Kind     Kind
	At       time.Time
	// Origin and Quote belong to a user message, and its replies repeat them.
	// Quote is the start of its words.
	Origin, Quote string
	words         fingerprint
	// alwaysWaits marks a user message that the node never steers: one that is not bare, typed text.
	alwaysWaits bool

	// Answers is the position of the message that a reply answers, or 0 if that was not read.
	Answers int
	// Inferred says that the reply is tied to that message only by their order.
	Inferred bool
	// EndsTurn says that the reply closes a model's turn.
	EndsTurn bool
	// Caveat is what its closing card warns of, if anything.
	Caveat  string
	outcome outcome

	// answeredQuestion is the question whose answer the host records here.
	answeredQuestion string
}

// Stored is a message with its meaning.
type Stored struct {
	Entry
	Message timeline.Message
	// Raw is the message as the node wrote it.
	Raw []byte
}

// IsRecord reports whether the message is the host's record of what became of a question or an approval.
func (s Stored) IsRecord() bool {
	return s.Kind == FromHost && slices.ContainsFunc(s.Message.Blocks, func(block timeline.Block) bool {
		return block.Args.ApprovalID != "" || block.Args.QuestionID != ""
	})
}

// interpret says what the log's next message is.
func (l *Log) interpret(message timeline.Message, position int) Entry {
	entry := Entry{Position: position, At: Instant(message.CreatedAt)}
	if message.Role == timeline.User {
		return l.asPrompt(entry, message)
	}
	// The node gives a reply the time of the message that it answers.
	prompt, stamped := l.promptStamped(entry.At, message.EndsTurn())
	isReply := stamped || message.EndsTurn()
	if !isReply || LoneQuestion(message) != "" {
		return asHostMessage(entry, message)
	}
	if !stamped && len(l.open) > 0 && !l.open[0].At.After(entry.At) {
		prompt = l.open[0]
		entry.Inferred = true
	}
	return asReply(entry, message, prompt)
}

func (l *Log) asPrompt(entry Entry, message timeline.Message) Entry {
	text := words(message)
	entry.Kind = Said
	if message.ByHost() {
		entry.Kind = Continuation
	}
	entry.Origin = message.Origin
	entry.Quote = Quote(text)
	entry.words = fingerprintOf(text)
	entry.alwaysWaits = !isBareText(message) || l.endsInAnswerRecord()
	return entry
}

func asHostMessage(entry Entry, message timeline.Message) Entry {
	entry.Kind = FromHost
	for _, block := range message.Blocks {
		unanswered := slices.Contains([]string{"cancelled", "expired", "asked-again"}, block.Args.Decision)
		if message.Closes(block.Args.QuestionID) && !unanswered {
			entry.answeredQuestion = block.Args.QuestionID
		}
	}
	return entry
}

// asReply takes the zero Entry for a prompt that was not read.
func asReply(entry Entry, message timeline.Message, prompt Entry) Entry {
	entry.Kind = Reply
	if prompt.Kind == Continuation {
		entry.Kind = CarriedOn
	}
	entry.Answers = prompt.Position
	entry.Origin = prompt.Origin
	entry.Quote = prompt.Quote
	entry.EndsTurn = message.EndsTurn()
	entry.Caveat = message.Caveat()
	entry.outcome = outcomeOf([]timeline.Message{message})
	return entry
}

// IsPrompt reports whether the entry is a user message, whoever wrote it.
func (e Entry) IsPrompt() bool { return e.Kind == Said || e.Kind == Continuation }

func isBareText(message timeline.Message) bool {
	if message.ByHost() || message.Surface == timeline.Voice {
		return false
	}
	return !slices.ContainsFunc(message.Blocks, func(block timeline.Block) bool { return block.Type != timeline.TextBlock })
}

// endsInAnswerRecord reports whether the next user message may be the words of an answer to a question.
func (l *Log) endsInAnswerRecord() bool {
	return len(l.Entries) > 0 && l.Entries[len(l.Entries)-1].answeredQuestion != ""
}

// promptStamped finds the user message with that time. It prefers an open one, since two can share a millisecond.
func (l *Log) promptStamped(at time.Time, endsTurn bool) (_ Entry, found bool) {
	if at.IsZero() {
		return Entry{}, false
	}
	matches := func(e Entry) bool { return e.IsPrompt() && e.At.Equal(at) }
	if i := slices.IndexFunc(l.open, matches); i >= 0 {
		return l.open[i], true
	}
	searched := l.Entries
	if !endsTurn { // it is probably the host's, of which there may be very many
		searched = searched[max(0, len(searched)-keptEntries):]
	}
	for _, entry := range slices.Backward(searched) {
		if matches(entry) {
			return entry, true
		}
	}
	return Entry{}, false
}

// CameBy reports whether the entry's message has that origin. An older node records none.
func (e Entry) CameBy(origin string) bool { return e.Origin == "" || e.Origin == origin }

// Says reports whether the entry is a user message with that text.
func (e Entry) Says(text string) bool {
	return e.Kind == Said && len(text) == e.words.length && e.words == fingerprintOf(text)
}

// fingerprint recognises a text without keeping it.
type fingerprint struct {
	hash   uint64
	length int
}

var seed = maphash.MakeSeed()

func fingerprintOf(text string) fingerprint {
	return fingerprint{maphash.String(seed, text), len(text)}
}

// LoneQuestion returns the question's id if the message is only a question card.
// Some nodes store the card like that in mid-turn, and then again in the reply.
func LoneQuestion(message timeline.Message) string {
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

// Quote returns the start of a text. It copies, so that the rest can be freed.
func Quote(text string) string {
	const length = 200
	return strings.Clone(tools.Cut(text, length))
}

// Instant reads one of the node's times. It is zero if the node gave none.
func Instant(text string) time.Time {
	at, _ := time.Parse(time.RFC3339, text)
	return at
}
