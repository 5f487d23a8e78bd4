package talk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/bridge/mcpclient"
	"clarkcant/internal/node/mcptools"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// Call calls a tool and prints its result. One that starts a turn ends in the same ways as Ask.
func (s *Shell) Call(ctx context.Context, client *mcpclient.Client, tool string, arguments rawjson.Object) error {
	if startsTurn(tool, arguments) {
		tried, err := s.callTurn(ctx, client.Turns, tool, arguments)
		// A server that will not create or show the conversation still gets the call, and answers for itself.
		if tried || !rpc.IsFault(err, rpc.Refused, rpc.Unusable) {
			return err
		}
	}
	result, err := client.CallTool(ctx, tool, arguments.JSON())
	if err != nil {
		return err
	}
	writes := tool == tools.CreateConversation || tool == tools.AskClark
	if id := result.Field("conversationId"); id != "" && writes {
		s.remember(id)
	}
	return s.printResult(result, arguments)
}

// startsTurn is false for arguments that the node will refuse, so that nothing is created for them.
func startsTurn(tool string, arguments rawjson.Object) bool {
	given := func(key string) bool { return tools.Trim(rawjson.String(arguments.Get(key))) != "" }
	if tool == tools.AnswerQuestion {
		return given("conversationId") && given("questionId")
	}
	validConversation := given("conversationId") || arguments.Get("conversationId") == nil
	return tool == tools.AskClark && given("text") && validConversation
}

// callTurn reports whether it got as far as the call.
func (s *Shell) callTurn(ctx context.Context, node *mcptools.Node, tool string, arguments rawjson.Object) (tried bool, err error) {
	message, title := mcptools.Message(rpc.ToolParams(tool, arguments.JSON()))
	id := rawjson.String(arguments.Get("conversationId"))
	// ask_clark would name a new conversation only at its end, too late to stop the reply.
	if id == "" {
		id, err = node.Create(ctx, title)
		if err != nil {
			return false, err
		}
	}
	t := s.newTurn(id)
	t.quiet = true
	node.OnTurn = t.keepBody
	end, _ := t.run(ctx, node, message) // it prints no reply
	if end.body == nil && len(end.Reply) > 0 {
		end.body = resultFromLog(end)
	}
	result := mcptools.ReadResult(end.body)
	if end.body != nil {
		err = s.printResult(result, arguments)
	}
	if result.IsError {
		return true, err
	}
	if message.Question == "" { // an answer's follow-up is not printed
		notInReply := func(card timeline.Block) bool { return !timeline.HasCard(end.Reply, card) }
		s.markShown(id, slices.DeleteFunc(end.cards(timeline.QuestionCard), notInReply))
	}
	return end.turn != nil, cmp.Or(context.Cause(ctx), s.failure(end), err)
}

// resultFromLog gives a reply whose request was lost the form in which ask_clark would have brought it.
func resultFromLog(end result) jsontext.Value {
	reply := timeline.Reply(end.Reply)
	task := jsontext.Value("null")
	if end.TaskID != "" {
		task = rawjson.Quote(end.TaskID)
	}
	structured := mcptools.About(end.id).
		With("resolution", rawjson.Quote(end.Resolution)).
		With("taskId", task).
		With("reply", rawjson.Quote(reply))
	return mcptools.TextResult(reply).With("structuredContent", structured.JSON()).JSON()
}

// printResult fails for a result marked isError.
func (s *Shell) printResult(result mcptools.Result, arguments rawjson.Object) (err error) {
	text, otherTypes := result.Content()
	if s.JSON {
		err = s.Out.PrintJSON(json.RawMessage(result.Raw))
	} else {
		for _, kind := range otherTypes {
			s.notef("the result also holds content of type %s; --json shows it", kind)
		}
		if text != "" && !result.IsError {
			_, err = fmt.Fprintln(s.Out, strings.TrimSuffix(text, "\n"))
		}
	}
	if result.IsError {
		return toolFailure(text, arguments)
	}
	return err
}

// toolFailure names the id that was missed, which the node does not.
func toolFailure(text string, arguments rawjson.Object) error {
	id := rawjson.String(arguments.Get("conversationId"))
	notice := rawjson.String(arguments.Get("noticeId"))
	missing := strings.HasPrefix(text, rpc.NotFound+":")
	switch {
	case missing && id != "":
		return rest.NoConversation(id)
	case missing && notice != "":
		return rest.NoNotice(notice)
	}
	return errors.New(cmp.Or(text, "the tool failed, and did not say why"))
}
