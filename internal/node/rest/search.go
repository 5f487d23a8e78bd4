package rest

import (
	"context"
	"encoding/json"
	"strings"

	"clarkcant/internal/node/fields"
	"clarkcant/internal/node/schema"
	"clarkcant/internal/wire/problem"

	"golang.org/x/text/unicode/norm"
)

const searchPath = "/search/sessions"

// The node's limits on a search. It drops what is past them without a word.
const (
	MaxQuery      = 500
	MaxQueryWords = 12
	MaxMatches    = 50
)

// Query is a search of what Clark has written.
type Query struct {
	Words string `json:"query"`
	Limit int    `json:"limit"`
	// Conversation, unless it is "", is the only one searched.
	Conversation string `json:"conversationId,omitempty"`
}

// Check refuses what the node would silently cut from the query.
func (q Query) Check() error {
	if count := len(strings.Fields(q.Words)); count > MaxQueryWords {
		return problem.Newf("the search has %d words, and the node uses only %d", count, MaxQueryWords).Fixf("Keep the rarest ones")
	}
	return schema.Fits("the search", q.Words, MaxQuery)
}

// Matches is the answer to a search, best first.
type Matches struct {
	Results []Match
	// Truncated says that more matched than the limit.
	Truncated bool
	// Temporal is the period that the node took from the words, and kept the search to. Matched is empty if there is none.
	Temporal struct{ Matched, From, To string }
	Others   []fields.Field `json:"-"`
}

// Match is one place where a search found a word.
type Match struct {
	Source, Ref, Snippet string
	Provenance           struct{ ConversationID, TaskID, CreatedAt string }
	Others               []fields.Field `json:"-"`
}

// MessageID returns the id of the message that matched, or "" if it is in no conversation.
func (m Match) MessageID() string {
	if m.Source != "message" || m.Provenance.ConversationID == "" {
		return ""
	}
	return m.Ref
}

// Search finds the replies and host messages that have any of the words.
func (n Node) Search(ctx context.Context, query Query) (Reply[Matches], error) {
	// Text pasted on macOS may spell an accent apart from its letter, which Clark does not.
	query.Words = norm.NFC.String(query.Words)
	body, _ := json.Marshal(query) // strings and a number cannot fail
	reply, err := decode[Matches](n.post(ctx, searchPath, body))
	return reply, explainNoRoute(err, "search")
}
