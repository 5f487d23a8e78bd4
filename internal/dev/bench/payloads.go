package main

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// The server and the driver share two cores with the bridge, so they build
// messages from fixed pieces and search them instead of parsing them.

// prose returns size bytes of a JSON string's content, with the escapes and
// non-ASCII letters that real text has.
func prose(size int) string {
	const line = `Clark read the \"notes\" folder, compared it with last week's plan and found three things to do. Cảm ơn bạn.\n`
	return strings.Repeat(line, size/len(line)) + strings.Repeat("x", size%len(line))
}

// member finds the first member with this quoted name and colon, whose value
// must hold no comma or brace. It returns that value and what follows it.
func member(message []byte, name string) (value, rest []byte) {
	_, after, _ := bytes.Cut(message, []byte(name))
	end := bytes.IndexAny(after, ",}")
	if end < 0 {
		return nil, nil
	}
	return bytes.TrimSpace(after[:end]), after[end:]
}

// calls makes the client's ask_clark messages, each call with a new id.
type calls struct {
	batch, conversations int
	// pieces are the text of one call, split where its number goes.
	pieces []string
	made   int
}

func newCalls(o *options) *calls {
	conversation := `"conversationId":"conv_#",`
	if o.newConversations {
		conversation = `"title":"Call #",`
	}
	// The text differs too, so that no bridge can take a call for a repeat.
	call := `{"jsonrpc":"2.0","id":#,"method":"tools/call","params":{"name":"ask_clark","arguments":{` +
		conversation + `"text":"# ` + prose(o.textSize) + `"}}}`
	if o.multiLine {
		call = strings.NewReplacer(`{"`, "{\n  \"", `,"`, ",\n  \"", `":`, `": `, "}", "\n}").Replace(call)
	}
	return &calls{batch: o.batch, conversations: o.conversations, pieces: strings.Split(call, "#")}
}

// appendMessage appends one call, or one batch, and a newline.
func (c *calls) appendMessage(message []byte) []byte {
	if c.batch == 1 {
		return append(c.appendCall(message), '\n')
	}
	message = c.appendCall(append(message, '['))
	for range c.batch - 1 {
		message = c.appendCall(append(message, ','))
	}
	return append(message, "]\n"...)
}

func (c *calls) appendCall(message []byte) []byte {
	c.made++
	message = append(message, c.pieces[0]...)
	for i, piece := range c.pieces[1:] {
		number := c.made
		if c.conversations > 0 && strings.HasSuffix(c.pieces[i], "conv_") {
			number %= c.conversations
		}
		message = append(strconv.AppendInt(message, int64(number), 10), piece...)
	}
	return message
}

// replyMark is in each reply once, and in no error.
const replyMark = `"resolution":"model"`

// reply is ask_clark's result, split where the conversation's id goes.
type reply struct {
	beforeID, afterID []byte
	// words is what Clark said, and text adds the line for the closing card.
	words, text []byte
}

const (
	cardTitle = "Answered by the model"
	cardLine  = `\n[system-card] ` + cardTitle
)

// newReply makes a result with size bytes of Clark's words. Like the node's, it holds the reply twice.
func newReply(size int) reply {
	words := prose((size+1)/2-1) + "."
	text := words + cardLine
	return reply{
		words: []byte(words), text: []byte(text),
		beforeID: []byte(`{"content":[{"type":"text","text":"` + text + `"}],"structuredContent":{"conversationId":`),
		afterID:  []byte(`,` + replyMark + `,"taskId":null,"reply":"` + text + `"}}`),
	}
}

const (
	initializeRequest = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":%q,"version":"1"}}}` + "\n"
	initialized       = `{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n"

	serverName       = "bench-server"
	initializeResult = `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"` + serverName + `","version":"1"}}`
)

func createdConversation(number int64) []byte {
	return fmt.Appendf(nil, `{"content":[{"type":"text","text":"created"}],"structuredContent":{"conversationId":"conv_new%d","homeNodeId":"node_bench"}}`, number)
}
