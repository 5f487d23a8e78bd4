package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"clarkcant/internal/dev/harness"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/sandbox"
)

// exchanges are what the person and Clark say, over and over, on the node that a model reads.
var exchanges = [][2]string{
	{"What is on my list for today?", "Three things: send the March invoice, review the release notes, and book the train for Thursday. The invoice is due first, at noon."},
	{"Summarise the release notes for the team", "This release makes search faster and fixes two faults:\n\n- Attachments over 20 MB no longer fail.\n- Snoozed notices come back on time.\n\nNothing needs migrating. Shall I post this to the team's channel?"},
	{"Yes, and remind me on Friday", "Posted. I will remind you on Friday at 09:00."},
	{"Tuần sau tôi có cuộc họp nào không?", "Có hai cuộc họp: lập kế hoạch vào sáng thứ Hai, và gặp khách hàng lúc 14:00 thứ Tư. Thứ Sáu của bạn còn trống."},
	{"Why did last night's backup take so long?", "It copied the photo folder again, because the drive was mounted under another name. That added 41 GB and about two hours. I changed the job to find the drive by its label, so tonight's run should take the usual ten minutes."},
}

// appTitle is what the app calls every conversation. Its first message stands in for that.
const appTitle = "Conversation"

// fillNode gives a practice node 50 conversations, half of them titled by the app, and 50 notices.
// It returns a conversation of 20 exchanges.
func fillNode(node *sandbox.Node) (long string) {
	say := func(id, text string, stores int) {
		want := len(node.Messages(id)) + stores
		node.PersonSays(id, text)
		for len(node.Messages(id)) < want {
			time.Sleep(time.Millisecond)
		}
	}
	for i := range 49 {
		words := exchanges[i%len(exchanges)][0]
		id := node.Seed([]string{appTitle, words}[i%2], 0)
		say(id, words, 2)
		say(id, "background 0s "+words, 1) // its result leaves a notice
	}
	long = node.Seed(appTitle, 0)
	for i := range 20 {
		say(long, exchanges[i%len(exchanges)][0], 2)
	}
	return long
}

// answerFromExchanges puts Clark's side of an exchange in place of the sandbox's echo.
func answerFromExchanges(message *timeline.Message, _ string) {
	for _, exchange := range exchanges {
		if message.Role != timeline.User && strings.Contains(message.Blocks[0].Content, exchange[0]) {
			message.Blocks[0].Content = exchange[1]
		}
	}
}

// measureReading counts what a model is given for the two lists, a conversation and one ask:
// the text with structuredContent, as several clients show them, and the text alone.
func measureReading(b bridge, unused *server) ([]float64, error) {
	node := sandbox.New(sandbox.Options{BeforeStore: answerFromExchanges})
	served, err := sandbox.Serve(node, 0)
	if err != nil {
		return nil, err
	}
	defer served.Close()
	long := fillNode(node)

	bare, err := bareContent(node, long)
	if err != nil {
		return nil, err
	}

	var text, structured int
	srv := &server{options: unused.options, url: served.URL, token: node.Token(), mark: "practice node"}
	_, err = withSession(b, srv, func(s *session) error {
		if _, err := s.request(1, "tools/list", `{}`); err != nil {
			return err
		}
		for i, call := range []struct{ tool, arguments, mustShow string }{
			{"list_conversations", `{}`, node.ConversationIDs()[0]},
			{"read_inbox", `{}`, exchanges[0][0]},
			{"read_conversation", fmt.Sprintf(`{"conversationId":%q}`, long), exchanges[4][1]},
			{"ask_clark", fmt.Sprintf(`{"conversationId":%q,"text":%q}`, long, exchanges[0][0]), exchanges[0][1]},
		} {
			result, err := s.request(i+2, "tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, call.tool, call.arguments))
			if err != nil {
				return err
			}
			var shown string
			for _, item := range result.Content {
				shown += item.Text
			}
			if !strings.Contains(shown, call.mustShow) {
				return fmt.Errorf("the result of %s lacks %q: %.200s", call.tool, call.mustShow, shown)
			}
			text += utf8.RuneCountInString(shown)
			structured += utf8.RuneCount(result.StructuredContent)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return []float64{float64(text + structured), float64(text), 100 * float64(text+structured) / float64(bare)}, nil
}

// bareContent counts the characters of the ids, titles, bodies and messages that the four results are about.
func bareContent(node *sandbox.Node, long string) (int, error) {
	var lists struct {
		Conversations []struct{ ConversationID, Title string }
		Notices       []struct{ NoticeID, ConversationID, Title, Body string }
	}
	for _, path := range []string{"/conversations", "/inbox"} {
		if err := json.Unmarshal(harness.Get(node, node.Token(), path), &lists); err != nil {
			return 0, err
		}
	}

	content := []string{long, long, exchanges[0][1]} // the read and the ask each name their conversation
	for _, listed := range lists.Conversations {
		if listed.Title == appTitle {
			listed.Title = node.Messages(listed.ConversationID)[0].FullText()
		}
		content = append(content, listed.ConversationID, listed.Title)
	}
	for _, notice := range lists.Notices {
		content = append(content, notice.NoticeID, notice.ConversationID, notice.Title, notice.Body)
	}
	for _, message := range node.Messages(long) {
		content = append(content, message.FullText())
	}
	return utf8.RuneCountInString(strings.Join(content, "")), nil
}

type toolResult struct {
	Content           []struct{ Text string }
	StructuredContent json.RawMessage
}

// request makes one request, and passes over any line that is not its answer.
func (s *session) request(id int, method, params string) (*toolResult, error) {
	if _, err := fmt.Fprintf(s.stdin, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, params); err != nil {
		return nil, err
	}
	for {
		line, err := s.readLine()
		if err != nil {
			return nil, err
		}
		var answer struct {
			ID     int
			Result *toolResult
		}
		switch {
		case json.Unmarshal(line, &answer) != nil || answer.ID != id:
		case answer.Result == nil:
			return nil, errors.New(method + " failed: " + string(line))
		default:
			return answer.Result, nil
		}
	}
}
