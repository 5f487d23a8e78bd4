package assist

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/wire/rawjson"
)

// storedMessage is an entry of alsoStored.
type storedMessage struct {
	Kind       string `json:"kind"`
	Text       string `json:"text"`
	InReplyTo  string `json:"inReplyTo,omitempty"`
	Incomplete bool   `json:"incomplete,omitempty"`
	Cause      string `json:"cause,omitempty"`
}

// addStored adds what else was stored for us, each labelled and apart from the reply.
func (r *result) addStored(report *conversation.Report) {
	var all []storedMessage
	var words []string
	for _, turn := range report.Unanswered {
		all = append(all, storedMessage{Kind: "no-reply", InReplyTo: turn.Quote, Cause: turn.Err.Error()})
		words = append(words, fmt.Sprintf("Your earlier message %q got no reply: %v", turn.Quote, turn.Err))
	}
	for _, entry := range report.Stored {
		stored := storedMessage{Kind: "host-message", Text: entry.Message.Text(), Incomplete: entry.Message.Stopped(), Cause: entry.Message.Failure()}
		label := "A message from the node itself, such as a background result or a receipt, and not a reply"
		switch {
		case entry.Kind == conversation.CarriedOn:
			stored.Kind, label = "carried-on", "Clark carried on"
		case entry.Kind == conversation.Reply && entry.Prompt != nil:
			stored.Kind, stored.InReplyTo = "earlier-reply", entry.Prompt.Quote
			label = fmt.Sprintf("Clark's reply to the earlier message %q", stored.InReplyTo)
		case entry.Kind == conversation.Reply:
			stored.Kind, label = "earlier-reply", "Clark's reply to an earlier message"
		}
		if stored.Incomplete {
			label += " (stopped, so incomplete)"
		}
		if stored.Cause != "" {
			label += " (failed: " + stored.Cause + ")"
		}
		all, words = append(all, stored), append(words, label+":\n"+stored.Text)
	}
	if len(all) > 0 {
		var value bytes.Buffer
		encoder := json.NewEncoder(&value)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(all) // strings and a boolean
		r.add("alsoStored", bytes.TrimSpace(value.Bytes()), "\nAlso stored in this conversation:\n\n"+strings.Join(words, "\n\n")+"\n")
	}

	if unread := report.Unread; unread.Count > 0 {
		r.add("unread", rawjson.Object{}.With("count", rawjson.Int(unread.Count)).With("after", rawjson.Int(unread.After)).JSON(), "")
		r.note("Not shown: %d other stored message(s), such as other people's. read_conversation with after=%d reads them.", unread.Count, unread.After)
	}
}

// cardsIn returns the open questions and approvals among what a report hands over.
func cardsIn(report *conversation.Report) []timeline.Block {
	if len(report.Open) == 0 {
		return nil
	}
	var messages []timeline.Message
	for _, entry := range report.Stored {
		messages = append(messages, entry.Message)
	}
	if report.Turn != nil {
		messages = append(messages, report.Turn.Reply...)
	}
	var cards []timeline.Block
	for _, card := range report.Open {
		if holds(messages, card) {
			cards = append(cards, card)
		}
	}
	return cards
}

func holds(messages []timeline.Message, card timeline.Block) bool {
	for _, message := range messages {
		for _, block := range message.Blocks {
			if block.Type == card.Type && block.QuestionID == card.QuestionID && block.ApprovalID == card.ApprovalID {
				return true
			}
		}
	}
	return false
}

// addCards says what to do about open questions and approvals.
func (r *result) addCards(open []timeline.Block, mayAnswer bool) {
	var steps []string
	for _, card := range open {
		switch {
		case card.Type == timeline.ApprovalCard:
			steps = append(steps, fmt.Sprintf("Only the person can give approval %s, in the ClarkCant app. Tell them, then %s to get what follows", card.ApprovalID, collect))
		case mayAnswer:
			steps = append(steps, fmt.Sprintf("Question %s is meant for the person. Ask them, then call answer_question with this conversationId, that questionId and %s", card.QuestionID, answerArgument(card)))
		default:
			steps = append(steps, fmt.Sprintf("Question %s is meant for the person, who can answer it in the ClarkCant app", card.QuestionID))
		}
	}
	if r.next != "" {
		steps = append(steps, r.next)
	}
	r.next = strings.Join(steps, ". ")
}

func answerArgument(question timeline.Block) string {
	switch question.QuestionType {
	case timeline.Confirm:
		return "confirmed (true or false)"
	case timeline.SingleChoice:
		return "optionIds (exactly one of the options' ids)"
	case timeline.MultiChoice:
		return "optionIds (the ids of all chosen options)"
	}
	return "text"
}
