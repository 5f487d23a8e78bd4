package cmd

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"clarkcant/internal/input"
	"clarkcant/internal/rest"
	"clarkcant/internal/timeline"
	"clarkcant/internal/tools"
	"clarkcant/internal/ui"
)

// completeWithin is how long a Tab waits for the node.
const completeWithin = time.Second

// candidates gathers the completions of a word.
type candidates struct {
	prefix string
	list   []cobra.Completion
}

// add skips what is not one plain word: the node's text is untrusted, and some
// shells' completion scripts expand what they are given.
func (c *candidates) add(word, description string) {
	if strings.HasPrefix(word, c.prefix) && input.ShellWord(word) == word {
		c.list = append(c.list, cobra.CompletionWithDesc(word, ui.EscapeControls(ui.OneLine(description))))
	}
}

// completeFromNode offers what find adds in time. A node that fails offers nothing.
func (a *app) completeFromNode(cmd *cobra.Command, prefix string, find func(context.Context, rest.Node, *candidates)) ([]cobra.Completion, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completeWithin)
	defer cancel()
	found := candidates{prefix: prefix}
	if node, err := a.restNode(cmd); err == nil {
		defer node.Client.Close()
		find(ctx, node, &found)
	}
	return found.list, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// firstArgument completes only a command's first argument.
func firstArgument(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(cmd, args, prefix)
	}
}

func (a *app) completeConversations(cmd *cobra.Command, _ []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return a.completeFromNode(cmd, prefix, func(ctx context.Context, node rest.Node, found *candidates) {
		found.addConversations(ctx, node, "")
	})
}

func (c *candidates) addConversations(ctx context.Context, node rest.Node, key string) {
	list, _ := node.Conversations(ctx)
	for _, conversation := range list.Value.Conversations {
		c.add(key+conversation.ConversationID, conversation.Title)
	}
}

// addNotices adds the notices that offer action, or all of them if it is "".
func (c *candidates) addNotices(ctx context.Context, node rest.Node, key, action string) {
	inbox, _ := node.Inbox(ctx)
	for _, notice := range slices.Concat(inbox.Value.Notices, inbox.Value.SnoozedNotices()) {
		// The node allows marking whether or not it lists that.
		if action == "" || strings.HasPrefix(action, "mark-") || slices.Contains(notice.MachineActions(), action) {
			c.add(key+notice.NoticeID, notice.Title)
		}
	}
}

func (a *app) completeAnswer(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	conversation, _, given := takeConversation(cmd, args)
	if !given {
		return a.completeConversations(cmd, args, prefix)
	}
	return a.completeFromNode(cmd, prefix, func(ctx context.Context, node rest.Node, found *candidates) {
		question, _ := openQuestion(ctx, cmd, node, conversation)
		if question.QuestionType == timeline.Confirm {
			question.Options = []timeline.Option{{ID: "yes"}, {ID: "no"}}
		}
		for _, option := range question.Options {
			found.add(option.ID, option.Label)
		}
	})
}

func (a *app) completeInbox(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	switch {
	case len(args) == 0:
		return tools.NoticeActions, cobra.ShellCompDirectiveNoFileComp
	case len(args) == 1:
		return a.completeFromNode(cmd, prefix, func(ctx context.Context, node rest.Node, found *candidates) {
			found.addNotices(ctx, node, "", args[0])
		})
	case len(args) == 2 && args[0] == "snooze":
		return []string{"30m", "2h", "tomorrow", "1w"}, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

// completeCall offers a tool's name, then its keys, then a key's values.
func (a *app) completeCall(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	list, directive := a.completeFromNode(cmd, prefix, func(ctx context.Context, node rest.Node, found *candidates) {
		for _, tool := range a.toolsToComplete(ctx, cmd) {
			if len(args) == 0 {
				found.add(tool.Name, tool.Title)
			} else if tool.Name == args[0] {
				found.addArguments(ctx, node, input.ReadSchema(tool.InputSchema), args[1:])
			}
		}
	})
	if len(args) > 0 && !strings.Contains(prefix, "=") {
		directive |= cobra.ShellCompDirectiveNoSpace
	}
	return list, directive
}

// toolsToComplete returns the node's tools, or those that we know if it does not answer.
func (a *app) toolsToComplete(ctx context.Context, cmd *cobra.Command) []tools.Tool {
	var offered []tools.Tool
	err := a.withTools(ctx, cmd, func(_ *session, listed toolList) error {
		for _, tool := range listed {
			offered = append(offered, tool.Tool)
		}
		return nil
	})
	if err != nil {
		return tools.Node
	}
	return offered
}

func (c *candidates) addArguments(ctx context.Context, node rest.Node, schema input.Schema, given []string) {
	for _, argument := range schema.Arguments {
		key := argument.Name + "="
		switch {
		case !strings.HasPrefix(c.prefix, key):
			if !slices.ContainsFunc(given, func(pair string) bool { return strings.HasPrefix(pair, key) }) {
				c.add(key, argument.Description)
			}
		case argument.Name == "conversationId":
			c.addConversations(ctx, node, key)
		case argument.Name == "noticeId":
			c.addNotices(ctx, node, key, "")
		case argument.Type == "boolean":
			c.add(key+"true", "")
			c.add(key+"false", "")
		default:
			for _, value := range argument.Enum {
				c.add(key+value, "")
			}
		}
	}
}
