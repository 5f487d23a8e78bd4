package main

import (
	"bytes"
	"fmt"
	"strconv"
	"sync"
	"time"
)

const pageSize = 200

// logs holds the conversations for read_conversation. Each turn is two messages: the user's and the reply.
type logs struct {
	mu sync.Mutex
	// asked has the user's texts in each conversation, as the insides of JSON strings.
	asked map[string][][]byte
}

// add stores the turn of an ask_clark call.
func (l *logs) add(conversation, call []byte) {
	_, text, _ := bytes.Cut(call, []byte(`"text":`))
	text = text[bytes.IndexByte(text, '"')+1:]
	for end := 0; end < len(text); end++ {
		switch text[end] {
		case '\\':
			end++
		case '"':
			text = text[:end]
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.asked[string(conversation)] = append(l.asked[string(conversation)], bytes.Clone(text))
}

var emptyPage = []byte(`{"content":[{"type":"text","text":"There are no messages."}],"structuredContent":{"cursor":0,"messages":[],"hasNewer":false}}`)

// appendPage appends the result of a read_conversation call: the messages after its position, or else the newest.
func (l *logs) appendPage(pieces [][]byte, call []byte, r reply) [][]byte {
	conversation, _ := member(call, `"conversationId":`)
	l.mu.Lock()
	asked := l.asked[string(conversation)]
	l.mu.Unlock()
	if len(asked) == 0 {
		return append(pieces, emptyPage)
	}
	total := 2 * len(asked)
	position, _ := member(call, `"after":`)
	start, err := strconv.Atoi(string(position))
	if err != nil {
		start = max(total-pageSize, 0)
	}
	end := min(start+pageSize, total)

	var text, messages [][]byte
	for i := start; i < end; i++ {
		if i > start {
			text = append(text, []byte(`\n\n`))
			messages = append(messages, []byte(`,`))
		}
		// A reply has the stamp of the message that it answers.
		stamp := logsBegan.Add(time.Duration(i/2) * time.Millisecond).Format("2006-01-02T15:04:05.000Z")
		head := fmt.Sprintf(`{"messageId":"msg_%d","conversationId":%s,"authorNodeId":"node_bench","createdAt":%q,"delivery":"accepted",`, i+1, conversation, stamp)
		const block = `"blocks":[{"type":"text","format":"markdown","streaming":false,"content":"`
		if i%2 == 0 {
			text = append(text, []byte("user: "), asked[i/2])
			messages = append(messages, []byte(head+`"role":"user","origin":"mcp",`+block), asked[i/2], []byte(`"}]}`))
		} else {
			text = append(text, []byte("assistant: "), r.text)
			messages = append(messages, []byte(head+`"role":"assistant",`+block), r.words,
				[]byte(`"},{"type":"system-card","subject":"connection","status":"done","title":"`+cardTitle+`","detail":"","fields":[]}]}`))
		}
	}
	pieces = append(append(pieces, []byte(`{"content":[{"type":"text","text":"`)), text...)
	pieces = append(append(pieces, fmt.Appendf(nil, `"}],"structuredContent":{"cursor":%d,"messages":[`, end)), messages...)
	return append(pieces, fmt.Appendf(nil, `],"hasNewer":%t}}`, end < total))
}

var logsBegan = time.Now().UTC()
