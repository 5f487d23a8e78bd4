package assist

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/session"
	"clarkcant/internal/wire/rawjson"
)

// storedMessage is an entry of alsoStored.
type storedMessage struct {
	Kind string `json:"kind"`
	// About says in words what it is.
	About      string `json:"about"`
	Text       string `json:"text"`
	WorkID     string `json:"workId,omitempty"`
	InReplyTo  string `json:"inReplyTo,omitempty"`
	Incomplete bool   `json:"incomplete,omitempty"`
	Cause      string `json:"cause,omitempty"`
}

// addStored adds what else was stored for us, each labelled and apart from the reply.
func (r *result) addStored(report *session.Report) {
	var all []storedMessage
	for _, earlier := range report.Unanswered {
		all = append(all, describeUnanswered(earlier))
	}
	unread := report.Unread
	for i, entry := range report.Stored {
		if r.isFull() {
			unread = unread.With(session.Unread{Count: len(report.Stored) - i, After: entry.Position - 1})
			break
		}
		stored := describeStored(entry, report)
		r.spend(stored.About)
		stored.Text = r.fitMessage(entry.Message, func() int { return entry.Position })
		all = append(all, stored)
	}
	for _, work := range report.FailedWork() {
		all = append(all, r.describeFailure(work))
	}
	r.addStoredList(all)

	if unread.Count > 0 {
		r.add("unread", rawjson.Object{}.With("count", rawjson.Int(unread.Count)).With("after", rawjson.Int(unread.After)).JSON())
		r.note("Not shown: %d other stored message(s), such as other people's. read_conversation with after=%d reads them.", unread.Count, unread.After)
	}
}

func describeUnanswered(earlier session.Unanswered) storedMessage {
	cause := earlier.Cause.Error()
	about := fmt.Sprintf("Your earlier message %q got no reply: %s", earlier.Quote, oneLine(cause))
	if errors.Is(earlier.Cause, conversation.ErrNeverArrived) {
		about += ". If it was a command or background work, which the node does not store, it may have run"
	}
	return storedMessage{Kind: "no-reply", About: about, InReplyTo: earlier.Quote, Cause: cause}
}

func describeStored(entry conversation.Stored, report *session.Report) storedMessage {
	stored := storedMessage{Kind: "host-message", Incomplete: entry.Message.Stopped(), Cause: entry.Message.Failure()}
	switch {
	case entry.Kind == conversation.CarriedOn:
		stored.Kind = "carried-on"
		stored.About = "Clark carried on"
	case entry.Kind == conversation.Reply && entry.Answers > 0:
		stored.Kind = "earlier-reply"
		stored.InReplyTo = entry.Quote
		stored.About = fmt.Sprintf("Clark's reply to the earlier message %q", entry.Quote)
	case entry.Kind == conversation.Reply:
		stored.Kind = "earlier-reply"
		stored.About = "Clark's reply to an earlier message"
	case entry.IsRecord():
		stored.About = "The node's record of a decision"
	case holdsOnlyResults(report):
		stored.About = "The result of background work"
	default:
		stored.About = "A message from the node, such as a background result"
	}
	return stored
}

// holdsOnlyResults reports whether the host has stored no more messages than there is work that has just ended with one.
func holdsOnlyResults(report *session.Report) bool {
	messages := slices.DeleteFunc(slices.Clone(report.Stored), func(stored conversation.Stored) bool {
		return stored.Kind != conversation.FromHost || stored.IsRecord()
	})
	ended := slices.DeleteFunc(slices.Clone(report.Ended), func(work conversation.Work) bool { return work.NoResult || work.IsCommand })
	return len(messages) <= len(ended)
}

func (r *result) describeFailure(work conversation.Work) storedMessage {
	failed := storedMessage{Kind: "failed-work", WorkID: work.ID, Cause: work.Cause}
	name := word(work.ID)
	// A title is the start of a message.
	if r.mayRead && work.Title != "" {
		failed.InReplyTo = work.Title
		name += fmt.Sprintf(" %q", work.Title)
	}
	failed.About = fmt.Sprintf("The work %s did not succeed: %q. Tell the person", name, work.Cause)
	return failed
}

func (r *result) addStoredList(all []storedMessage) {
	if len(all) == 0 {
		return
	}
	var words []string
	for _, stored := range all {
		if stored.Text == "" {
			words = append(words, stored.About+".")
		} else {
			words = append(words, stored.About+":\n"+blockQuote(stored.Text))
		}
	}
	var value bytes.Buffer
	encoder := json.NewEncoder(&value)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(all) // strings and a boolean
	r.addQuoted("alsoStored", bytes.TrimSpace(value.Bytes()), strings.Join(words, "\n\n"))
}
