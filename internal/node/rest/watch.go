package rest

import (
	"context"
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/wire/rawjson"
)

// Arrival is something new in the inbox: a question or an approval, or else a notice.
type Arrival struct {
	Waiting *Waiting
	Notice  *Notice
	// Body is the node's JSON for it, under the key "waiting" or "notice".
	Body []byte
}

// WatchInbox yields what each look at the inbox adds: first what waits and the unread
// notices, then what has arrived, oldest first. It also yields each failure to look,
// and goes on unless that is conversation.Lasting. It ends with ctx.
//
// The inbox's summary would cost the node as much, and its counts can hide a change.
func (n Node) WatchInbox(ctx context.Context) iter.Seq2[[]Arrival, error] {
	return func(yield func([]Arrival, error) bool) {
		var seen seenInInbox
		for pace := (conversation.Backoff{}); ; {
			inbox, err := n.Inbox(ctx)
			var arrivals []Arrival
			if err == nil {
				arrivals = seen.add(inbox)
			}
			if ctx.Err() != nil || !yield(arrivals, err) || conversation.Lasting(err) {
				return
			}
			if len(arrivals) > 0 {
				pace.Reset()
			}
			if !pace.Wait(ctx) {
				return
			}
		}
	}
}

// seenInInbox is what earlier looks have shown.
type seenInInbox struct {
	// entries outlast their place in the inbox, which lists only 50 notices and may list one again.
	entries map[inboxEntry]bool
	// newestAtStart is when the newest notice of the first look was made.
	newestAtStart string
}

// inboxEntry has a time, because a node may give an id again to a later event.
type inboxEntry struct{ id, at string }

func (s *seenInInbox) add(inbox Reply[Inbox]) (arrivals []Arrival) {
	if s.entries == nil {
		s.entries = map[inboxEntry]bool{}
		for _, notice := range inbox.Value.Notices {
			s.newestAtStart = max(s.newestAtStart, notice.CreatedAt)
		}
	}
	// A snoozed notice is meant to arrive again.
	for _, notice := range inbox.Value.SnoozedNotices() {
		s.entries[inboxEntry{notice.NoticeID, notice.CreatedAt}] = false
	}
	raw, _ := decode[struct{ Waiting, Notices []json.RawMessage }](inbox.Body, nil)

	for i, notice := range slices.Backward(inbox.Value.Notices) {
		entry := inboxEntry{notice.NoticeID, notice.CreatedAt}
		shown, known := s.entries[entry]
		old := !known && notice.ReadAt != "" && notice.CreatedAt <= s.newestAtStart
		s.entries[entry] = true
		if !shown && !old {
			arrivals = append(arrivals, Arrival{Notice: &notice, Body: under("notice", raw.Value.Notices[i])})
		}
	}
	slices.SortStableFunc(arrivals, func(a, b Arrival) int { return strings.Compare(a.Notice.CreatedAt, b.Notice.CreatedAt) })

	for i, item := range inbox.Value.Waiting {
		if entry := (inboxEntry{item.ID(), item.RequestedAt}); !s.entries[entry] {
			s.entries[entry] = true
			arrivals = append(arrivals, Arrival{Waiting: &item, Body: under("waiting", raw.Value.Waiting[i])})
		}
	}
	return arrivals
}

func under(key string, value json.RawMessage) []byte {
	return rawjson.OneLine(rawjson.Object{}.With(key, []byte(value)).JSON())
}
