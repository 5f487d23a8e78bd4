package cmd

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"clarkcant/internal/input"
	"clarkcant/internal/rawjson"
	"clarkcant/internal/rpc"
	"clarkcant/internal/tools"
	"clarkcant/internal/ui"
)

func (a *app) callCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "call <tool> [key=value... | json | -]",
		Short: "Call one of the node's MCP tools",
		Long: `Call one of the node's MCP tools and print the text of its result.

Values are typed by the tool's schema; an array takes commas, its key several times,
or JSON. The arguments may also be one JSON object, which "-" reads from stdin.
A result marked isError exits 1. "clarkcant tools" lists the tools.`,
		Example: `  clarkcant call ask_clark text="What is on my list today?"
  clarkcant call read_conversation conversationId=conv_1a2b3c4d_m5x after=10 --json
  echo '{"title": "Release notes"}' | clarkcant call create_conversation -`,
		ValidArgsFunction: a.completeCall,
		RunE:              a.call,
	}
}

func (a *app) call(cmd *cobra.Command, args []string) (err error) {
	if len(args) == 0 {
		return usagef(`call needs a tool's name; "clarkcant tools" lists them`)
	}
	ctx, name, words := cmd.Context(), args[0], args[1:]
	asJSON := len(words) > 0 && (words[0] == "-" || strings.HasPrefix(strings.TrimSpace(words[0]), "{"))
	if asJSON {
		if len(words) > 1 {
			return usagef("give the arguments as one quoted JSON object or as key=value words, not both")
		}
		if words[0], err = a.wordsOrStdin(ctx, "the arguments", words); err != nil {
			return err
		}
	}
	return a.withTools(ctx, cmd, func(mcp *session, listed toolList) error {
		tool, err := listed.find(name)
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
		result, err := a.callTool(ctx, mcp, name, arguments)
		if err != nil {
			return err
		}
		return a.printResult(result)
	})
}

func (a *app) callTool(ctx context.Context, mcp *session, name string, arguments jsontext.Value) ([]byte, error) {
	startsTurn := tools.EffectOf(name) == tools.StartsTurn
	working := ui.Spinner{On: ui.NewScreen(a.stderr, a.env.Getenv)}
	if startsTurn {
		working.Start()
	}
	result, err := mcp.call(ctx, "tools/call", json.RawMessage(rawjson.Object{}.With("name", rawjson.Quote(name)).With("arguments", arguments).JSON()))
	working.Stop()
	if err != nil && ctx.Err() != nil && startsTurn {
		a.notef(`Clark may still be replying; "clarkcant stop <conversation>" stops that`)
	}
	return result, err
}

func (a *app) printResult(body []byte) error {
	result := rawjson.ObjectOf(body)
	var texts []string
	for _, raw := range rawjson.Items(result.Get("content"), rpc.MaxAnswer) {
		item := rawjson.ObjectOf(raw)
		if kind := rawjson.String(item.Get("type")); kind == "text" {
			texts = append(texts, rawjson.String(item.Get("text")))
		} else if !a.json {
			a.notef("the result also holds content of type %s; --json shows it", kind)
		}
	}
	text := strings.Join(texts, "\n")
	failed := result.Get("isError").Kind() == 't'
	err := a.showReply(body, func(out ui.Screen) {
		if text != "" && !failed {
			out.Printf("%s\n", strings.TrimSuffix(text, "\n"))
		}
	})
	if err == nil && failed {
		return errors.New(cmp.Or(text, "the tool failed, and did not say why"))
	}
	return err
}
