package timeline

import (
	"fmt"
	"testing"
	"time"
)

func TestWhatBecameOfEachCard(t *testing.T) {
	messages := []Message{decode(t, `{"blocks":[
		{"type":"question-card","questionId":"answered","status":"waiting"},
		{"type":"question-card","questionId":"late","status":"waiting","expiresAt":"2030-01-01T00:00:00Z"},
		{"type":"question-card","questionId":"open","status":"waiting","expiresAt":"2030-01-01T00:00:01Z"},
		{"type":"approval-card","approvalId":"denied","decision":"pending"},
		{"type":"approval-card","approvalId":"answered","decision":"pending"}]}`), decode(t, `{"blocks":[
		{"type":"question-card","questionId":"open","status":"waiting"},
		{"type":"tool-activity","name":"ask_user_question","args":{"questionId":"answered","decision":"answered"}},
		{"type":"tool-activity","name":"run","args":{"approvalId":"denied","decision":"denied","questionId":"open"}}]}`)}
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	if open := OpenCards(messages, now); len(open) != 2 || open[0].QuestionID != "open" || open[1].ApprovalID != "answered" {
		t.Errorf("open: %+v", open)
	}
	SettleCards(messages, now)
	cards := messages[0].Blocks
	if got := fmt.Sprintln(cards[0].Status, cards[1].Status, cards[2].Status, cards[3].Decision, cards[4].Decision); got != "answered closed waiting denied pending\n" {
		t.Error(got)
	}
}
