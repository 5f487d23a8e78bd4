package timeline

import (
	"slices"
	"time"
)

// Closing reports whether b is the bookkeeping card that ends a model's turn.
func (b Block) Closing() bool { return b.Type == SystemCard && b.Subject == "connection" }

// EndsTurn reports whether the message closes with that card.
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

// OpenCards returns, each once and oldest first, the questions and approvals in
// messages that have not expired and that no later record settles. A card's own
// status never changes.
func OpenCards(messages []Message, now time.Time) []Block {
	var open []Block
	known := map[ToolArgs]bool{}
	for _, message := range messages {
		for _, block := range message.Blocks {
			id := ToolArgs{QuestionID: block.QuestionID, ApprovalID: block.ApprovalID}
			undecided := block.Type == ApprovalCard && (block.Decision == "" || block.Decision == "pending")
			switch {
			case block.Type == ToolActivity:
				open = slices.DeleteFunc(open, block.settles)
			case (undecided || block.Type == QuestionCard) && !known[id] && !block.Expired(now):
				open, known[id] = append(open, block), true
			}
		}
	}
	return open
}

func (b Block) settles(card Block) bool {
	if card.Type == ApprovalCard {
		return b.Args.ApprovalID == card.ApprovalID
	}
	return b.Name == QuestionTool && b.Args.QuestionID == card.QuestionID
}
