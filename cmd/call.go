package cmd

import (
	"cmp"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"clarkcant/internal/input"
	"clarkcant/internal/mcpclient"
	"clarkcant/internal/rawjson"
	"clarkcant/internal/rest"
	"clarkcant/internal/tools"
	"clarkcant/internal/ui"
)

func (a *app) callCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "call <tool> [key=value... | json | -]",
		Short: "Call one of the node's MCP tools",
		Long: `Call one of the node's MCP tools and print the text of its result.

Values are typed by the tool's schema; an array takes commas, its key several
times, or JSON. The arguments may also be one JSON object, which "-" reads from
stdin. A result marked isError exits 1, as does a turn that fails. "clarkcant
tools" lists the tools.`,
		Example: `  clarkcant call ask_clark text="What is on my list today?"
  clarkcant call read_conversation conversationId=last after=10 --json
  echo '{"title": "Release notes"}' | clarkcant call create_conversation -`,
		ValidArgsFunction: a.completeCall,
		RunE:              a.runOnNode(a.call),
	}
}

func (a *app) call(cmd *cobra.Command, node rest.Node, args []string) (err error) {
	if len(args) == 0 {
		return usagef("call needs a tool's name\n\"clarkcant tools\" lists them")
	}
	ctx, name, words := cmd.Context(), args[0], args[1:]
	asJSON := len(words) > 0 && (words[0] == "-" || strings.HasPrefix(strings.TrimSpace(words[0]), "{"))
	if asJSON {
		if len(words) > 1 {
			return usagef("the arguments are both JSON and words\nGive one quoted JSON object, or only key=value words")
		}
		if words[0], err = a.wordsOrStdin(ctx, "the arguments", words); err != nil {
			return err
		}
	}
	client, listed, err := openTools(ctx, node)
	if err != nil {
		return err
	}
	defer client.Close()
	tool, err := findTool(listed, name)
	if err != nil {
		return err
	}
	var arguments jsontext.Value
	if schema := input.ReadSchema(tool.InputSchema); asJSON {
		arguments, err = schema.FromJSON(words[0])
	} else {
		arguments, err = schema.FromPairs(words)
	}
	if err != nil {
		return usagef("%s: %v", name, err)
	}
	return a.callTool(cmd, node, client, name, arguments)
}

func (a *app) callTool(cmd *cobra.Command, node rest.Node, client *mcpclient.Client, name string, arguments jsontext.Value) error {
	ctx, fields := cmd.Context(), rawjson.ObjectOf(arguments)
	named := rawjson.String(fields.Get("conversationId"))
	id, err := a.resolveConversation(node, named)
	if err != nil {
		return err
	}
	if id != named {
		arguments = fields.With("conversationId", rawjson.Quote(id)).JSON()
	}

	startsTurn := tools.EffectOf(name) == tools.StartsTurn
	working := ui.Spinner{On: ui.NewScreen(a.stderr, a.env.Getenv)}
	if startsTurn {
		working.Start()
	}
	result, err := client.CallTool(ctx, name, arguments)
	working.Stop()
	if err != nil {
		if ctx.Err() != nil && startsTurn {
			a.notef("Clark may still be replying\nTo stop that: %s", suggest(cmd, "stop", cmp.Or(id, "CONVERSATION")))
		}
		return err
	}

	printErr := a.printResult(result)
	if result.IsError {
		return toolFailure(result.Text(), id, rawjson.String(fields.Get("noticeId")))
	}
	id = cmp.Or(rawjson.String(result.Structured.Get("conversationId")), id)
	if id != "" && (startsTurn || name == tools.CreateConversation) {
		a.rememberConversation(node, id)
	}
	if resolution := rawjson.String(result.Structured.Get("resolution")); name == tools.AskClark {
		return cmp.Or(node.TurnFailure(ctx, id, resolution, result.Text()), printErr)
	}
	return printErr
}

// toolFailure is the error for a result marked isError. The node does not say which id it missed.
func toolFailure(text, conversation, notice string) error {
	switch missing := strings.HasPrefix(text, rest.NotFound+":"); {
	case missing && conversation != "":
		return rest.NoConversation(conversation)
	case missing && notice != "":
		return rest.NoNotice(notice)
	}
	return errors.New(cmp.Or(text, "the tool failed, and did not say why"))
}

func (a *app) printResult(result mcpclient.Result) error {
	return a.showReply(result.Raw, func(out ui.Screen) {
		for _, kind := range result.OtherTypes {
			a.notef("the result also holds content of type %s; --json shows it", kind)
		}
		if text := result.Text(); text != "" && !result.IsError {
			out.Printf("%s\n", strings.TrimSuffix(text, "\n"))
		}
	})
}
