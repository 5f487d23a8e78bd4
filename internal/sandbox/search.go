package sandbox

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
)

// The node's limits on a search.
const (
	maxQuery       = 500
	maxQueryWords  = 12
	defaultResults = 10
	maxResults     = 50
	snippetWords   = 12
)

type searchRequest struct {
	query, conversationID, taskID, source string
	limit                                 int
}

type searchResult struct {
	Source     string `json:"source"`
	Ref        string `json:"ref"`
	Score      int    `json:"score"`
	Snippet    string `json:"snippet"`
	Provenance struct {
		ConversationID string `json:"conversationId"`
		TaskID         string `json:"taskId,omitempty"`
		CreatedAt      string `json:"createdAt"`
	} `json:"provenance"`
}

type searchAnswer struct {
	Searched string `json:"searched"`
	// Temporal stays empty, because the sandbox reads no time phrases.
	Temporal  struct{}       `json:"temporal"`
	Results   []searchResult `json:"results"`
	Truncated bool           `json:"truncated"`
	IndexSize int            `json:"indexSize"`
	Mode      string         `json:"mode"`
}

func (n *Node) searchByBody(body fields) (*searchAnswer, error) {
	request := searchRequest{body.text("query"), body.text("conversationId"), body.text("taskId"), body.text("source"), defaultResults}
	if limit, given := field[int](body, "limit"); given && limit > 0 {
		request.limit = min(limit, maxResults)
	}
	return n.search(request)
}

// search finds the messages that hold any word of the query. Like the node, it
// does not look in what the user wrote, or in the follow-up to an answer.
func (n *Node) search(request searchRequest) (*searchAnswer, error) {
	answer := &searchAnswer{Searched: tools.Cut(tools.Trim(request.query), maxQuery), Results: []searchResult{}, Mode: "bm25"}
	if answer.Searched == "" {
		return nil, invalid("the query must not be blank")
	}
	wanted := strings.FieldsFunc(answer.Searched, separatesWords)
	wanted = wanted[:min(len(wanted), maxQueryWords)]

	indexed := n.indexedMessages()
	for _, message := range indexed {
		if !request.covers(message) {
			continue
		}
		result := searchResult{Source: "message", Ref: message.MessageID}
		if result.Score, result.Snippet = findWords(message, wanted); result.Score > 0 {
			from := &result.Provenance
			from.ConversationID, from.TaskID, from.CreatedAt = message.ConversationID, message.TaskID, message.CreatedAt
			answer.Results = append(answer.Results, result)
		}
	}
	slices.SortFunc(answer.Results, func(a, b searchResult) int {
		return cmp.Or(b.Score-a.Score, cmp.Compare(b.Provenance.CreatedAt, a.Provenance.CreatedAt), cmp.Compare(a.Ref, b.Ref))
	})
	answer.IndexSize, answer.Truncated = len(indexed), len(answer.Results) > request.limit
	answer.Results = answer.Results[:min(len(answer.Results), request.limit)]
	return answer, nil
}

func (r searchRequest) covers(message timeline.Message) bool {
	allows := func(filter, value string) bool { return filter == "" || filter == value }
	return allows(r.conversationID, message.ConversationID) && allows(r.taskID, message.TaskID) && allows(r.source, "message")
}

func (n *Node) indexedMessages() []timeline.Message {
	n.mu.Lock()
	defer n.mu.Unlock()
	var indexed []timeline.Message
	for _, c := range n.conversations {
		for _, message := range c.messages {
			if message.Role != timeline.User && !n.unindexed[message.MessageID] {
				indexed = append(indexed, message)
			}
		}
	}
	return indexed
}

// findWords counts the wanted words in a message's text, and quotes it around the
// first, with each hit in square brackets.
func findWords(message timeline.Message, wanted []string) (score int, snippet string) {
	var words []string
	for _, block := range message.Blocks {
		words = append(words, strings.Fields(block.Content)...)
	}
	first, found := -1, map[int]bool{}
	for i, word := range words {
		for part := range strings.FieldsFuncSeq(word, separatesWords) {
			if hit := slices.IndexFunc(wanted, func(w string) bool { return strings.EqualFold(w, part) }); hit >= 0 {
				words[i], found[hit] = strings.Replace(words[i], part, "["+part+"]", 1), true
				if first < 0 {
					first = i
				}
			}
		}
	}
	start := max(0, first-snippetWords/3)
	return len(found), strings.Join(words[start:min(len(words), start+snippetWords)], " ")
}

func separatesWords(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }
