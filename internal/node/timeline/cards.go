package timeline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Closing reports whether b is the bookkeeping card that ends a model's turn.
func (b Block) Closing() bool { return b.Type == SystemCard && b.Subject == "connection" }

// Failed reports whether b is a card that says why something did not work.
func (b Block) Failed() bool {
	return b.Type == SystemCard && (b.Status == "blocked" || b.Status == "failed")
}

// The node does not say which text it took for a credential, so we say what to look for.
const (
	credentialRefused = "MODEL_DATA_CLASS_UNAVAILABLE"
	credentialAdvice  = `The node keeps text that looks like a credential from a hosted model. ` +
		`Look for a quoted password, a password in a URL, or "Bearer" before a long word, and send the message without it. ` +
		`A diff with test fixtures is the usual cause.`
)

// Cause returns why a failed card's work did not succeed.
func (b Block) Cause() string {
	cause := cmp.Or(b.Detail, b.Title)
	if slices.ContainsFunc(b.Fields, func(row Field) bool { return strings.Contains(row.Label+row.Value, credentialRefused) }) {
		return strings.TrimRight(cause, ". ") + ". " + credentialAdvice
	}
	return cause
}

// withheldWords show, in the node's two languages, that a closing card names context
// that was kept from the model. The card has no mark for that.
var withheldWords = []string{"withheld", "withhold", "kept from", "not sent", "giữ lại", "không gửi", "không được gửi"}

// Caveat returns the detail of a reply's closing card when it matters: a fallback model
// answered, or context was kept from the model. Otherwise it returns "".
func (m Message) Caveat() string {
	if !m.EndsTurn() {
		return ""
	}
	card := m.Blocks[len(m.Blocks)-1]
	detail := strings.ToLower(card.Detail)
	withheld := slices.ContainsFunc(withheldWords, func(word string) bool { return strings.Contains(detail, word) })
	if !card.Failed() && (withheld || isSet(card.ModelNote.Fallback)) {
		return card.Detail
	}
	return ""
}

// EndsTurn reports whether the message closes with the bookkeeping card.
func (m Message) EndsTurn() bool { return len(m.Blocks) > 0 && m.Blocks[len(m.Blocks)-1].Closing() }

// StoppedTitles are a stopped reply's closing card's titles, in the node's two languages. It has no other mark.
var StoppedTitles = []string{"Stopped on request", "Đã dừng theo yêu cầu"}

// Stopped reports whether the message is a reply that was cut off.
func (m Message) Stopped() bool {
	return m.EndsTurn() && slices.Contains(StoppedTitles, m.Blocks[len(m.Blocks)-1].Title)
}

// Expired reports whether a question's or an approval's time has passed.
func (b Block) Expired(now time.Time) bool {
	expiry, err := time.Parse(time.RFC3339, b.ExpiresAt)
	return err == nil && !now.Before(expiry)
}

// Numbered returns the question with 1, 2, 3 as its options' ids, or with a, b, c where a label is itself a number.
func (b Block) Numbered() Block {
	lettered := slices.ContainsFunc(b.Options, func(option Option) bool {
		_, err := strconv.Atoi(option.Label)
		return err == nil
	})
	b.Options = slices.Clone(b.Options)
	for i := range b.Options {
		b.Options[i].ID = strconv.Itoa(i + 1)
		if lettered {
			b.Options[i].ID = string(rune('a' + i))
		}
	}
	return b
}

// cardID names a question or an approval.
type cardID struct{ question, approval string }

// awaits returns the id of a question, or of an approval that was stored undecided.
func (b Block) awaits() (cardID, bool) {
	if b.Type == ApprovalCard {
		return cardID{approval: b.ApprovalID}, b.Decision == "" || b.Decision == "pending"
	}
	return cardID{question: b.QuestionID}, b.Type == QuestionCard
}

// decisions gathers what the records in messages say became of each card.
func decisions(messages []Message) map[cardID]string {
	decided := map[cardID]string{}
	for _, message := range messages {
		for _, block := range message.Blocks {
			if block.Type == ToolActivity && block.Args.ApprovalID != "" {
				decided[cardID{approval: block.Args.ApprovalID}] = cmp.Or(block.Args.Decision, "decided")
			}
			if block.Type == ToolActivity && block.Name == QuestionTool && block.Args.QuestionID != "" {
				decided[cardID{question: block.Args.QuestionID}] = cmp.Or(block.Args.Decision, "closed")
			}
		}
	}
	return decided
}

// OpenCards returns, each once and oldest first, the questions and approvals in
// messages that have not expired and that no record there settles. A card's own
// status never changes.
func OpenCards(messages []Message, now time.Time) []Block {
	var open []Block
	done := decisions(messages)
	for _, message := range messages {
		for _, block := range message.Blocks {
			if id, awaits := block.awaits(); awaits && done[id] == "" && !block.Expired(now) {
				open = append(open, block)
				done[id] = "listed"
			}
		}
	}
	return open
}

// OpenQuestions is OpenCards without the approvals.
func OpenQuestions(messages []Message, now time.Time) []Block {
	return slices.DeleteFunc(OpenCards(messages, now), func(card Block) bool { return card.Type != QuestionCard })
}

// SettleCards writes what became of each question and approval into its Status or Decision.
// One whose time has passed is "closed", since its record may lie beyond messages.
func SettleCards(messages []Message, now time.Time) {
	decided := decisions(messages)
	for _, message := range messages {
		for i, block := range message.Blocks {
			id, awaits := block.awaits()
			state := decided[id]
			if awaits && state == "" && block.Expired(now) {
				state = "closed"
			}
			if awaits && state != "" {
				message.Blocks[i].Status = state
				message.Blocks[i].Decision = state
			}
		}
	}
}
