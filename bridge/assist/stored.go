package assist

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/session"
	"clarkcant/internal/wire/rawjson"
)

// storedMessage is an entry of alsoStored.
type storedMessage struct {
	Kind       string `json:"kind"`
	Text       string `json:"text"`
	WorkID     string `json:"workId,omitempty"`
	InReplyTo  string `json:"inReplyTo,omitempty"`
	Incomplete bool   `json:"incomplete,omitempty"`
	Cause      string `json:"cause,omitempty"`
}

// addStored adds what else was stored for us, each labelled and apart from the reply. A work's title is the start of a message.
func (r *result) addStored(report *session.Report, withTitles bool) {
	var all []storedMessage
	var words []string
	for _, earlier := range report.Unanswered {
		all = append(all, storedMessage{Kind: "no-reply", InReplyTo: earlier.Quote, Cause: earlier.Cause})
		words = append(words, fmt.Sprintf("Your earlier message %q got no reply: %s", earlier.Quote, earlier.Cause))
	}
	for _, entry := range report.Stored {
		stored := storedMessage{Kind: "host-message", Text: entry.Message.FullText(), Incomplete: entry.Message.Stopped(), Cause: entry.Message.Failure()}
		label := "A message from the node itself, such as a background result or a receipt, and not a reply"
		switch {
		case entry.Kind == conversation.CarriedOn:
			stored.Kind, label = "carried-on", "Clark carried on"
		case entry.Kind == conversation.Reply && entry.Answers > 0:
			stored.Kind, stored.InReplyTo = "earlier-reply", entry.Quote
			label = fmt.Sprintf("Clark's reply to the earlier message %q", stored.InReplyTo)
		case entry.Kind == conversation.Reply:
			stored.Kind, label = "earlier-reply", "Clark's reply to an earlier message"
		}
		all, words = append(all, stored), append(words, label+":\n"+stored.Text)
	}
	for _, work := range report.FailedWork() {
		failed := storedMessage{Kind: "failed-work", WorkID: work.ID, Cause: work.Cause}
		name := word(work.ID)
		if withTitles && work.Title != "" {
			failed.InReplyTo = work.Title
			name += fmt.Sprintf(" %q", work.Title)
		}
		all = append(all, failed)
		words = append(words, fmt.Sprintf("The work %s did not succeed: %q. Tell the person.", name, work.Cause))
	}
	if len(all) > 0 {
		var value bytes.Buffer
		encoder := json.NewEncoder(&value)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(all) // strings and a boolean
		r.addLong("alsoStored", bytes.TrimSpace(value.Bytes()), "Also stored in this conversation:\n\n"+strings.Join(words, "\n\n"))
	}

	if unread := report.Unread; unread.Count > 0 {
		r.add("unread", rawjson.Object{}.With("count", rawjson.Int(unread.Count)).With("after", rawjson.Int(unread.After)).JSON())
		r.note("Not shown: %d other stored message(s), such as other people's. read_conversation with after=%d reads them.", unread.Count, unread.After)
	}
}
