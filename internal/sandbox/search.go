package sandbox

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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
	Source     string     `json:"source"`
	Ref        string     `json:"ref"`
	Score      int        `json:"score"`
	Snippet    string     `json:"snippet"`
	Provenance provenance `json:"provenance"`
}

type provenance struct {
	ConversationID string `json:"conversationId"`
	TaskID         string `json:"taskId,omitempty"`
	CreatedAt      string `json:"createdAt"`
}

type searchAnswer struct {
	Searched  string         `json:"searched"`
	Temporal  period         `json:"temporal"`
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

// search finds the messages that hold any word of the query, within the period that it
// names. Like the node, it does not look in what the user wrote, or in the follow-up to an answer.
func (n *Node) search(request searchRequest) (*searchAnswer, error) {
	query := tools.Cut(tools.Trim(request.query), maxQuery)
	if query == "" {
		return nil, invalid("the query must not be blank")
	}
	answer := &searchAnswer{Results: []searchResult{}, Mode: "bm25"}
	answer.Searched, answer.Temporal = takePeriod(query, n.now())
	wanted := searchWords(answer.Searched)
	listsPeriod := len(wanted) == 0 && answer.Temporal.Kind == "range"

	indexed := n.indexedMessages()
	for _, message := range indexed {
		if !request.covers(message) || !answer.Temporal.holds(message.CreatedAt) {
			continue
		}
		score, snippet := findWords(message, wanted)
		if score > 0 || listsPeriod {
			from := provenance{message.ConversationID, message.TaskID, message.CreatedAt}
			answer.Results = append(answer.Results, searchResult{"message", message.MessageID, score, snippet, from})
		}
	}
	slices.SortFunc(answer.Results, func(a, b searchResult) int {
		return cmp.Or(b.Score-a.Score, cmp.Compare(b.Provenance.CreatedAt, a.Provenance.CreatedAt), cmp.Compare(a.Ref, b.Ref))
	})
	answer.IndexSize = len(indexed)
	answer.Truncated = len(answer.Results) > request.limit
	answer.Results = answer.Results[:min(len(answer.Results), request.limit)]
	return answer, nil
}

// searchWords returns the words that the node uses: the first twelve that have more than one character.
func searchWords(query string) []string {
	words := strings.FieldsFunc(query, separatesWords)
	words = slices.DeleteFunc(words, func(word string) bool { return utf8.RuneCountInString(word) == 1 })
	return words[:min(len(words), maxQueryWords)]
}

func (r searchRequest) covers(message storedMessage) bool {
	allows := func(filter, value string) bool { return filter == "" || filter == value }
	return allows(r.conversationID, message.ConversationID) && allows(r.taskID, message.TaskID) && allows(r.source, "message")
}

func (n *Node) indexedMessages() []storedMessage {
	n.mu.Lock()
	defer n.mu.Unlock()
	var indexed []storedMessage
	for _, c := range n.conversations {
		for _, message := range c.messages {
			if message.Role != timeline.User && !n.unindexed[message.MessageID] {
				indexed = append(indexed, message)
			}
		}
	}
	return indexed
}

// findWords counts the wanted words in a message's text and its closing card, and quotes it around the
// first, with each hit in square brackets.
func findWords(message storedMessage, wanted []string) (score int, snippet string) {
	var words []string
	for _, b := range message.Blocks {
		words = append(words, strings.Fields(b.Content)...)
		if b.Type == timeline.SystemCard {
			words = append(words, strings.Fields(b.Title+" "+b.Detail)...)
		}
	}
	first := -1
	found := map[int]bool{}
	for i, word := range words {
		for part := range strings.FieldsFuncSeq(word, separatesWords) {
			hit := slices.IndexFunc(wanted, func(w string) bool { return strings.EqualFold(w, part) })
			if hit < 0 {
				continue
			}
			words[i] = strings.Replace(words[i], part, "["+part+"]", 1)
			found[hit] = true
			if first < 0 {
				first = i
			}
		}
	}
	start := max(0, first-snippetWords/3)
	return len(found), strings.Join(words[start:min(len(words), start+snippetWords)], " ")
}

func separatesWords(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }
