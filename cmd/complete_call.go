package cmd

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/schema"
	"clarkcant/internal/node/tools"
)

// completeCall offers a tool's name, then its keys, then a key's values.
func (a *app) completeCall(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	list, directive := a.completeFromNode(cmd, prefix, func(ctx context.Context, node rest.Node, found *candidates) {
		for _, tool := range toolsToComplete(ctx, node) {
			if len(args) == 0 {
				found.add(tool.Name, tool.Title)
			} else if tool.Name == args[0] {
				a.addArguments(ctx, node, found, schema.Read(tool.InputSchema), args[1:])
			}
		}
	})
	if len(args) > 0 && !strings.Contains(prefix, "=") {
		directive |= cobra.ShellCompDirectiveNoSpace
	}
	return list, directive
}

// toolsToComplete returns the node's tools, or those that we know if it does not answer.
func toolsToComplete(ctx context.Context, node rest.Node) []tools.Tool {
	client, listed, err := openTools(ctx, node)
	if err != nil {
		return tools.Node
	}
	client.Close()
	return plainTools(listed)
}

func (a *app) addArguments(ctx context.Context, node rest.Node, found *candidates, schema schema.Schema, given []string) {
	for _, argument := range schema.Arguments {
		key := argument.Name + "="
		switch {
		case !strings.HasPrefix(found.prefix, key):
			if !slices.ContainsFunc(given, func(pair string) bool { return strings.HasPrefix(pair, key) }) {
				found.add(key, argument.Description)
			}
		case argument.Name == "conversationId":
			a.addConversations(ctx, node, found, key)
		case argument.Name == "noticeId":
			found.addNotices(ctx, node, key, "")
		case argument.Type == "boolean":
			found.add(key+"true", "")
			found.add(key+"false", "")
		default:
			for _, value := range argument.Enum {
				found.add(key+value, "")
			}
		}
	}
}
