package cmd

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/shell/input"
	"clarkcant/internal/shell/ui"
)

// completeWithin is how long a Tab waits for the node.
const completeWithin = time.Second

// candidates gathers the completions of a word.
type candidates struct {
	prefix string
	// given holds the words already on the line, which are not offered again.
	given []string
	list  []cobra.Completion
}

// add skips what is not one plain word: the node's text is untrusted, and some
// shells' completion scripts expand what they are given.
func (c *candidates) add(word, description string) {
	if strings.HasPrefix(word, c.prefix) && input.ShellWord(word) == word && !slices.Contains(c.given, word) {
		c.list = append(c.list, cobra.CompletionWithDesc(word, ui.EscapeControls(ui.OneLine(description))))
	}
}

// completeFromNode offers what find adds in time. A node that fails offers nothing.
func (a *app) completeFromNode(cmd *cobra.Command, prefix string, find func(context.Context, rest.Node, *candidates)) ([]cobra.Completion, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completeWithin)
	defer cancel()
	found := candidates{prefix: prefix}
	_ = a.runOnNode(func(_ *cobra.Command, node rest.Node, _ []string) error {
		find(ctx, node, &found)
		return nil
	})(cmd, nil)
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
		a.addConversations(ctx, node, found, "")
	})
}

func (a *app) addConversations(ctx context.Context, node rest.Node, found *candidates, key string) {
	if id, err := a.resolveConversation(node, lastConversation); err == nil {
		found.add(key+lastConversation, id)
	}
	list, _ := node.Conversations(ctx)
	wanted := slices.DeleteFunc(list.Value.Conversations, func(conversation rest.Conversation) bool {
		return !strings.HasPrefix(key+conversation.ConversationID, found.prefix)
	})
	node.Label(ctx, wanted)
	for _, conversation := range wanted {
		found.add(key+conversation.ConversationID, conversation.Title)
	}
}

func (a *app) completeWork(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return a.completeFromNode(cmd, prefix, func(ctx context.Context, node rest.Node, found *candidates) {
		found.given = args
		list, _ := node.Work(ctx, "", false)
		for _, work := range list.Value.Work {
			found.add(work.WorkID, work.Title)
		}
	})
}

// completeAPI offers the methods, then the paths that have no id in them.
func completeAPI(_ *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	found := candidates{prefix: prefix}
	switch len(args) {
	case 0:
		found.list = []string{http.MethodGet, http.MethodPost}
	case 1:
		for _, path := range rest.CommonPaths(strings.ToUpper(args[0])) {
			if !strings.HasPrefix(prefix, "/") {
				path = path[1:]
			}
			found.add(path, "")
		}
	}
	return found.list, cobra.ShellCompDirectiveNoFileComp
}

func (c *candidates) addQuestions(ctx context.Context, node rest.Node) {
	inbox, _ := node.Inbox(ctx)
	for _, item := range inbox.Value.Waiting {
		c.add(item.QuestionID, item.Prompt) // an approval has none
	}
}

// addNotices adds the notices that offer action, or all of them if it is "".
func (c *candidates) addNotices(ctx context.Context, node rest.Node, key, action string) {
	inbox, _ := node.Inbox(ctx)
	for _, notice := range slices.Concat(inbox.Value.Notices, inbox.Value.SnoozedNotices()) {
		isMarking := strings.HasPrefix(action, "mark-") // which the node allows whether or not it lists it
		if action == "" || isMarking || slices.Contains(notice.MachineActions(), action) {
			c.add(key+notice.NoticeID, notice.Title)
		}
	}
}

func (a *app) completeAnswer(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	conversation, _, given := takeConversation(cmd, args)
	if !given {
		return a.completeFromNode(cmd, prefix, func(ctx context.Context, node rest.Node, found *candidates) {
			found.addQuestions(ctx, node)
			a.addConversations(ctx, node, found, "")
		})
	}
	return a.completeFromNode(cmd, prefix, func(ctx context.Context, node rest.Node, found *candidates) {
		_, question, _ := a.questionMeant(ctx, cmd, node, conversation)
		if question.QuestionType == timeline.Confirm {
			question.Options = []timeline.Option{{ID: "yes"}, {ID: "no"}}
		}
		for _, option := range question.Options {
			found.add(option.ID, option.Label)
		}
	})
}

func (a *app) completeInbox(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return tools.NoticeActions, cobra.ShellCompDirectiveNoFileComp
	}
	action, notices := args[0], args[1:]
	if slices.ContainsFunc(notices, input.IsTime) {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return a.completeFromNode(cmd, prefix, func(ctx context.Context, node rest.Node, found *candidates) {
		found.given = notices
		if action == "snooze" && len(notices) > 0 {
			for _, when := range []string{"30m", "2h", "tomorrow", "1w"} {
				found.add(when, "")
			}
		}
		found.addNotices(ctx, node, "", action)
	})
}
