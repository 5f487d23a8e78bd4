package sandbox

import (
	"net/url"
	"strconv"
)

const (
	defaultPage = 200
	maxPage     = 500
	// eventsPerMessage makes the event cursor run ahead of the message sequence,
	// so that a client which confuses them skips messages here too.
	eventsPerMessage = 3
)

// page is the body of the timeline route.
type page struct {
	ConversationID string          `json:"conversationId"`
	Messages       []storedMessage `json:"messages"`
	Window         *window         `json:"window,omitempty"`
	Cursor         int             `json:"cursor"`
	Metadata       struct {
		MessageCount int    `json:"messageCount"`
		TaskCount    int    `json:"taskCount"`
		UpdatedAt    string `json:"updatedAt"`
	} `json:"metadata"`
	ActiveTaskIDs []string `json:"activeTaskIds"`
	// The sandbox has no widgets, so these encode as empty lists.
	Pins      [0]string `json:"pins"`
	Instances [0]string `json:"instances"`
	Snapshots [0]string `json:"snapshots"`
}

type window struct {
	Version      int   `json:"version"`
	FromSequence int   `json:"fromSequence"`
	ToSequence   int   `json:"toSequence"`
	HasOlder     bool  `json:"hasOlder"`
	HasNewer     bool  `json:"hasNewer"`
	Sequences    []int `json:"sequences"`
}

// timeline returns the page that a query asks for.
func (n *Node) timeline(c *conversation, query url.Values) (*page, error) {
	if n.options.Older {
		query = url.Values{"after": query["after"]}
	}
	after, afterOK := wholeNumber(query, "after", 0)
	before, beforeOK := wholeNumber(query, "before", 1)
	limit, limitOK := wholeNumber(query, "limit", defaultPage)
	latest := query.Get("window") == "latest"
	switch {
	case len(query["after"])+len(query["before"])+len(query["window"]) > 1:
		return nil, invalid("give at most one of after, before and window")
	case !afterOK:
		return nil, invalid("after must be a whole number, 0 or more")
	case !beforeOK || before < 1:
		return nil, invalid("before must be a whole number, 1 or more")
	case !limitOK || limit < 1 || limit > maxPage:
		return nil, invalid("limit must be from 1 to 500")
	case query.Has("window") && !latest:
		return nil, invalid("window must be latest")
	}

	n.mu.Lock()
	defer n.mu.Unlock()
	n.expireQuestionsLocked()
	stored := int64(len(c.messages))
	start, end := min(after, stored), min(after+limit, stored)
	if latest {
		before = stored + 1
	}
	if latest || query.Has("before") {
		end = min(before-1, stored)
		start = max(end-limit, 0)
	}
	return n.pageLocked(c, int(start), int(end)), nil
}

// wholeNumber reads a parameter of 1 to 15 plain digits.
func wholeNumber(query url.Values, name string, absent int64) (int64, bool) {
	if len(query[name]) == 0 {
		return absent, true
	}
	number, err := strconv.ParseUint(query.Get(name), 10, 63)
	return int64(number), err == nil && len(query.Get(name)) <= 15
}

// latestPage returns the newest page, or the oldest on an older node.
func (n *Node) latestPage(c *conversation) *page {
	latest, _ := n.timeline(c, url.Values{"window": {"latest"}}) // This query is valid.
	return latest
}

// pageLocked returns the page of c.messages[start:end].
func (n *Node) pageLocked(c *conversation, start, end int) *page {
	p := &page{
		ConversationID: c.ID,
		Messages:       append([]storedMessage{}, c.messages[start:end]...),
		Cursor:         eventsPerMessage * len(c.messages),
		ActiveTaskIDs:  append([]string{}, c.uncertainTasks...),
	}
	for _, j := range n.jobs {
		if j.conversation == c && j.kind == taskJob && j.active() {
			p.ActiveTaskIDs = append(p.ActiveTaskIDs, j.id)
		}
	}
	p.Metadata.MessageCount = len(c.messages)
	p.Metadata.TaskCount = len(p.ActiveTaskIDs)
	p.Metadata.UpdatedAt = c.CreatedAt
	if n.options.Older {
		return p
	}
	p.Window = &window{Version: 1, ToSequence: end, HasOlder: start > 0, HasNewer: end < len(c.messages), Sequences: []int{}}
	if start > 0 {
		p.Window.FromSequence = start + 1
	}
	for i := start; i < end; i++ {
		p.Window.Sequences = append(p.Window.Sequences, i+1)
	}
	return p
}
