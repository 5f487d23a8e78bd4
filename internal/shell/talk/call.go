package talk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/node/mcpclient"
	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

// Call calls a tool and prints its result. One that starts a turn ends in the same ways as Ask.
func (s *Session) Call(ctx context.Context, client *mcpclient.Client, tool string, arguments rawjson.Object) error {
	if startsTurn(tool, arguments) {
		// A server that will not create or show the conversation still gets the call, and answers for itself.
		turn := client.NewTurn()
		if err := s.callTurn(ctx, turn, tool, arguments); turn.Tried() || !rpc.IsFault(err, rpc.Refused, rpc.Unusable) {
			return err
		}
	}
	result, err := client.CallTool(ctx, tool, arguments.JSON())
	if err != nil {
		return err
	}
	if id := rawjson.String(result.Structured.Get("conversationId")); id != "" && (tool == tools.CreateConversation || tool == tools.AskClark) {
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
	return tool == tools.AskClark && given("text") && (given("conversationId") || arguments.Get("conversationId") == nil)
}

func (s *Session) callTurn(ctx context.Context, node *mcpclient.Turn, tool string, arguments rawjson.Object) (err error) {
	id := rawjson.String(arguments.Get("conversationId"))
	// ask_clark would name a new conversation only at its end, too late to stop the reply.
	if id == "" {
		title := cmp.Or(rawjson.String(arguments.Get("title")), tools.TitleFor(rawjson.String(arguments.Get("text"))))
		if id, err = node.Create(ctx, title); err != nil {
			return err
		}
		arguments = slices.Clone(arguments).With("conversationId", rawjson.Quote(id))
	}
	t := s.newTurn(id)
	t.quiet = true
	end, _ := t.run(ctx, node, conversation.Options{Origin: mcpclient.Origin}, mcpclient.Message(tool, arguments)) // it prints no reply
	result, found := node.Result(id, end.Turn)
	if found {
		err = s.printResult(result, arguments)
	}
	if result.IsError {
		return err
	}
	return cmp.Or(context.Cause(ctx), s.failure(end), err)
}

// printResult fails for a result marked isError.
func (s *Session) printResult(result mcpclient.Result, arguments rawjson.Object) (err error) {
	if s.JSON {
		err = s.Out.PrintJSON(json.RawMessage(result.Raw))
	} else {
		for _, kind := range result.OtherTypes {
			s.notef("the result also holds content of type %s; --json shows it", kind)
		}
		if text := result.Text(); text != "" && !result.IsError {
			_, err = fmt.Fprintln(s.Out, strings.TrimSuffix(text, "\n"))
		}
	}
	if result.IsError {
		return toolFailure(result.Text(), arguments)
	}
	return err
}

// toolFailure names the id that was missed, which the node does not.
func toolFailure(text string, arguments rawjson.Object) error {
	id, notice := rawjson.String(arguments.Get("conversationId")), rawjson.String(arguments.Get("noticeId"))
	switch missing := strings.HasPrefix(text, rest.NotFound+":"); {
	case missing && id != "":
		return rest.NoConversation(id)
	case missing && notice != "":
		return rest.NoNotice(notice)
	}
	return errors.New(cmp.Or(text, "the tool failed, and did not say why"))
}
