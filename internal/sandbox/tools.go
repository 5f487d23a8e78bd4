package sandbox

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
)

type toolResult struct {
	Content    [1]toolText `json:"content"`
	Structured any         `json:"structuredContent,omitempty"`
	IsError    bool        `json:"isError,omitempty"`
}

type toolText struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func textResult(text string, structured any) *toolResult {
	return &toolResult{Content: [1]toolText{{"text", text}}, Structured: structured}
}

// passThrough gives a route's body as both the text and the structured content.
func passThrough(body any, err error) (*toolResult, error) {
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	encode(&text, body, "  ")
	return textResult(strings.TrimSuffix(text.String(), "\n"), body), nil
}

// badArgument is a tool's own complaint, which has no code.
type badArgument string

func (b badArgument) Error() string { return string(b) }

// require checks that each named argument is a string.
func require(args fields, names ...string) error {
	for _, name := range names {
		if _, ok := field[string](args, name); !ok {
			return badArgument(name + " must be a string")
		}
	}
	return nil
}

// callTool runs a tool and turns its refusals into isError results.
func (n *Node) callTool(ctx context.Context, params fields) (*toolResult, error) {
	args, isObject := field[fields](params, "arguments")
	if params.set("arguments") && !isObject {
		return nil, &rpcError{invalidParams, "arguments must be an object"}
	}
	result, err := n.runTool(ctx, params.text("name"), args)
	if errors.As(err, new(*refusal)) || errors.As(err, new(badArgument)) {
		failure := textResult(err.Error(), nil)
		failure.IsError = true
		return failure, nil
	}
	return result, err
}

func (n *Node) runTool(ctx context.Context, name string, args fields) (*toolResult, error) {
	switch name {
	case tools.AskClark:
		return n.askTool(ctx, args)
	case tools.ListConversations:
		return passThrough(n.listConversations(), nil)
	case tools.CreateConversation:
		c, err := n.createConversation(args.text("title"))
		if err != nil {
			return nil, err
		}
		return passThrough(c.address, nil)
	case tools.ReadConversation:
		return n.readTool(args)
	case tools.AnswerQuestion:
		return n.answerTool(ctx, args)
	case tools.StopReply:
		c, err := n.namedConversation(args)
		if err != nil {
			return nil, err
		}
		return passThrough(n.stopReply(c), nil)
	case tools.StopAllWork:
		return passThrough(n.stopAll(), nil)
	case tools.NodeStatus:
		return passThrough(n.describe(), nil)
	case tools.ReadInbox:
		return passThrough(n.readInbox(), nil)
	case tools.ActOnNotice:
		return n.noticeTool(args)
	}
	return nil, &rpcError{invalidParams, "unknown tool: " + name}
}

func (n *Node) namedConversation(args fields) (*conversation, error) {
	if err := require(args, "conversationId"); err != nil {
		return nil, err
	}
	return n.conversation(args.text("conversationId"))
}

type askResult struct {
	ConversationID string  `json:"conversationId"`
	Resolution     string  `json:"resolution"`
	TaskID         *string `json:"taskId"`
	Reply          string  `json:"reply"`
}

func (n *Node) askTool(ctx context.Context, args fields) (*toolResult, error) {
	text := args.text("text")
	if tools.Trim(text) == "" {
		return nil, badArgument("text must be a string that is not blank")
	}
	var c *conversation
	var err error
	if args.has("conversationId") {
		c, err = n.namedConversation(args)
	} else {
		c, err = n.createConversation(cmp.Or(args.text("title"), tools.TitleFor(text)))
	}
	if err != nil {
		return nil, err
	}
	result, err := n.send(ctx, c, incoming{text: text, origin: "mcp", interrupts: true})
	if err != nil {
		return nil, err
	}

	// The tool finds the reply in the route's timeline, which the short bodies lack.
	reply := "Clark gave no text in reply."
	if _, full := n.messageBody(c, result).(turnBody); full {
		reply = result.replies[0].text()
	} else if result.status() == http.StatusAccepted {
		reply = "Clark is still working on it (" + result.resolution + ")."
	}
	return textResult(reply, askResult{c.ID, cmp.Or(result.resolution, timeline.Accepted), result.taskID(), reply}), nil
}

type readResult struct {
	Cursor   int             `json:"cursor"`
	Messages []storedMessage `json:"messages"`
	HasNewer *bool           `json:"hasNewer,omitempty"`
}

func (n *Node) readTool(args fields) (*toolResult, error) {
	c, err := n.namedConversation(args)
	if err != nil {
		return nil, err
	}
	query := url.Values{"window": {"latest"}}
	if after, given := field[float64](args, "after"); given {
		query = url.Values{"after": {strconv.FormatFloat(after, 'f', -1, 64)}}
	}
	p, err := n.timeline(c, query)
	if err != nil {
		return nil, err
	}
	result := readResult{Cursor: p.Cursor, Messages: p.Messages}
	if p.Window != nil {
		result.Cursor = p.Window.ToSequence
		result.HasNewer = &p.Window.HasNewer
	}
	var texts []string
	for _, message := range p.Messages {
		texts = append(texts, message.Role+": "+message.text())
	}
	return textResult(cmp.Or(strings.Join(texts, "\n\n"), "There are no messages."), result), nil
}

func (n *Node) answerTool(ctx context.Context, args fields) (*toolResult, error) {
	if err := require(args, "questionId"); err != nil {
		return nil, err
	}
	c, err := n.namedConversation(args)
	if err != nil {
		return nil, err
	}
	if _, err := n.answerQuestion(ctx, c, args.text("questionId"), args, "mcp"); err != nil {
		return nil, err
	}
	return textResult("The answer was recorded.", nil), nil
}

func (n *Node) noticeTool(args fields) (*toolResult, error) {
	required := []string{"noticeId", "action"}
	body := fields{}
	if args.has("until") {
		required = append(required, "until")
		body["until"] = args["until"]
	}
	if err := require(args, required...); err != nil {
		return nil, err
	}
	return passThrough(n.actOnNotice(args.text("noticeId"), args.text("action"), body))
}
