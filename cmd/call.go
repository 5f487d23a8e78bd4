package cmd

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/schema"
	"clarkcant/internal/wire/rawjson"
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
	ctx := cmd.Context()
	name, words := args[0], args[1:]
	asJSON := len(words) > 0 && standsForJSON(words[0])
	if asJSON {
		if len(words) > 1 {
			return usagef("the arguments are both JSON and words\nGive one quoted JSON object, or only key=value words")
		}
		words[0], err = a.wordOrStdin(ctx, "the arguments", words[0])
		if err != nil {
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
	shape := schema.Read(tool.InputSchema)
	if asJSON {
		arguments, err = shape.FromJSON(words[0])
	} else {
		arguments, err = shape.FromPairs(words)
	}
	if err != nil {
		return usagef("%s: %v", name, err)
	}
	fields := rawjson.ObjectOf(arguments)
	if rawjson.String(fields.Get("conversationId")) == lastConversation {
		id, err := a.resolveConversation(node, lastConversation)
		if err != nil {
			return err
		}
		fields = fields.With("conversationId", rawjson.Quote(id))
	}
	return a.shell(cmd, node).Call(ctx, client, name, fields)
}

// standsForJSON reports whether word is a JSON object, or the dash that reads one.
func standsForJSON(word string) bool {
	return word == "-" || strings.HasPrefix(strings.TrimSpace(word), "{")
}
