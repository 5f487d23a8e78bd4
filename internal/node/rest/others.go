package rest

import (
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/fields"
)

// Each of these types keeps in Others the fields that the node sent and its struct lacks, for a view to show.

// decodeKeeping decodes data into the struct, and returns the object without the named fields, which the struct has.
func decodeKeeping[T any](data []byte, into *T, kind fields.Kind, known ...string) (*fields.Object, error) {
	return fields.Read(kind, jsontext.Value(data)).Drop(known...), json.Unmarshal(data, into)
}

func (c *Conversations) UnmarshalJSON(data []byte) error {
	type plain Conversations
	object, err := decodeKeeping(data, (*plain)(c), fields.Unknown, "conversations")
	c.Others = object.Rest()
	return err
}

func (c *Conversation) UnmarshalJSON(data []byte) error {
	type plain Conversation
	object, err := decodeKeeping(data, (*plain)(c), fields.Conversation, "conversationId", "title", "updatedAt")
	c.Others = object.Rest()
	return err
}

func (i *Inbox) UnmarshalJSON(data []byte) error {
	type plain Inbox
	object, err := decodeKeeping(data, (*plain)(i), fields.Inbox, "waiting", "notices", "unread")
	object.TakeObjects("snoozed", fields.Notice)
	object.DropIf("snoozed", "0")
	i.Others = object.Rest()
	return err
}

func (w *Waiting) UnmarshalJSON(data []byte) error {
	type plain Waiting
	object, err := decodeKeeping(data, (*plain)(w), fields.Waiting,
		"kind", "conversationId", "requestedAt", "expiresAt", "questionId", "prompt", "approvalId", "description", "command")
	w.Others = object.Rest()
	return err
}

func (n *Notice) UnmarshalJSON(data []byte) error {
	type plain Notice
	object, err := decodeKeeping(data, (*plain)(n), fields.Notice,
		"noticeId", "severity", "title", "body", "sourceKind", "category", "originNodeId",
		"createdAt", "readAt", "snoozedUntil", "conversationId", "actions")
	subject := object.TakeObject("subject", fields.Subject).Drop("conversationId")
	n.Others = append(object.Rest(), subject.Rest()...)
	return err
}

func (l *WorkList) UnmarshalJSON(data []byte) error {
	type plain WorkList
	object, err := decodeKeeping(data, (*plain)(l), fields.WorkList, "work")
	l.Others = object.Rest()
	return err
}

func (w *Work) UnmarshalJSON(data []byte) error {
	type plain Work
	object, err := decodeKeeping(data, (*plain)(w), fields.Work,
		"workId", "kind", "title", "state", "conversationId", "startedAt", "endedAt", "position")
	w.Others = object.Rest()
	return err
}

func (c *Cancelled) UnmarshalJSON(data []byte) error {
	type plain Cancelled
	object, err := decodeKeeping(data, (*plain)(c), fields.Unknown, "workId", "outcome")
	c.Others = object.Rest()
	return err
}

func (m *Matches) UnmarshalJSON(data []byte) error {
	type plain Matches
	object, err := decodeKeeping(data, (*plain)(m), fields.Search, "results", "truncated")
	temporal := object.TakeObject("temporal", fields.Unknown).Drop("kind", "from", "to", "matched")
	m.Others = append(object.Rest(), temporal.Rest()...)
	return err
}

func (m *Match) UnmarshalJSON(data []byte) error {
	type plain Match
	object, err := decodeKeeping(data, (*plain)(m), fields.Match, "ref", "snippet")
	object.DropIf("source", "message")
	provenance := object.TakeObject("provenance", fields.Unknown).Drop("conversationId", "createdAt")
	m.Others = append(object.Rest(), provenance.Rest()...)
	return err
}
